"""Times every screen and every action over HTTP, in a shop that people have worked in.

Each has the median of three rounds, and screens.csv has them all. Checking or setting a password is not timed: it is
slow on purpose.
"""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import median
from typing import Any

import click
import polars as pl
import psutil
from django.urls import URLResolver, get_resolver

from apps.core.people import set_password
from apps.jobs import queue
from apps.jobs.models import Job
from apps.releases.models import Release
from benchmarks.scale.bench import Bench, Figure
from benchmarks.scale.people import put_to_work
from benchmarks.scale.tours import admin, librarian, merchandiser, quality
from benchmarks.scale.visitor import Visitor

ROUNDS, SLOWEST = 3, 5
MUST, AIM = 200, 80
SKIPPED = {
    "no screen, but a call of the storefront or of monitoring": """
        api-complements api-collection api-events api-products api-stock api-shopper api-unknown api-schema
        healthz metrics picture""",
    "only in the demo": "demo-sign-in simulate-labels storefront storefront-product storefront-cart storefront-order",
    "only in a shop without an admin": "first-run",
    "a stored file, which takes as long as it is large": "export-download",
}


def measure(bench: Bench) -> Iterator[Figure]:
    if Release.objects.count() < 2:
        bench.run("refresh", "--quick")  # to compare the live one with
    person, password = put_to_work(), secrets.token_hex()
    set_password(person, password)
    with bench.serving() as server, _without_workers(server.process):
        visitor = Visitor(server.url)
        for _ in range(ROUNDS):
            visitor.sign_in(person.username, password)
            for role in (merchandiser, librarian, quality, admin):
                role.tour(visitor)
    skipped = {name for names in SKIPPED.values() for name in names.split()}
    if missed := set(_names(get_resolver().url_patterns)) - visitor.routes - skipped:
        raise click.ClickException(f"No tour times these routes: {', '.join(sorted(missed))}.")
    rows = [(what, median(each), each[0], max(each)) for what, each in visitor.milliseconds.items()]
    table = pl.DataFrame(rows, ["what", "median", "first", "slowest"], orient="row").sort("median", descending=True)
    table.write_csv(bench.folder / "screens.csv", float_precision=0)
    yield Figure(f"The median of {len(table)} screens and actions", median(table["median"]), "ms", MUST, AIM)
    yield Figure(f"  those within {AIM} ms", 100 * (table["median"] <= AIM).sum() / len(table), "%")
    for what, milliseconds, *_ in table.head(SLOWEST).rows():
        yield Figure(f"  {what}", milliseconds, "ms", MUST, AIM)
    what, _, first, _ = table.sort("first").row(-1)
    yield Figure(f"  the slowest first time after a start: {what}", first, "ms")


@contextmanager
def _without_workers(server: psutil.Process) -> Iterator[None]:
    """The jobs that the tours ask for are not to run: they wait, and are cancelled."""
    workers = [child for child in server.children() if "worker" in child.cmdline()]
    stopped = [process for worker in workers for process in (worker, *worker.children())]
    for process in stopped:
        process.suspend()
    try:
        yield
    finally:
        for job in Job.objects.filter(state=Job.State.WAITING):
            queue.cancel(job)
        for process in stopped:
            process.resume()


def _names(patterns: list[Any]) -> Iterator[str]:
    for pattern in patterns:
        yield from _names(pattern.url_patterns) if isinstance(pattern, URLResolver) else [pattern.name]
