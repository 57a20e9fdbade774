"""The plain features of a candidate: its own standing, and how its traits meet the anchor's and the shopper's."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numba import types

from ml.arrays import Arrays, Codes, Floats, Mask, Rows, nest, unnest
from ml.compiling import FLAGS, GRID, KEYS, NUMBER, ROWS, SPACE, TABLE, VALUES, compiled, read
from ml.scratch import with_scratch
from ml.source import Query
from ml.sources.seeds import Seeds
from ml.table import Table

# Ways to group products. The category stands twice, once for each kind of evidence about it.
GROUPINGS = ("category", "parent", "brand", "series", "color", "branch", "root", "price band", "shopped category")
TASTES = GROUPINGS[:5]  # those in which a shopper's history counts
_SERIES = GROUPINGS.index("series")
_SHARED = (1, 7)  # those that a candidate can have in common with the anchor
OWN = (
    "linked",
    "company",
    "sold",
    "sold lately",
    "sold just now",
    "viewed",
    "viewed just now",
    "tried",
    "tried lately",
    "neutral color",
    "category size",
)
NAMES = (
    *OWN,
    *(f"{grouping} lift" for grouping in GROUPINGS),
    *(f"{grouping} verdict" for grouping in GROUPINGS),
    *(f"same {grouping}" for grouping in GROUPINGS[slice(*_SHARED)]),
    *(f"{history} {grouping}" for history in ("viewed", "bought") for grouping in TASTES),
    "shared color",
    "same audience",
    "same line",
    "named series",
    "price gap",
    "dearer",
    "anchor linked",
    "anchor sold",
    "anchor viewed",
    "views",
    "purchases",
)
_LIFT, _VERDICT, _SAME, _VIEWED, _BOUGHT, _COLOR, _AUDIENCE, _LINE, _NAMED, _GAP, _DEARER, _ANCHOR, _VIEWS = (
    NAMES.index(name) - len(NAMES)  # from the end, as the sources' scores come first
    for name in (
        "category lift",
        "category verdict",
        "same parent",
        "viewed category",
        "bought category",
        "shared color",
        "same audience",
        "same line",
        "named series",
        "price gap",
        "dearer",
        "anchor linked",
        "views",
    )
)
_FIRST, _GROUPINGS, _TASTES = -len(NAMES), len(GROUPINGS), len(TASTES)
_ANCHOR_OWN = tuple(OWN.index(name) for name in ("linked", "sold", "viewed"))
_EVENLY = np.ones(len(GROUPINGS), np.float32)
LARGEST_CART = 6  # of a larger one, the newest products are compared
SMOOTHING = np.float32(1.0)


@dataclass(frozen=True)
class Traits:
    own: Floats  # products × OWN
    keys: Codes  # products × GROUPINGS; each grouping has its own range of keys
    rarity: Floats  # by key: what sharing it says, 0 for "unknown"
    seen: Table  # key × key: the evidence between two groups
    verdicts: Table  # key × key: how much more often than usual validators found the two groups relevant
    margin: Floats  # by key: the product of two margins is the evidence that chance would give
    colors: Codes
    audience: Codes
    named: Mask  # whether its leading word is a series' name, and no word that other titles use
    line: Codes  # of goods, as the categories' names tell; -1 for none
    log_price: Floats  # NaN when unknown

    @classmethod
    def load(cls, arrays: Arrays) -> Self:
        plain = {name: array for name, array in arrays.items() if "." not in name}
        return cls(**plain, seen=Table.load(unnest("seen", arrays)), verdicts=Table.load(unnest("verdicts", arrays)))

    def save(self) -> Arrays:
        plain = {name: array for name, array in vars(self).items() if not isinstance(array, Table)}
        return {**plain, **nest("seen", self.seen.save()), **nest("verdicts", self.verdicts.save())}

    def write(self, query: Query, candidates: Rows, out: Floats) -> None:
        """Fill the last columns of `out`, which has a row a candidate, and is zero there."""
        keys = self.keys.take(candidates, 0)
        anchors = query.anchors[-LARGEST_CART:].tolist()
        plain = self.own, self.rarity, self.colors, self.audience, self.named, self.line, self.log_price
        for anchor in anchors:
            _beside(*plain, anchor, self.keys[anchor], candidates, keys, self.lifts(anchor, keys), out)
            if len(self.verdicts.values):
                verdicts = self.verdicts.combined(self.keys[anchor], _EVENLY, len(self.rarity))
                out[:, _VERDICT:_SAME] += verdicts.at(keys.ravel()).reshape(keys.shape)
        if len(anchors) > 1:
            out[:, _LIFT:] /= len(anchors)
        for seeds, first in ((Seeds.VIEWED, _VIEWED), (Seeds.BOUGHT, _BOUGHT)):
            rows, weights = seeds.of(query)
            if len(rows):
                with_scratch(len(self.rarity), _tastes, self.keys.take(rows, 0), weights, self.rarity, keys, first, out)
        if query.personal:
            out[:, _VIEWS], out[:, _VIEWS + 1] = len(Seeds.VIEWED.of(query)[0]), len(query.bought)

    def lifts(self, product: int, keys: Codes) -> Floats:
        """Candidates × GROUPINGS: the log of how much more often than by chance their groups meet the product's."""
        seen = self.seen.starts, self.seen.columns, self.seen.values
        return np.log(with_scratch(len(self.rarity), _over_chance, *seen, self.margin, self.keys[product], keys))


