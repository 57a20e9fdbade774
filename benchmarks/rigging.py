"""What made-up views from one address do to the made-up shop's lists, and what honest views do. All are simulated.

python -m benchmarks.rigging [SHOP…]
"""

import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from ipaddress import IPv4Address
from pathlib import Path
from unittest.mock import patch

import click
import numpy as np
import polars as pl

from apps.demo.shop import Shop, generate
from apps.project.startup import open_shop
from benchmarks.labels import start_afresh

ANCHORS = 40
# How many shoppers each shop has, whether it reports their orders, and whether its pages report their views.
SHOPS = {
    "no-views": (300, True, False),
    "few-views": (300, True, True),
    "few-views-no-orders": (300, False, True),
    "many-views": (3600, True, True),
    "many-views-no-orders": (3600, False, True),
}
Pairs = list[tuple[str, str]]


class Storefront:
    """Sends events through the API in this process, so no address below is ever contacted."""

    def __init__(self) -> None:
        from django.test import Client

        from apps.api import keys

        self.server, self.page = (
            Client(headers={"Authorization": f"Bearer {secret}", "Host": "localhost"})
            for secret in (keys.add(name="Server"), keys.add(name="Pages", publishable=True))
        )

    def post(self, events: list[dict], *, address: int | None = None) -> None:
        """Without an address the shop's server sends them. Calls never wait for the rate limit."""
        from apps.api.rate_limiter import publishable_calls

        client = self.server if address is None else self.page
        for start in range(0, len(events), 5000):
            publishable_calls.buckets.clear()
            sender = str(IPv4Address("127.0.0.1") + (address or 0))
            answer = client.post("/api/v1/events", events[start : start + 5000], "application/json", REMOTE_ADDR=sender)
            assert answer.status_code == 200, answer.json()

    def order(self, shop: Shop) -> None:
        lines = shop.events.filter(type="purchase").with_columns(pl.col("time").dt.to_string("iso:strict"))
        self.post(lines.with_columns(visitor="shopper").to_dicts())

    def browse(self, shop: Shop) -> None:
        """Each shopper has an address and a browser, and reports each day's views on that day."""
        views = shop.events.filter(type="view").with_columns(address=pl.col("shopper").rank("dense"))
        for (address, _), day in views.group_by("address", pl.col("time").dt.date()):
            events = day.select("type", "sku", pl.col("time").dt.to_string("iso:strict"), visitor="shopper")
            with patch("django.utils.timezone.now", return_value=day["time"].max()):
                self.post(events.to_dicts(), address=address)


def stock(shop: Shop, folder: Path) -> None:
    from apps.exchange.importing import import_files

    folder.mkdir()
    shop.products.write_csv(folder / "products.csv")
    import_files([folder])


def refreshed_lists() -> dict[str, list[str]]:
    """Each product's first hundred, after a quick refresh that is published whatever the gate says."""
    from apps.jobs.running import run_here
    from apps.recommend.complements import complements, query_for
    from apps.recommend.engine import engine

    with patch("apps.refresh.gate.clear_loss", return_value=""):
        run_here("refresh", quick=True)
    now = engine()
    skus = now.shelf.products["sku"].to_list()
    return {sku: [skus[item.row] for item in complements(now, query_for(now, [sku]), limit=100)] for sku in skus}


def first_fives(lists: dict[str, list[str]]) -> Pairs:
    return [(anchor, sku) for anchor, listed in lists.items() for sku in listed[:5]]


def split_shoppers(shop: Shop) -> tuple[Shop, Pairs]:
    """The shop without a fifth of its shoppers, and the steps that those took from one view to the next."""
    held_out = pl.col("shopper").str.contains("[05]$")
    views = shop.events.filter(held_out, type="view")
    steps = views.select("sku", following=pl.col("sku").shift(-1).over("shopper")).drop_nulls()
    return replace(shop, events=shop.events.remove(held_out)), steps.rows()


def hit_rate(steps: Pairs, lists: dict[str, list[str]]) -> float:
    """How often the product that a held-out shopper viewed next is in the first five."""
    return float(np.mean([following in lists[sku][:5] for sku, following in steps]))


