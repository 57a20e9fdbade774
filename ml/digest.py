"""Every anchor's ranking, list and proposed collection, made at refresh so that most of what is asked is a look-up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from ml.answers import Answers
from ml.arrays import Arrays, Floats, Mask, Rows, nest, unnest
from ml.catalog import MOST_MEMBERS
from ml.crew import ALONE, Crew, part
from ml.curation import Curation
from ml.parallel import across_cores
from ml.rankings import Ranked, Rankings, flattened
from ml.recommender import Recommender
from ml.rules import RuleSet
from ml.stages import Stage
from ml.table import Table

LENGTH = 20
FIRST = 5  # what a product page shows
SHARDS_EACH = 4  # so that a slow worker keeps the others waiting only briefly


@dataclass(frozen=True)
class Digest:
    """Made under the rules of the day and before merchandisers' decisions. A row is padded with -1."""

    lists: Rows  # products × LENGTH
    proposals: Rows  # products × MOST_MEMBERS
    confidence: Floats
    sales: Floats  # each product's orders, by which anchors are weighed
    anchors: Table  # the reverse index: by product, the anchors whose list holds it, valued by minus its place
    rankings: Rankings

    @classmethod
    def make(
        cls, answers: Answers, anchors: Rows, sales: Floats, progress: Callable[[float], None], crew: Crew = ALONE
    ) -> Self:
        size = len(sales)
        lists, proposals, confidence = _blank(size)
        count = 1 if crew.size == 1 else SHARDS_EACH * crew.size
        shards, given = np.array_split(anchors, count), (answers.rules, answers.curation, answers.recommender)
        started = [
            crew.start(f"Lists and collections, {number} of {count}", digest_shard, *given, shard)
            for number, shard in enumerate(shards, 1)
        ]
        stages = Stage(lambda share, step: progress(share)).parts([1] * count)
        *columns, entries, sizes = zip(*(made(stage) for made, stage in zip(started, stages, strict=True)), strict=True)
        lists[anchors], proposals[anchors], confidence[anchors] = map(np.concatenate, columns)
        holders, places = np.nonzero(lists >= 0)
        reverse = Table.of_entries(lists[holders, places], holders, -places.astype(np.float32), size)
        return cls(
            lists,
            proposals,
            confidence,
            sales,
            reverse,
            Rankings.of(answers.rules, anchors, entries, np.concatenate(sizes)),
        )

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        plain = {name: array for name, array in arrays.items() if "." not in name}
        return cls(
            **plain, anchors=Table.load(unnest("anchors", arrays)), rankings=Rankings.load(unnest("rankings", arrays))
        )

    def save(self) -> Arrays:
        plain = {name: array for name, array in vars(self).items() if isinstance(array, np.ndarray)}
        return {**plain, **nest("anchors", self.anchors.save()), **nest("rankings", self.rankings.save())}

    def exposure(self) -> Rows:
        """For each product, how many anchors have it among their first five."""
        first = self.lists[:, :FIRST]
        return np.bincount(first[first >= 0], minlength=len(self.lists))

    def reach(self, anchors: Rows, for_sale: Mask) -> dict[str, float]:
        """How full the anchors' answers are, and how widely their first fives spread over what is for sale."""
        exposure, count = self.exposure(), max(len(anchors), 1)
        return {
            "full_lists": np.count_nonzero(self.lists[anchors, FIRST - 1] >= 0) / count,
            "proposals": np.count_nonzero(self.proposals[anchors, 0] >= 0) / count,
            "seen": np.count_nonzero(exposure) / (int(for_sale.sum()) or 1),
            "most_shown": int(exposure.max()) / count,
        }


@part
def digest_shard(
    rules: RuleSet, curation: Curation, recommender: Recommender, anchors: Rows, stage: Stage
) -> tuple[Rows, Rows, Floats, Rows, Rows]:
    answers, progress = Answers(rules, curation, recommender, str), stage.step("Making lists and collections")
    lists, proposals, confidence = _blank(len(anchors))

    def rankings() -> Iterator[Ranked]:
        made = across_cores(lambda anchor: answers.ahead(anchor, LENGTH), anchors.tolist(), progress)
        for at, (ranked, rows, (members, sureness)) in enumerate(made):
            lists[at, : len(rows)], proposals[at, : len(members)], confidence[at] = rows, members, sureness
            yield ranked

    return lists, proposals, confidence, *flattened(rankings())


def _blank(size: int) -> tuple[Rows, Rows, Floats]:
    lists, proposals = (np.full((size, width), -1, np.int32) for width in (LENGTH, MOST_MEMBERS))
    return lists, proposals, np.zeros(size, np.float32)
