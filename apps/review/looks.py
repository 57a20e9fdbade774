"""A collection as it is put before a merchandiser."""

from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

import numpy as np

from apps.catalog.browsing import products_at, products_by_id
from apps.catalog.models import Product, Variant
from apps.merchandising.models import Collection
from apps.recommend.engine import Engine
from apps.recommend.stand_ins import gaps
from apps.recommend.why_not import BLOCK_WORDS
from apps.review.board import Board
from apps.review.proposals import proposed
from apps.review.queue import confidence_word
from ml.arrays import Rows
from ml.curation import SIZES_LOW
from ml.rules import Block
from ml.source import Query

LONGEST_SIZE = 4
STATES = {
    "": ("Proposed", "accent"),
    Collection.State.DRAFT: ("Draft", ""),
    Collection.State.APPROVED: ("Approved", "good"),
    Collection.State.REJECTED: ("Rejected", "bad"),
}


@dataclass
class Piece:
    product: Product
    obstacle: str = ""  # why it has dropped out
    reason: str = ""
    stand_in: Product | None = None
    sizes: dict[str, bool] = field(default_factory=dict)  # whether each is in stock

    @property
    def sizes_left(self) -> int:
        return sum(self.sizes.values())


@dataclass
class Look:
    collection: Collection
    anchor: Piece
    members: list[Piece]
    orders: int
    confidence: str
    room: int  # for more members

    @property
    def state(self) -> tuple[str, str]:
        """Its name and its badge's tone."""
        return STATES[self.collection.state]

    @property
    def dropped(self) -> list[Piece]:
        return [member for member in self.members if member.obstacle]

    @property
    def has_stand_ins(self) -> bool:
        return any(member.stand_in for member in self.members)

    @property
    def total(self) -> Decimal | None:
        """Of the anchor and the members that shoppers would see, if each has a price."""
        prices = [product.price for product in self._shown]
        return None if None in prices else sum(filter(None, prices), Decimal())

    @property
    def low_on_sizes(self) -> int:
        return sum(product.stock_share < SIZES_LOW for product in self._shown)

    @property
    def _shown(self) -> list[Product]:
        return [piece.product for piece in (self.anchor, *self.members) if not piece.obstacle]


def collections_of(board: Board, anchors: Rows) -> list[Collection]:
    """Each anchor's decision, or else its proposal."""
    ids = board.engine.shelf.ids[anchors].tolist()
    found = Collection.objects.in_bulk(ids)
    found |= {one.pk: one for one in proposed(board, anchors[~np.isin(ids, list(found))])}
    return [found[anchor_id] for anchor_id in ids]


def looks_of(board: Board, collections: list[Collection]) -> list[Look]:
    engine = board.engine
    products = products_by_id([pk for one in collections for pk in (one.pk, *one.members)])

    def look(collection: Collection) -> Look:
        anchor, members = rows_of(engine, collection)
        standing = engine.rules.collect(anchor, members)
        pieces = [
            Piece(products[pk], "" if row in standing else obstacle(engine, anchor, standing, products[pk]))
            for pk, row in zip(collection.members, members, strict=True)
        ]
        return Look(
            collection,
            Piece(products[collection.pk]),
            pieces,
            orders=round(float(board.sales[anchor])),
            confidence=confidence_word(board.confidence[anchor]) if board.proposals[anchor, 0] >= 0 else "",
            room=max(engine.rules.constraints_for(anchor).size - len(members), 0),
        )

    return [look(collection) for collection in collections]


def detail(engine: Engine, look: Look) -> None:
    """Add what only the look's own page shows: sizes, reasons and stand-ins."""
    anchor, members = rows_of(engine, look.collection)
    found = gaps(engine.answers, anchor, members)
    stand_ins = {gap.member: gap.stand_in for gap in found if gap.stand_in is not None}
    products = dict(zip(stand_ins, products_at(engine.shelf, list(stand_ins.values())), strict=True))
    ranking = engine.answers.rank(Query(np.array([anchor])), engine.rules.sieve(np.array([anchor])))
    ranked = np.flatnonzero(np.isin(ranking.rows, members))
    reasons = dict(zip(ranking.rows[ranked].tolist(), ranking.explain(ranked), strict=True))
    for piece, row in zip(look.members, members.tolist(), strict=True):
        piece.reason, piece.stand_in = reasons.get(row, ""), products.get(row)
    sizes = sizes_of([look.collection.pk, *look.collection.members])
    for piece in (look.anchor, *look.members):
        piece.sizes = sizes.get(piece.product.pk, {})


def suggestion(board: Board, collection: Collection) -> Collection | None:
    """Today's proposal, if it is clearly better than the one beside which this collection was approved."""
    shelf = board.engine.shelf
    anchors, known = shelf.rows([collection.pk]), shelf.rows([collection.members + collection.proposed])
    better = board.outdone(anchors, known, np.array([collection.confidence]))[0]
    return proposed(board, anchors)[0] if better and collection.state == Collection.State.APPROVED else None


def obstacle(engine: Engine, anchor: int, others: Rows, product: Product) -> str:
    """Why the product cannot be in the anchor's collection beside the other members; nothing if it can."""
    rules, row = engine.rules, engine.shelf.rows([product.pk])
    if block := Block(rules.check(np.array([anchor]), row)[0]):
        return block_words(engine, block, anchor, product)
    if not rules.fits_collection(anchor, row)[0]:
        constraints = rules.constraints_for(anchor)
        shared = {
            "colour": constraints.same_color,
            "department": constraints.same_root,
            "brand": constraints.same_brand,
        }
        return f"Collections here keep to the anchor’s {' and '.join(name for name, on in shared.items() if on)}."
    for other in others.tolist():
        if block := Block(rules.clash(other, row)[0]):
            return (
                f"It clashes with {engine.shelf.products['title'][other]}. {block_words(engine, block, other, product)}"
            )
    size = rules.constraints_for(anchor).size
    return f"Collections here have room for {size}." if len(others) >= size else ""


def block_words(engine: Engine, block: Block, beside: int, product: Product) -> str:
    """The block in words, with the category pair or the state of the product that is behind it."""
    if block == Block.NOT_FOR_SALE:
        return f"{product.availability}."
    if block == Block.NEVER_PAIR:
        ours, theirs = engine.rules.catalog.category[[beside, int(engine.shelf.rows(product.pk))]].tolist()
        [(_, pair)] = engine.rules.tree.deciding(ours, [theirs])
        if pair:
            paths = engine.shelf.categories["path"]
            return f"A rule says that “{paths[pair.a]}” never goes with “{paths[pair.b]}”."
    return BLOCK_WORDS[block]


def rows_of(engine: Engine, collection: Collection) -> tuple[int, Rows]:
    return int(engine.shelf.rows(collection.pk)), engine.shelf.rows(collection.members)


def sizes_of(product_ids: list[int]) -> dict[int, dict[str, bool]]:
    sizes: dict[int, dict[str, bool]] = defaultdict(dict)
    variants = Variant.objects.filter(product__in=product_ids).order_by("position")
    for product, stem, sku, size, in_stock in variants.values_list(
        "product", "product__sku", "sku", "size", "in_stock"
    ):
        # A native file gives only the variants' SKUs, which tend to end in the size.
        ending = sku.removeprefix(f"{stem}-")
        if name := size or (ending if ending != sku and len(ending) <= LONGEST_SIZE else ""):
            sizes[product][name] = sizes[product].get(name, False) or in_stock
    return dict(sizes)
