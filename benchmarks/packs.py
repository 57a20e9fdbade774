"""Quality and time on benchmark packs, with default settings, through the public commands.

python -m benchmarks.packs DATA/mango DATA/tmall …

A pack has `shop/` to import and `queries.csv` or `pairs.csv` to answer. The scorer alone reads its answers.
"""

import json
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

import click

# Makes every stored view one that a page reported, with an address for each shopper.
AS_FROM_PAGES = """
from apps.project.startup import open_shop; open_shop()
from django.db import connection
connection.cursor().execute("UPDATE activity_event SET address_group = shopper >> 48 WHERE NOT purchase")
"""


def goeswith(home: Path, *arguments: str | Path) -> tuple[str, float]:
    return python(home, "-m", "apps.project", *arguments)


def python(home: Path, *arguments: str | Path) -> tuple[str, float]:
    own = {name: value for name, value in os.environ.items() if name not in ("DATABASE_URL", "CELERY_BROKER_URL")}
    began = time.monotonic()
    command = [sys.executable, *arguments]
    done = subprocess.run(command, env=own | {"GOESWITH_HOME": str(home)}, capture_output=True, text=True)
    if done.returncode:
        raise click.ClickException(done.stderr[-2000:])
    return done.stdout, time.monotonic() - began


def best_peer(pack: Path) -> float:
    """From the table in the README beside the packs, where there is one."""
    readme = pack.parent / "README.md"
    row = rf"^\| {re.escape(pack.name)} \|(?:[^|]*\|){{3}} (0\.\d+)"
    found = re.search(row, readme.read_text(), re.MULTILINE) if readme.exists() else None
    return float(found[1]) if found else math.nan


def measure(pack: Path, home: Path, scorer: Path) -> tuple[dict[str, float], float]:
    question = ("score", pack / "pairs.csv") if (pack / "pairs.csv").exists() else ("recommend", pack / "queries.csv")
    answers, seconds = goeswith(home, *question)
    (home / "answers.csv").write_text(answers)
    scored = subprocess.run([sys.executable, scorer, pack, home / "answers.csv"], capture_output=True, text=True)
    if not scored.stdout:
        raise click.ClickException(scored.stderr)
    return json.loads(scored.stdout), seconds


@click.command()
@click.argument("packs", nargs=-1, required=True, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@click.option("--scorer", type=click.Path(exists=True, path_type=Path), help="By default, tools/score beside DATA.")
@click.option("--keep", type=click.Path(path_type=Path), help="Leave each pack's data folder in this one.")
@click.option("--views-from-pages", is_flag=True, help="Train as if the widget had reported the views.")
def main(packs: tuple[Path, ...], scorer: Path | None, keep: Path | None, views_from_pages: bool) -> None:
    print("| Pack | Measure | blend | Best peer | Ratio | Answered | Violations | Import | Refresh | Answers |")
    print("|---|---|---|---|---|---|---|---|---|---|")
    ratios = []
    for pack in packs:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            home = keep / pack.name if keep else Path(folder)
            seconds = [goeswith(home, "import", pack / "shop")[1]]
            if views_from_pages:
                python(home, "-c", AS_FROM_PAGES)
            seconds.append(goeswith(home, "refresh")[1])
            found, answering = measure(pack, home, scorer or pack.parents[1] / "tools/score")
        name, peer = "auc" if "auc" in found else "ndcg@10", best_peer(pack)
        if name != "auc":
            ratios.append(found[name] / peer)
        checks = [f"{found['answered']:.0%}", found["violations"]] if name != "auc" else ["", ""]
        times = [f"{one:.0f} s" for one in (*seconds, answering)]
        cells = [pack.name, name.upper(), f"{found[name]:.4f}", peer, f"{found[name] / peer:.2f}", *checks, *times]
        print("|", " | ".join(map(str, cells)), "|", flush=True)
    if len(ratios) > 1:
        print(f"\nGeometric mean of the {len(ratios)} NDCG ratios: {geometric_mean(ratios):.3f}")


if __name__ == "__main__":
    main()
