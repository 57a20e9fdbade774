"""The one check of whether two products may be shown together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property, lru_cache, partial, reduce

import numpy as np

from ml.arrays import NO_ROWS, Codes, Mask, Rows
from ml.catalog import MOST_MEMBERS, Catalog
from ml.kernels.rules import clashes
from ml.sieve import Sieve
from ml.tree import CACHED_BYTES, Relation, Tree


class Block(IntEnum):
    """Why a product may not be shown. Where several hold, the highest is given."""

    NONE = 0
    ATTRIBUTE = 1
    AGE_GROUP = 2
    GENDER = 3
    NEVER_PAIR = 4
    NESTED_CATEGORY = 5
    SAME_CATEGORY = 6
    LANGUAGE = 7
    SAME_STYLE = 8
    SET_AND_PART = 9
    TRANSLATION = 10
    SAME_PRODUCT = 11
    HIDDEN_HERE = 12
    HIDDEN = 13
    NOT_FOR_SALE = 14


@dataclass(frozen=True)
class Constraints:
    """What a collection must keep to, beyond every two members being complementary."""

    size: int = MOST_MEMBERS
    same_color: bool = False
    same_root: bool = False
    same_brand: bool = False


@dataclass(frozen=True, eq=False)
class Selection:
    """Some products, and of them perhaps only those dearer or cheaper than a multiple of the anchor's price."""

    products: Mask
    price_above: float | None = None
    price_below: float | None = None

    def holds(self, catalog: Catalog, anchor: int | Rows, candidates: Rows) -> Mask:
        held = self.products[candidates]
        if self.price_above is not None:
            held &= catalog.price[candidates] > self.price_above * catalog.price[anchor]
        if self.price_below is not None:
            held &= catalog.price[candidates] < self.price_below * catalog.price[anchor]
        return held


@dataclass(frozen=True, eq=False)
class Match:
    """Products of two categories that must agree on an attribute. One that lacks it agrees with any."""

    in_a: Mask
    in_b: Mask
    values: Codes

    def fails(self, products: Rows | int, others: Rows) -> Mask:
        across = (self.in_a[products] & self.in_b[others]) | (self.in_b[products] & self.in_a[others])
        ours, theirs = self.values[products], self.values[others]
        return across & (ours != theirs) & (ours >= 0) & (theirs >= 0)


AUDIENCES = 9  # three genders by three age groups
_GENDER, _AGE = np.divmod(np.arange(AUDIENCES), 3)
# Only the codes 1 and 2 clash, and only they multiply to 2.
_AUDIENCE_BLOCK = np.where(
    np.outer(_GENDER, _GENDER) == 2, Block.GENDER, np.where(np.outer(_AGE, _AGE) == 2, Block.AGE_GROUP, Block.NONE)
).astype(np.uint8)
_OF_ONES_OWN = Block.SAME_STYLE.value, Block.SAME_PRODUCT.value
_RELATION_BLOCK = np.zeros(len(Relation), np.uint8)
_RELATION_BLOCK[[Relation.SAME, Relation.NESTED, Relation.NEVER]] = [
    Block.SAME_CATEGORY,
    Block.NESTED_CATEGORY,
    Block.NEVER_PAIR,
]


def _languages_differ(a: Codes, b: Codes) -> Mask:
    return (a != b) & (a > 0) & (b > 0)


