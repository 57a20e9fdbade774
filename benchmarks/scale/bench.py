"""What the parts of the benchmark share: the shop's files, its data folder, timed commands and a running server."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import click
import psutil

GOESWITH = [sys.executable, "-m", "apps.project"]
MB = 1e6


class Figure(NamedTuple):
    """A rate, whose unit ends in "/s", must reach `must`. Anything else must stay within it."""

    what: str
    value: float
    unit: str
    must: float | None = None
    aim: float | None = None

    def meets(self, mark: float) -> bool:
        return self.value >= mark if self.unit.endswith(("/s", "%")) else self.value <= mark


class Ran(NamedTuple):
    seconds: float
    megabytes: float  # the peak of private memory, with that of the processes it forked
    output: str
    disk: float  # the most megabytes by which the temporary folder's disk filled


class Server(NamedTuple):
    url: str
    process: psutil.Process


@dataclass(frozen=True)
class Bench:
    """The benchmark's own process has Django set up on `home`."""

    folder: Path
    products: int
    brief: bool

    @property
    def shop(self) -> Path:
        """The made-up shop's native files."""
        return self.folder / "shop"

    @property
    def home(self) -> Path:
        return self.folder / "home"

    def run(self, *arguments: str | Path, home: Path | None = None) -> Ran:
        """Times a `goeswith` command."""
        environment = os.environ | {"GOESWITH_HOME": str(home or self.home)}
        with tempfile.TemporaryFile("w+") as output, (self.folder / "commands.log").open("a") as log:
            began, peak, free = time.perf_counter(), 0.0, [_free_megabytes()]
            command = psutil.Popen([*GOESWITH, *arguments], stdout=output, stderr=log, env=environment)
            for private in _watched(command):
                peak = max(peak, private)
                free.append(_free_megabytes())
            seconds = time.perf_counter() - began
            if command.returncode:
                raise click.ClickException(f"goeswith {arguments[0]} failed. {log.name} says why.")
            output.seek(0)
            return Ran(seconds, peak, output.read(), free[0] - min(free))

    @contextmanager
    def serving(self) -> Iterator[Server]:
        """`goeswith serve`, with no daily refresh to disturb it."""
        from apps.core.models import Shop

        Shop.objects.update_or_create(id=1, defaults={"daily_refresh": False})
        with (
            (self.folder / "commands.log").open("a") as log,
            psutil.Popen([*GOESWITH, "serve", "--port", "0"], stdout=subprocess.PIPE, stderr=log, text=True) as server,
        ):
            try:
                url = next(found[1] for line in server.stdout if (found := re.search(r"is at (\S+)/ ", line)))
                yield Server(url, server)
            finally:
                server.terminate()


def private_megabytes(process: psutil.Process) -> float:
    """Resident memory that no file backs, which leaves out the mapped release and the libraries' code."""
    memory = process.memory_info()
    return (memory.rss - memory.shared) / MB


def _free_megabytes() -> float:
    return shutil.disk_usage(tempfile.gettempdir()).free / MB


def _watched(command: psutil.Popen) -> Iterator[float]:
    """A fork's own pages are slow to count, so they are counted less often."""
    forks, counted = 0.0, time.monotonic()
    while command.poll() is None:
        with suppress(psutil.Error):
            if time.monotonic() - counted > 2:
                forks = sum(child.memory_full_info().uss for child in command.children()) / MB
                counted = time.monotonic()
            yield private_megabytes(command) + forks
        time.sleep(0.02)
