"""Twenty series of four products, whose shoppers keep to one series, and fixtures that refresh it."""

import shutil
from datetime import UTC, datetime, timedelta
from itertools import product
from random import Random

import polars as pl
import pytest

SERIES = [a + b for a, b in product(["Al", "Bo", "Ca", "Di", "El"], ["ven", "ra", "mor", "sk"])]
KINDS = ["Tap", "Mirror", "Towel", "Shelf"]
BRANDS = ["Holm", "Vik"]


def events(orders, *, at_random=False):
    random, rows = Random(0), []
    for order in range(orders):
        series, time = random.choice(SERIES), datetime(2026, 1, 1, tzinfo=UTC) + timedelta(minutes=20 * order)
        for kind in random.sample(KINDS, 3):
            sku = f"{random.choice(SERIES) if at_random else series}-{kind}"
            rows.append((time.isoformat(), f"shopper-{order}", "purchase", sku, f"order-{order}"))
    return pl.DataFrame(rows, ["time", "shopper", "type", "sku", "order"], orient="row")


def write_shop(folder, *, orders=200):
    """The first fifteen series are suppliers' collections. Every order holds three products of one series."""
    rows = [
        (f"{series}-{kind}", f"{series} {kind.lower()}", f"Bath > {kind}", BRANDS[number % 2], 20, series)
        for number, series in enumerate(SERIES)
        for kind in KINDS
    ]
    products = pl.DataFrame(rows, ["sku", "title", "category", "brand", "price", "collection"], orient="row")
    folder.mkdir()
    products.drop("collection").write_csv(folder / "products.csv")
    products.select("collection", "sku").head(60).write_csv(folder / "collections.csv")
    events(orders).write_csv(folder / "events.csv")
    return folder


def complements_of(sku):
    from apps.recommend.complements import complements, query_for
    from apps.recommend.engine import engine

    shop = engine()
    return [shop.shelf.products["sku"][item.row] for item in complements(shop, query_for(shop, [sku]), limit=3)]


def serving():
    from apps.recommend.engine import engine

    return engine().release.id


def run_refresh(**params):
    from apps.jobs.running import run_here
    from apps.releases.models import Release

    return Release.objects.get(pk=run_here("refresh", **params)["release"])


def damage(release):
    from apps.releases.folders import read_arrays, releases_folder

    checksum = read_arrays(release.folder)[0]["arrays"]["digest.lists"]
    with (releases_folder() / release.folder / f"{checksum}.npy").open("ab") as file:
        file.write(b"!")


@pytest.fixture
def bring_shop(db, settings, tmp_path):
    from apps.exchange.importing import import_files

    settings.HOME = tmp_path
    return lambda **options: import_files([write_shop(tmp_path / "shop", **options)])


@pytest.fixture
def tiny_shop(bring_shop):
    bring_shop()


@pytest.fixture
def hasty(monkeypatch):
    """Refreshes keep to fixed weights and train no network, which makes them a fraction of a second."""
    from apps.refresh import refreshing
    from ml.training import Effort

    monkeypatch.setattr(refreshing, "quick_effort", lambda snapshot: Effort(cases=0))
    monkeypatch.setattr(refreshing, "full_effort", lambda snapshot, **_: Effort(cases=0, seconds={"none": 1}))


@pytest.fixture(scope="session")
def learned_once(tmp_path_factory):
    return {"copy": tmp_path_factory.mktemp("learned") / "release"}


@pytest.fixture
def learned(bring_shop, learned_once):
    """A live release with a learned ranker and measures. The first test makes it, and later ones get a copy."""
    from apps.releases import live
    from apps.releases.folders import releases_folder
    from apps.releases.models import Release

    bring_shop(orders=2000)
    if "report" not in learned_once:
        release = run_refresh(quick=True)
        shutil.copytree(releases_folder() / release.folder, learned_once["copy"])
        learned_once["report"] = Release.objects.get().report
        return release
    shutil.copytree(learned_once["copy"], releases_folder() / "copied")
    release = Release.objects.create(folder="copied", quick=True, report=learned_once["report"])
    live.publish(release, None)
    return release
