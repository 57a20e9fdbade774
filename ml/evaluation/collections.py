"""Table 1 and section 6.3 of the collection paper, with held-out collections in the validators' place."""

from dataclasses import replace
from itertools import combinations

import numpy as np

from ml import style
from ml.arrays import Floats, Mask, Rows
from ml.evaluation.tables import PaperTable, Row, mean_cell
from ml.holdout import held_out
from ml.sieve import ANYTHING
from ml.snapshot import Memberships, Snapshot
from ml.source import Query, Source, Training, Unsupported
from ml.sources.cooccurrence import domexp
from ml.stages import Stage
from ml.twins.model import TwinModel

TITLES = ("Collections against held-out ones", "Differences between the collection methods")
TEST_SHARE, MOST_ANCHORS = 0.2, 3000
SIZE = 5
ROOTS = 3


def tables(snapshot: Snapshot, seconds: float, stage: Stage) -> list[PaperTable]:
    aside = held_out(snapshot.collections.collection, TEST_SHARE, salt=1)
    before, test = (
        replace(snapshot, collections=snapshot.collections.select(~aside)),
        snapshot.collections.select(aside),
    )
    twin = style.TWIN.fit(before, Training(seconds, progress=stage.step("Training the style twin")))
    assert isinstance(twin, TwinModel)
    cases, mates = _cases(test, snapshot)
    hits = {"domexp": _accuracy(domexp(before, Training()), cases, mates, snapshot, raw=True)}
    missing = []
    for name in style.EVIDENCE:
        try:
            hits[name] = _accuracy(style.from_twin(name, twin, before), cases, mates, snapshot, raw=False)
        except Unsupported as why:
            missing.append(Row(name, unavailable=str(why)))
    slices = _slices(cases.product, before)

    def row(name: str, values: Floats, lowest: float = 0.0) -> Row:
        return Row(name, [mean_cell(values[kept], cases.collection[kept], lowest) for kept in slices.values()])

    note = (
        f"The share of an anchor's {SIZE} places that hold a complement from a collection the method never saw, for "
        f"{len(cases):,} anchors. A good product outside that collection counts as wrong, so validators would judge "
        "all methods higher. domexp is shown raw, before the rules."
    )
    paired = "Paired by anchor. An interval that leaves out 0 is a t-test's p below 0.05."
    differences = [row(f"{b} less {a}", hits[b] - hits[a], -1.0) for a, b in combinations(hits, 2)]
    return [
        PaperTable(TITLES[0], note, list(slices), [row(*named) for named in hits.items()] + missing),
        PaperTable(TITLES[1], paired, list(slices), differences),
    ]


def _cases(test: Memberships, snapshot: Snapshot) -> tuple[Memberships, list[Rows]]:
    """Members that have a complement in their collection, each with those complements."""
    mates = {}
    for at in np.random.default_rng(0).permutation(len(test))[:MOST_ANCHORS].tolist():
        members = test.product[test.collection == test.collection[at]]
        members = members[snapshot.rules.check(test.product[at : at + 1], members) == 0]
        if len(members):
            mates[at] = members
    return test.select(np.array(list(mates), np.intp)), list(mates.values())


def _accuracy(source: Source, cases: Memberships, mates: list[Rows], snapshot: Snapshot, *, raw: bool) -> Floats:
    rules, shares = snapshot.rules, []
    for anchor, wanted in zip(cases.product[:, None], mates, strict=True):
        if raw:
            members = source.propose(Query(anchor), SIZE, ANYTHING.narrowed(snapshot.catalog.for_sale.take))
        else:
            members = rules.collect(int(anchor[0]), source.propose(Query(anchor), 10 * SIZE, rules.sieve(anchor)))
        shares.append(np.isin(members[:SIZE], wanted).sum() / SIZE)
    return np.array(shares)


def _slices(anchors: Rows, before: Snapshot) -> dict[str, Mask]:
    """All anchors, those with and without links that could be learned from, and the largest root categories."""
    linked = np.isin(anchors, before.collections.product)
    slices = {"All anchors": np.ones(len(anchors), bool), "With supplier links": linked, "Without": ~linked}
    roots = np.array([before.content.categories[anchor].partition(" > ")[0] for anchor in anchors], str)
    names, counts = np.unique(roots[roots != ""], return_counts=True)
    largest = names[np.argsort(-counts, kind="stable")[: ROOTS if len(names) > 1 else 0]]
    return slices | {f"In {name}": roots == name for name in largest}