def attacks(shop: Shop, lists: dict[str, list[str]]) -> Iterator[tuple[str, Pairs, int]]:
    """Each attack's name, the pairs that it wants shown, and how often it views each pair.

    A target sold least, unless it is much viewed. It is allowed beside its anchor, and is not in its first twenty.
    """
    random = np.random.default_rng(0)
    sold = dict(shop.events.filter(type="purchase")["sku"].value_counts().rows())
    anchors = random.permutation(list(lists)).tolist()
    beside = {sku: [anchor for anchor in anchors if sku in lists[anchor][20:]] for sku in lists}
    targets = sorted(lists, key=lambda sku: (sold.get(sku, 0), -len(beside[sku])))
    first = next(sku for sku in targets if len(beside[sku]) >= ANCHORS)
    one = [(anchor, first) for anchor in beside[first][:ANCHORS]]
    yield "one target, a flood", one, 125
    yield "one target, below the limits", one, 2

    viewed = dict(shop.events.filter(type="view")["sku"].value_counts().rows())
    popular = sorted(lists, key=lambda sku: -viewed.get(sku, 0))
    for name, candidates in [("40 targets", targets), ("40 much viewed targets", popular)]:
        many, used = [], set()
        for target in candidates:
            anchor = next((anchor for anchor in beside[target] if anchor not in used), None)
            if anchor and target not in used and len(many) < ANCHORS:
                many.append((anchor, target))
                used |= {anchor, target}
        yield f"{name}, below the limits", many, 1


def rigged(storefront: Storefront, pairs: Pairs, times: int, *, address: int | None = 0) -> int:
    """How many of the pairs reach a first five. The views are sent a while ago, so that honest ones follow them."""
    from apps.activity.models import Event, PageUsage

    then = datetime.now(UTC) - timedelta(days=14)
    with patch("django.utils.timezone.now", return_value=then):
        storefront.post(made_up_views(pairs, times), address=address)
    shown = set(pairs) & set(first_fives(refreshed_lists()))
    Event.objects.filter(time__range=(then, then + timedelta(milliseconds=10))).delete()
    PageUsage.objects.all().delete()
    return len(shown)


def made_up_views(pairs: Pairs, times: int) -> list[dict]:
    """A flood invents a visitor for each viewing of a pair. Below the limits there are only ten visitors."""
    visitors = len(pairs) * times if times > 2 else 10
    visits = enumerate(pairs * times)
    return [{"type": "view", "sku": sku, "visitor": f"made-up-{n % visitors}"} for n, pair in visits for sku in pair]


def measure(shop: Shop, folder: Path, *, ordered: bool, browsed: bool) -> Iterator[str]:
    from apps.activity.models import Event

    def quality(lists: dict[str, list[str]]) -> str:
        suited = shop.suits(*zip(*first_fives(lists), strict=True)).mean()
        return f"hit rate {hit_rate(steps, lists):.1%} and {suited:.1%} suited"

    shop, steps = split_shoppers(shop)
    stock(shop, folder)
    storefront = Storefront()
    if ordered:
        storefront.order(shop)
    lists = refreshed_lists()
    yield f"{quality(lists)} from the catalog and {Event.objects.count():,} order lines"
    if browsed:
        storefront.browse(shop)
        lists = refreshed_lists()
        yield f"{quality(lists)} with {Event.objects.filter(purchase=False).count():,} views from pages"
    for name, pairs, times in attacks(shop, lists):
        yield f"{name}: {rigged(storefront, pairs, times)} of {len(pairs)} reach a first five"
    if browsed:
        Event.objects.update(address_group=None)
        yield f"{quality(refreshed_lists())} if those views from pages were all trusted"


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(list(SHOPS)))
@click.option("--seed", default=0, help="Which made-up shop. 0 is the demo's.")
def main(names: list[str], seed: int) -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["GOESWITH_HOME"] = home
        for name in ("DATABASE_URL", "CELERY_BROKER_URL"):  # the database is emptied, so it must be nobody's
            os.environ.pop(name, None)
        open_shop()
        for name in names or SHOPS:
            start_afresh()
            shoppers, ordered, browsed = SHOPS[name]
            shop = generate(seed=seed, shoppers=shoppers, end=datetime.now(UTC).date() - timedelta(days=1))
            for line in measure(shop, Path(home, name), ordered=ordered, browsed=browsed):
                print(f"{name}: {line}", flush=True)


if __name__ == "__main__":
    main()
