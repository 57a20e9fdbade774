"""Load from wrk, on the same cores: 8 connections, each asking again as soon as it is answered."""

import json
import subprocess
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import NamedTuple, Self
from urllib.parse import quote

import numpy as np

SCRIPT = """
local paths, at = {}, 0
for line in io.lines(%s) do paths[#paths + 1] = line end
request = function() at = at %% #paths + 1; return wrk.format("GET", paths[at]) end
done = function(summary, latency)
  local faults = summary.errors
  local failed = faults.connect + faults.read + faults.write + faults.status + faults.timeout
  print(summary.requests / summary.duration * 1e6, latency:percentile(99) / 1e3, failed)
end
"""
MOST_A_SECOND = 5000


class Asked(NamedTuple):
    name: str
    limit: int
    viewed: int
    bought: int
    stored: bool = False  # whether it names a shopper, whose history is then read from the database


LONG, SHORT = Asked("80 items with history", 80, 15, 5), Asked("5 items, no history", 5, 0, 0)
STORED = Asked("80 items for a stored shopper", 80, 0, 0, stored=True)


class Result(NamedTuple):
    rate: float
    p99: float  # ms
    failed: float

    @classmethod
    def of_runs(cls, runs: list[Self]) -> Self:
        rates, slowest, failed = zip(*runs, strict=True)
        return cls(median(rates), median(slowest), sum(failed))


@dataclass
class Load:
    """Anchors go through the catalog in a random order. Histories are drawn by popularity, so no two are alike."""

    key: str
    skus: list[str]
    popularity: np.ndarray
    shoppers: list[str]
    seed: int = 0

    def run(self, url: str, asked: Asked, seconds: int, meanwhile: Callable[[], object] = lambda: None) -> Result:
        with tempfile.TemporaryDirectory() as folder:
            listed, script = Path(folder, "paths"), Path(folder, "load.lua")
            listed.write_text(self._paths(asked, MOST_A_SECOND * seconds))
            script.write_text(SCRIPT % json.dumps(str(listed)))
            options = ["-t1", "-c8", f"-d{seconds}", "-s", script, "-H", f"Authorization: Bearer {self.key}"]
            with subprocess.Popen(["wrk", *options, url], stdout=subprocess.PIPE, text=True) as wrk:
                meanwhile()
                said = wrk.communicate()[0]
        return Result(*map(float, said.splitlines()[-1].split()))

    def _paths(self, asked: Asked, count: int) -> str:
        self.seed += 1
        random, skus = np.random.default_rng(self.seed), np.array([quote(sku, safe="") for sku in self.skus], object)
        anchors = np.resize(random.permutation(len(skus)), count)
        histories = random.choice(
            len(skus), (count, asked.viewed + asked.bought), p=self.popularity / self.popularity.sum()
        )
        path = (
            f"/api/v1/complements?limit={asked.limit}&sku={{}}"
            + "&viewed={}" * asked.viewed
            + "&bought={}" * asked.bought
            + "&shopper={}" * asked.stored
        )
        names = np.column_stack([skus[anchors], skus[histories], random.choice(self.shoppers, count)])
        return "\n".join(path.format(*named) for named in names)