_GROUPS = read(types.int32, 2)


@compiled(*TABLE, VALUES, KEYS, _GROUPS, SPACE)
def _over_chance(
    starts: Rows, columns: Rows, seen: Floats, margin: Floats, mine: Codes, keys: Codes, space: Floats
) -> Floats:
    for key in mine:
        for at in range(starts[key], starts[key + 1]):
            space[columns[at]] = seen[at]
    ratios = np.empty(keys.shape, np.float32)
    for place in range(len(keys)):
        for grouping in range(_GROUPINGS):
            key = keys[place, grouping]
            ratios[place, grouping] = (space[key] + SMOOTHING) / (margin[mine[grouping]] * margin[key] + SMOOTHING)
    for key in mine:
        for at in range(starts[key], starts[key + 1]):
            space[columns[at]] = 0
    return ratios


@compiled(_GROUPS, VALUES, VALUES, _GROUPS, NUMBER, GRID, SPACE)
def _tastes(met: Codes, weights: Floats, rarity: Floats, keys: Codes, first: int, out: Floats, space: Floats) -> None:
    """How much of a history, whose products' keys are `met`, is in each of a candidate's groups."""
    for seed, weight in enumerate(weights):
        for grouping in range(_TASTES):
            space[met[seed, grouping]] += weight * (rarity[met[seed, grouping]] > 0)
    for place in range(len(keys)):
        for grouping in range(_TASTES):
            out[place, first + grouping] = space[keys[place, grouping]]
    for key in met.ravel():
        space[key] = 0


@compiled(types.int32)
def _bits(colors: int) -> int:
    count = 0
    while colors:
        colors, count = colors & (colors - 1), count + 1
    return count


_PLAIN = (read(types.float32, 2), VALUES, KEYS, read(types.int8), FLAGS, KEYS, VALUES)


@compiled(*_PLAIN, NUMBER, KEYS, ROWS, _GROUPS, read(types.float32, 2), GRID, dense=True)
def _beside(
    own: Floats,
    rarity: Floats,
    colors: Codes,
    audience: Codes,
    named: Mask,
    line: Codes,
    log_price: Floats,
    anchor: int,
    mine: Codes,
    candidates: Rows,
    keys: Codes,
    lifts: Floats,
    out: Floats,
) -> None:
    """Adds what one anchor says of the candidates. Both have had their keys looked up, which checked them."""
    # Loops with little in them let the processor wait for many candidates' memory at once.
    for place, other in enumerate(candidates):
        for trait in range(own.shape[1]):
            out[place, _FIRST + trait] = own[other, trait]
    for place, other in enumerate(candidates):
        out[place, _AUDIENCE] += (audience[anchor] > 0) & (audience[other] == audience[anchor])
        ratio = log_price[other] - log_price[anchor]
        ratio = 0 if np.isnan(ratio) else ratio
        out[place, _GAP] += abs(ratio)
        out[place, _DEARER] += ratio
    for place, other in enumerate(candidates):
        if colors[other] & colors[anchor]:
            out[place, _COLOR] += _bits(colors[other] & colors[anchor]) / _bits(colors[other] | colors[anchor])
        if line[anchor] >= 0 and line[other] >= 0:
            out[place, _LINE] += 0.3 if line[other] == line[anchor] else -1
    for place in range(len(candidates)):
        for grouping in range(_GROUPINGS):
            out[place, _LIFT + grouping] += lifts[place, grouping]
        for grouping in range(*_SHARED):
            same = keys[place, grouping] == mine[grouping]
            out[place, _SAME + grouping - _SHARED[0]] += same * rarity[mine[grouping]]
        out[place, _NAMED] += named[anchor] & (keys[place, _SERIES] == mine[_SERIES])
        for number in range(len(_ANCHOR_OWN)):
            out[place, _ANCHOR + number] += own[anchor, _ANCHOR_OWN[number]]
