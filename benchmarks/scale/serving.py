"""The API's rate and latency, alone and beside a refresh, and the memory of a web process."""

import csv
import gzip
import time
from collections.abc import Iterator
from itertools import cycle, islice

import requests

from apps.api import keys
from apps.catalog.models import Product
from apps.core import changes
from apps.core.models import Topic
from apps.jobs.models import Job
from apps.jobs.queue import cancel, enqueue
from apps.recommend.engine import engine
from apps.releases import folders, live
from apps.releases.models import Release
from benchmarks.scale.bench import Bench, Figure, Server, private_megabytes
from benchmarks.scale.load import LONG, SHORT, STORED, Load, Result

RUNS, SECONDS, WARMING = 3, 30, 3
MARKS = {LONG: ((1000, 2000), (20, 10)), SHORT: ((2000, 3500), ())}


def shoppers(bench: Bench) -> Load:
    with gzip.open(bench.shop / "events.csv.gz", "rt") as events:
        names = sorted({event["shopper"] for event in islice(csv.DictReader(events), 1_000_000)})
    skus, sales = engine().shelf.products["sku"].to_list(), engine().digest.sales
    return Load(keys.add(name="Benchmark"), skus, sales.astype(float) + 1, names)


def measure(bench: Bench) -> Iterator[Figure]:
    load = shoppers(bench)
    with bench.serving() as server:
        load.run(server.url, LONG, WARMING)
        for asked, (rate, p99) in (MARKS | {STORED: ((), ())}).items():
            result = Result.of_runs([load.run(server.url, asked, SECONDS) for _ in range(RUNS)])
            yield from _figures(f"API, {asked.name}", result, rate, p99)
        if not bench.brief:
            yield from _beside_a_refresh(load, server)
        web = next(one for one in server.process.children() if "web" in one.cmdline()).children()
        yield Figure("Private memory of a web process", max(map(private_megabytes, web)), "MB", 500, 300)


def _beside_a_refresh(load: Load, server: Server) -> Iterator[Figure]:
    twins, job = _twins(), _running_refresh()
    for asked in MARKS:
        results = [load.run(server.url, asked, SECONDS, lambda: _go_live(next(twins), server)) for _ in range(RUNS)]
        yield from _figures(f"API beside a refresh, {asked.name}", Result.of_runs(results), (), (50, 25))
    assert Job.objects.get(pk=job.pk).state == Job.State.RUNNING, "The refresh ended before the load did."
    cancel(job)


def _figures(what: str, result: Result, rate: tuple[int, ...], p99: tuple[int, ...]) -> Iterator[Figure]:
    yield Figure(what, result.rate, "requests/s", *rate)
    yield Figure(f"{what}, p99", result.p99, "ms", *p99)
    yield Figure(f"{what}, failed", result.failed, "requests", 0)


def _running_refresh() -> Job:
    job = enqueue("refresh")
    while not Job.objects.filter(pk=job.pk, share__gt=0).exists():
        time.sleep(1)
    return job


def _twins() -> Iterator[Release]:
    """A copy of the live release and that release, in turns."""
    first = Release.objects.get(state=Release.State.LIVE)
    folder = folders.write(engine().release.contents, lambda contents: None)
    return cycle([Release.objects.create(folder=folder, state=Release.State.WAITING, report=first.report), first])


def _change_stock(seconds: int) -> None:
    """Each second, one more product runs a little lower."""
    for product in Product.objects.filter(stock_share=1).values_list("id", flat=True)[:seconds]:
        Product.objects.filter(id=product).update(stock_share=0.9)
        changes.announce(Topic.CATALOG, products=[product])
        time.sleep(1)


def _go_live(release: Release, server: Server) -> None:
    """A refresh outlasts a run, so each run has a release of the same size go live. It is checked and mapped anew."""
    _change_stock(SECONDS // 3)
    live.publish(Release.objects.get(pk=release.pk), None)
    _change_stock(SECONDS // 2)
    serving = requests.get(f"{server.url}/healthz", timeout=5).json()["release"]
    assert serving == release.pk, "The release did not go live during the run."
