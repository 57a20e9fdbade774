"""Why a product is, or is not, in an anchor's list."""

from typing import NamedTuple

import numpy as np

from apps.recommend.engine import Engine
from ml.arrays import NO_ROWS
from ml.rules import Block
from ml.source import Query

DEEPEST = 100
BLOCK_WORDS = {
    Block.NOT_FOR_SALE: "It is not for sale.",
    Block.HIDDEN: "It is hidden everywhere.",
    Block.HIDDEN_HERE: "It is hidden for this product.",
    Block.SAME_PRODUCT: "It is the same product.",
    Block.TRANSLATION: "It is a translation of the same product.",
    Block.SET_AND_PART: "One of the two is a set that holds the other.",
    Block.SAME_STYLE: "It is a colourway of the same style.",
    Block.LANGUAGE: "It is in another language.",
    Block.SAME_CATEGORY: "It is in the same category.",
    Block.NESTED_CATEGORY: "Its category is above or below this product's.",
    Block.NEVER_PAIR: "A rule says that these categories never go together.",
    Block.ATTRIBUTE: "A rule wants these two to agree on an attribute, and they differ.",
    Block.GENDER: "Men's and women's products are not shown together.",
    Block.AGE_GROUP: "Children's and adults' products are not shown together.",
}


class Verdict(NamedTuple):
    rank: int | None
    block: Block
    words: str


def why_not(engine: Engine, query: Query, product: int) -> Verdict:
    block = Block(engine.rules.check(query.anchors, np.array([product]))[0])
    if block:
        return Verdict(None, block, BLOCK_WORDS[block])
    for rank, item in enumerate(engine.answers.complements(query, DEEPEST), 1):
        if item.row == product:
            return Verdict(rank, block, f"It is number {rank}: {item.reason[0].lower()}{item.reason[1:]}.")
    if product in query.bought and product not in engine.answers.repeat_purchases(query):
        return Verdict(None, block, "This shopper has bought it.")
    if any(product in engine.curation.not_relevant.get(anchor, NO_ROWS) for anchor in query.anchors.tolist()):
        return Verdict(None, block, "Validators settled that it is not relevant here.")
    if product in query.bought:
        return Verdict(None, block, "It is bought again and again, but only the few that go best are offered again.")
    return Verdict(None, block, f"No rule stops it, but it ranks below the first {DEEPEST}.")
