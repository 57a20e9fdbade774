"""A release's report in a few lines of text."""

from collections import Counter

from apps.releases.models import Release
from ml.strategies import BLEND, SINGLE


def _counted(count: int, things: str) -> str:
    return f"{count:,} {things.removesuffix('s') if count == 1 else things}"


def summary(release: Release) -> str:
    report = release.report
    counts = sorted(report["data"].items(), key=lambda item: item[0] != "products")
    lines = ["Learned from " + ", ".join(_counted(count, what) for what, count in counts if count) + "."]
    for task, measured in report["measures"].items():
        shown = (name for name in (BLEND, *SINGLE) if name in measured["by"])
        figures = ", ".join(f"{name} {measured['by'][name]['ndcg']:.3f}" for name in shown)
        lines.append(f"{task} (NDCG@10, {measured['cases']:,} held-out cases): {figures or 'nothing was found'}.")
    lines.append(f"{report['reach']['seen']:.0%} of what is for sale is in some product's first five.")
    if parts := Counter(part["worker"] for part in report["parts"]):
        lines.append("Parts done: " + ", ".join(f"{count} on {worker}" for worker, count in parts.items()) + ".")
    if not release.quick:
        lines += [f"Left out {name}: {report['left_out'][name]}" for name in SINGLE if name in report["left_out"]]
    return "\n".join(lines + report["notes"])
