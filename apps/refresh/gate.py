"""What a release must pass before it goes live."""

import math
from typing import Any

import numpy as np

from apps.core.errors import Refused
from apps.releases.folders import Contents
from ml.answers import Answers
from ml.blend.measuring import CLEARLY
from ml.curation import Curation
from ml.rules import RuleSet
from ml.source import Query
from ml.strategies import BLEND

PROBES = 40
FEWEST_CASES = 100
TOLERATED_LOSS = 0.1


def probe(contents: Contents, rules: RuleSet) -> None:
    """The release, as it reads back from disk, must rank soundly and give the lists that it stored."""
    answers = Answers(rules, Curation(), contents.recommender, str, contents.digest.rankings)
    digested = np.flatnonzero(contents.digest.lists[:, 0] >= 0)
    for anchor in digested[:: len(digested) // PROBES + 1].tolist():
        items = answers.complements(Query(np.array([anchor])), 1)
        if not items or not math.isfinite(items[0].score) or items[0].row not in contents.digest.lists[anchor]:
            raise Refused(f"The new release answered wrongly for {contents.skus[anchor]}, so the old one still serves.")


def clear_loss(new: dict[str, Any], live: dict[str, Any]) -> str:
    """Compares two reports, and says where the new one is worse beyond noise, if anywhere.

    A task grows harder by itself when the catalog grows or the season turns. Best sellers then fall as well,
    so only a loss that they do not share is held against the release.
    """
    for task, now in new["measures"].items():
        before = live["measures"].get(task)
        if not before or min(now["cases"], before["cases"]) < FEWEST_CASES or BLEND not in before["by"]:
            continue
        got, had = now["by"].get(BLEND, {"ndcg": 0, "error": 0}), before["by"][BLEND]
        easy_now, easy_before = (side["by"].get("best-sellers", {}).get("ndcg", 0) for side in (now, before))
        harder = min(max(easy_now / easy_before, 0.6), 1) if easy_before else 1
        loss = had["ndcg"] * harder - got["ndcg"]
        if loss > max(CLEARLY * math.hypot(got["error"], had["error"]), TOLERATED_LOSS * had["ndcg"]):
            return (
                f"It is clearly worse than the live release at “{task}”: "
                f"NDCG@10 {got['ndcg']:.3f} against {had['ndcg']:.3f} on held-out data."
            )
    return ""
