"""Tells the links that a shop set by hand from those that came from GoesWith's exports.

Nothing says whether an export was uploaded, so it is inferred from the lists that the next import shows. In doubt a
link counts as the shop's own, because the restore file erases all others.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from apps.exchange import limits

Links = dict[str, list[str]]  # SKUs by link column
Pairs = frozenset[tuple[str, str]]  # each link's column and SKU
# Nobody repeats by hand one list with this many new links, or the lists of this many products.
MANY_LINKS, MANY_PRODUCTS = 5, 20


@dataclass(frozen=True)
class Update:
    """One product's links before an import and after it, and the lists that exports had for it, newest first."""

    before: Pairs
    now: Pairs
    exported: Sequence[Pairs] = ()

    @property
    def is_exact(self) -> bool:
        return self.now != self.before and self.now in self.exported

    def arrived(self, *, uploaded: bool) -> Pairs | None:
        """Returns the exported list that reached the shop, though someone may have edited it there since."""
        if self.is_exact and (uploaded or len({sku for _, sku in self.now - self.before}) >= MANY_LINKS):
            return self.now
        new = self.now - self.before
        shown = [each for each in self.exported if 0 < len(each - self.before) <= 2 * len(each & new)]
        if not (uploaded and shown):
            return None
        # Where several lists are as close, only the links that all of them have are surely ours.
        least = min(len(each ^ self.now) for each in shown)
        return frozenset.intersection(*(each for each in shown if len(each ^ self.now) == least))


def pairs(links: Links, columns: Collection[str]) -> Pairs:
    return frozenset((column, sku) for column in columns for sku in links.get(column, []))


def was_uploaded(matching: int, awaited_in_file: int, awaited: int) -> bool:
    """Decides from how many products now have exactly an exported list, of those that an export would have changed."""
    return matching >= MANY_PRODUCTS or (matching > awaited_in_file / 2 and matching >= min(2, awaited))


def own_links(own: Links, links: Links, update: Update, columns: Collection[str], *, uploaded: bool) -> Links:
    """Returns `own` after an import that showed these columns. A link that an export took out stays in it."""
    arrived = update.arrived(uploaded=uploaded)
    ours = (update.before | (arrived or frozenset())) - pairs(own, columns)
    removed_by_hand = frozenset() if update.is_exact else update.before - update.now
    if arrived is not None:
        removed_by_hand &= arrived
    result = dict(own)
    for column in columns:
        kept = [sku for sku in own.get(column, []) if (column, sku) not in removed_by_hand]
        shown = [sku for sku in links.get(column, [])[: limits.LIST_LENGTH] if (column, sku) not in ours]
        # An export may reorder the shop's links, so their order is read only from a list that no export has touched.
        untouched = arrived is None and shown == links.get(column, []) and set(kept) <= set(shown)
        result[column] = shown if untouched else list(dict.fromkeys(kept + shown))
    return {column: skus for column, skus in sorted(result.items()) if skus}