@dataclass(frozen=True, eq=False)
class RuleSet:
    catalog: Catalog
    tree: Tree
    hidden: Rows = field(default_factory=lambda: NO_ROWS)
    hidden_here: Mapping[int, Rows] = field(default_factory=dict)  # by anchor
    hidden_by_price: tuple[Selection, ...] = ()
    constraints: Mapping[int, Constraints] = field(default_factory=dict)  # by root node
    matches: tuple[Match, ...] = ()

    def check(self, anchors: Rows, candidates: Rows) -> Codes:
        """Each candidate's Block beside all of the anchors; 0 lets it be shown."""
        blocks = self._withheld[candidates]
        for anchor in anchors.tolist():
            blocks = np.maximum(blocks, self.clash(anchor, candidates))
            if anchor in self.hidden_here:
                here = np.isin(candidates, self.hidden_here[anchor])
                blocks = np.maximum(blocks, here * np.uint8(Block.HIDDEN_HERE))
            for selection in self.hidden_by_price:
                here = selection.holds(self.catalog, anchor, candidates)
                blocks = np.maximum(blocks, here * np.uint8(Block.HIDDEN_HERE))
        return blocks

    def clash(self, product: int, others: Rows) -> Codes:
        """Why the others are not complementary to `product`, whatever their stock and hides."""
        by_kind, others = self.kind_blocks(int(self.kind[product])), np.ascontiguousarray(others, np.int64)
        blocks = clashes(by_kind, self.kind, self.family, product, others, *_OF_ONES_OWN)
        if self._in_a_set[product]:
            blocks = np.maximum(blocks, self._set_and_part(product, others) * np.uint8(Block.SET_AND_PART))
        if self.catalog.translation_group is not None:
            blocks = np.maximum(blocks, self._translations(product, others) * np.uint8(Block.TRANSLATION))
        for match in self.matches:
            if match.values[product] >= 0:
                blocks[(blocks == 0) & match.fails(product, others)] = Block.ATTRIBUTE
        return blocks

    def complementary(self, a: Rows, b: Rows) -> Mask:
        """`clash` for many pairs at once: whether each a[i] is complementary to its b[i]."""
        result = self.family[a] != self.family[b]
        for match in self.matches:
            result &= ~match.fails(a, b)
        if len(self.catalog.parts):
            result &= ~self._set_and_part(a, b)
        if self.catalog.translation_group is not None:
            result &= ~self._translations(a, b)
        if (language := self.catalog.language) is not None:
            result &= ~_languages_differ(language[a], language[b])
        category, audience = self.catalog.category, (self.kind % AUDIENCES).astype(np.uint8)
        result &= _AUDIENCE_BLOCK.ravel()[audience[a] * AUDIENCES + audience[b]] == 0
        return result & (self.tree.between(category[a], category[b]) <= Relation.GOES_WITH)

    def sieve(self, anchors: Rows, unwanted: Rows = NO_ROWS) -> Sieve:
        """A quick first pass for sources. Of the wanted it drops nothing that `check` allows, and leaves it styles."""
        passes = np.zeros(self.kinds + 1, bool)
        np.equal(reduce(np.maximum, map(self.kind_blocks, self.kind[anchors].tolist())), 0, out=passes[:-1])
        return Sieve(self._kind_on_show, passes, np.ascontiguousarray(unwanted, np.int64))

    def sieve_with_withheld(self, anchors: Rows) -> Sieve | None:
        """The sieve as it would be if everything were for sale and nothing hidden, or None if that is so."""
        return replace(self.sieve(anchors), kinds=self._every_kind) if self._withholds else None

    def constraints_for(self, anchor: int) -> Constraints:
        return self.constraints.get(int(self.tree.root[self.catalog.category[anchor]]), Constraints())

    def fits_collection(self, anchor: int, candidates: Rows) -> Mask:
        """Which candidates keep to the constraints of the anchor's root. What the anchor lacks binds nothing."""
        catalog, constraints = self.catalog, self.constraints_for(anchor)
        fits = np.ones(len(candidates), bool)
        if constraints.same_color and catalog.colors[anchor]:
            fits &= (catalog.colors[candidates] & catalog.colors[anchor]) != 0
        if constraints.same_root:
            fits &= self.tree.root[catalog.category[candidates]] == self.tree.root[catalog.category[anchor]]
        if constraints.same_brand and catalog.brand[anchor] >= 0:
            fits &= catalog.brand[candidates] == catalog.brand[anchor]
        return fits

    def collection_sieve(self, anchor: int, sieve: Sieve) -> Sieve:
        """`sieve`, less what does not fit the anchor's collection."""
        constraints, roots = self.constraints_for(anchor), self.tree.root
        if constraints.same_root:
            sieve = sieve.of_kinds((roots == roots[self.catalog.category[anchor]]).repeat(self.kinds_per_node))
        if constraints.same_color or constraints.same_brand:
            sieve = sieve.narrowed(partial(self.fits_collection, anchor))
        return sieve

    def collect(self, anchor: int, ranked: Rows) -> Rows:
        """The first of `ranked` that together make a valid collection for the anchor, in that order."""
        left = ranked[(self.check(np.array([anchor]), ranked) == 0) & self.fits_collection(anchor, ranked)]
        members: list[int] = []
        while len(left) and len(members) < self.constraints_for(anchor).size:
            members.append(int(left[0]))
            left = left[self.clash(members[-1], left) == 0]
        return np.array(members, np.intp)

    @cached_property
    def kind(self) -> Codes:
        """Category, language and audience as one code: products of one kind get the same answer from those rules."""
        catalog = self.catalog
        node = catalog.category.astype(np.intp) % (len(self.tree) + 1)
        language = 0 if catalog.language is None else catalog.language
        return node * self.kinds_per_node + language * AUDIENCES + catalog.gender * 3 + catalog.age_group

    @cached_property
    def family(self) -> Codes:
        """The style, or a code of the product's own where it has none."""
        style = self.catalog.style
        return np.where(style >= 0, style, -1 - np.arange(len(style)))

    @property
    def kinds(self) -> int:
        return (len(self.tree) + 1) * self.kinds_per_node

    @cached_property
    def kinds_per_node(self) -> int:
        """Each category has a kind for every audience in every language, of which "unknown" is one."""
        language = self.catalog.language
        return AUDIENCES * (1 if language is None else int(language.max()) + 1)

    def _translations(self, a: Rows | int, b: Rows) -> Mask:
        group = self.catalog.translation_group
        assert group is not None
        return (group[a] == group[b]) & (group[a] >= 0)

    def _set_and_part(self, a: Rows | int, b: Rows) -> Mask:
        """Whether one of each pair is a set that holds the other."""
        known, asked = self._part_keys, np.asarray(a, np.int64) << 32 | b
        return known.take(known.searchsorted(asked), mode="clip") == asked

    @cached_property
    def _part_keys(self) -> Codes:
        """Each pair of a set and its part as one number, in both orders, sorted."""
        sets, parts = self.catalog.parts.astype(np.int64).T
        return np.sort(np.concatenate([sets << 32 | parts, parts << 32 | sets]))

    @cached_property
    def _in_a_set(self) -> Mask:
        found = np.zeros(len(self.catalog), bool)
        found[self.catalog.parts] = True
        return found

    @cached_property
    def _withheld(self) -> Codes:
        blocks = np.zeros(len(self.catalog), np.uint8)
        blocks[self.hidden] = Block.HIDDEN
        blocks[~self.catalog.for_sale] = Block.NOT_FOR_SALE
        return blocks

    @cached_property
    def _withholds(self) -> bool:
        return bool(self._withheld.any())

    @cached_property
    def _every_kind(self) -> Codes:
        return self.kind.astype(np.int32)

    @cached_property
    def _kind_on_show(self) -> Codes:
        return np.where(self._withheld == 0, self.kind, self.kinds).astype(np.int32)

    @cached_property
    def kind_blocks(self) -> Callable[[int], Codes]:
        """From a kind to its Block against every kind."""
        tree, width = self.tree, self.kinds_per_node
        languages, audiences = np.divmod(np.arange(width), AUDIENCES)

        @lru_cache(maxsize=CACHED_BYTES // self.kinds)
        def blocks(kind: int) -> Codes:
            node, place = divmod(kind, width)
            by_node = _RELATION_BLOCK[tree.relations(node if node < len(tree) else -1)]
            by_language = _languages_differ(languages[place], languages) * np.uint8(Block.LANGUAGE)
            within_node = np.maximum(_AUDIENCE_BLOCK[audiences[place], audiences], by_language)
            return np.maximum(by_node.repeat(width), np.tile(within_node, len(by_node)))

        return blocks
