"""Says in shop words what moved a candidate's score the most, of the things that are true of it."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import types

from ml.arrays import Codes, Floats, Rows
from ml.compiling import KEYS, ROWS, VALUES, compiled, read
from ml.listing import Origin

_NUMBER_BITS = 6


class Reason(NamedTuple):
    evidence: str  # the feature that must reach `least` for the words to be true
    least: float
    words: str  # {n} is that feature's value
    credited: tuple[str, ...] = ()  # other features that say the same thing
    for_one: str = ""
    share: float = 1.0  # of its features' weight that it claims; a vague reason gives way to a telling one


_DIRECT = ("seen-together", "second-hop", "shared-taste", "neighbourhood", "zsf-c")
_POPULAR = (
    "best-sellers",
    "trending",
    "tried",
    "tried lately",
    "linked",
    "company",
    "sold",
    "sold lately",
    "sold just now",
    "viewed",
    "viewed just now",
)
REASONS = (
    Reason("add-ons", 1, "Listed as an add-on", _DIRECT),
    Reason("add-ons", 0.5, "Lists this product as an add-on", _DIRECT),
    Reason("domexp", 1, "Together in {n} collections", (*_DIRECT, "same series", "shared-words"), "Same collection"),
    Reason("bought-together", 2, "Bought together in {n} orders", _DIRECT),
    Reason("viewed-next", 1e-6, "Viewed together with this product", (*_DIRECT, "similar-visits"), share=0.5),
    Reason("bought-together", 1, "Bought together in 1 order"),
    Reason(
        "named series",
        1,
        "Same series",
        ("same series", "shared-words", "series lift", "with-series", "text-likeness", "style"),
    ),
    Reason("same brand", 0.5, "Same brand", ("brand lift", "matching")),
    Reason("shared color", 0.3, "Matching colour", ("same color", "color lift", "matching")),
    Reason("with-viewed", 1e-6, "Goes with products you viewed", ("with-visit", "similar-visits")),
    Reason("similar-visits", 1e-6, "Viewed by shoppers who looked at the same things"),
    Reason("viewed category", 1e-6, "From a category you browsed", ("viewed-categories", "viewed parent")),
    Reason("viewed brand", 1e-6, "From a brand you viewed"),
    Reason("bought category", 1, "From a category you have bought from", ("bought-categories", "bought parent")),
    Reason("bought brand", 1, "From a brand you have bought"),
    Reason("own-taste", 1e-6, "Bought by shoppers who buy what you buy"),
    Reason("colourways", 1e-6, "Paired with this product in another colour"),
    Reason("pairings", 0.02, "Products like these two often go together", ("siamese", "style")),
    Reason("with-category", 1e-6, "Goes with products of this kind", ("pairings",)),
    Reason("same line", 0.1, "Made for this kind of product", ("category-fit",)),
    Reason("second-hop", 1e-6, "Goes with the same things as this product", ("shared-taste",)),
    Reason("picture-likeness", 0.4, "Similar look"),
    Reason("text-likeness", 0.4, "Described in similar words", ("shared-words", "style")),
    Reason("sold", 5, "A good seller", _POPULAR),
    Reason("viewed", 10, "Often viewed", _POPULAR),
    Reason("linked", 5, "Goes with many products", _POPULAR),
    Reason("category-fit", 0.004, "From a category that suits this product", share=0.25),
    Reason("neutral color", 1, "A neutral colour that goes with most things"),
    Reason("category lift", 0.3, "This kind of product is often put with it", ("category-fit", "parent lift")),
    Reason(
        "shopped category lift",
        0.3,
        "Shoppers often choose this kind of product with it",
        ("category-fit", "parent lift"),
    ),
)


class Explainer:
    def __init__(self, features: Sequence[str], inputs: Sequence[str]) -> None:
        """`inputs` names the feature behind each of the network's inputs."""
        reasons = [reason for reason in REASONS if reason.evidence in features]
        self._numbers = np.array([REASONS.index(reason) + 1 for reason in reasons], np.int32)
        self._counts = np.array(["{n}" in reason.words for reason in reasons], np.int32) << _NUMBER_BITS
        self._evidence = np.array([features.index(reason.evidence) for reason in reasons], np.intp)
        self._least = np.array([reason.least for reason in reasons], np.float32)
        credits = [[name in (reason.evidence, *reason.credited) for name in inputs] for reason in reasons]
        self._credit = np.array(credits).T * np.array([reason.share for reason in reasons], np.float32)

    def __call__(self, raw: Floats, moves: Floats) -> Codes:
        """Codes for `say`. `moves` is candidates × inputs: how far each input lifted one above the usual candidate."""
        return _weightiest(raw, moves @ self._credit, self._evidence, self._least, self._numbers, self._counts)


@compiled(read(types.float32, 2), read(types.float32, 2), ROWS, VALUES, KEYS, KEYS)
def _weightiest(raw: Floats, weights: Floats, evidence: Rows, least: Floats, numbers: Codes, counts: Codes) -> Codes:
    codes = np.zeros(len(raw), np.int32)
    for place in range(len(raw)):
        most = np.float32(0)
        for reason in range(len(evidence)):
            value = raw[place, evidence[reason]]
            if weights[place, reason] > most and value >= least[reason]:
                most, codes[place] = weights[place, reason], numbers[reason] + counts[reason] * int(value + 0.5)
    return codes


@lru_cache(maxsize=4096)
def say(code: int) -> str:
    """A code is a reason's number, or 0 for none, with its count above that."""
    count, number = divmod(code, 1 << _NUMBER_BITS)
    if not number:
        return Origin.FALLBACK.value
    reason = REASONS[number - 1]
    return reason.for_one if count == 1 else reason.words.format(n=f"{count:,}")
