"""What an export would change on a platform, product by product."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from apps.catalog.models import FormerSku, Product, Variant
from apps.exchange.exports import safety
from apps.exchange.exports.target import Entry, Target
from apps.exchange.models import Listing
from apps.exchange.report import Progress
from apps.exchange.storing.confirming import LINK_COLUMNS, present
from apps.exchange.storing.listings import OURS_ALONE
from apps.exchange.storing.merging import merge
from apps.exchange.storing.own_links import Links
from apps.recommend.collections import approved
from apps.recommend.engine import Engine
from ml.parallel import Made, across_cores
from ml.source import Query

LONGEST = 100
REMEMBERED = 5  # exported lists for each product


@dataclass(frozen=True)
class Change:
    listing: Listing
    sku: str
    title: str
    new: Links
    own: Links  # what the restore file brings back

    @property
    def before(self) -> Links:
        """The links that the last import found in the shop."""
        return {column: self.listing.links.get(column, []) for column in self.new}

    @property
    def lists(self) -> list[tuple[str, list[str], list[str]]]:
        """Each link column with its old and new links, but not a collection that is and stays empty."""
        every = ((column, before, self.new[column]) for column, before in self.before.items())
        return [(column, before, new) for column, before, new in every if column != OURS_ALONE or before or new]

    @cached_property
    def is_due(self) -> bool:
        """Until an import shows whether the last export was applied, the platform may have either list."""
        return self.new != self.before or any(self.listing.sent.get(name, new) != new for name, new in self.new.items())

    @property
    def needs_restoring(self) -> bool:
        return self.is_due or self.new != self.own

    @property
    def left_out(self) -> list[str]:
        """The shop's own links that the rules, or a merchandiser, keep out of the new list."""
        return list(
            dict.fromkeys(sku for column, skus in self.own.items() for sku in skus if sku not in self.new[column])
        )

    def entry(self, links: Links) -> Entry:
        return Entry(self.sku, self.listing.echo, links)


@dataclass
class Plan:
    changes: list[Change] = field(default_factory=list)  # one for each product that the files may have a row for
    # These have the SKUs of the products that get no row, and of those that are in no list, by the reason.
    unwritten: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    unlinked: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))


def complements_of(engine: Engine, anchor: int, limit: int) -> list[int]:
    return engine.answers.rows(Query(np.array([anchor])), limit)


def for_each(work: Callable[[int], Made], anchors: list[int], progress: Progress) -> Iterator[Made]:
    """On every core. The first is made here, so that what it compiles and looks up is made once for all."""
    yield from map(work, anchors[:1])
    yield from across_cores(work, anchors[1:], lambda share: progress(share, "Making the lists"))


def listings_for(engine: Engine, target: Target) -> list[Listing]:
    """Returns the listings that the files may name. Google's may come from any catalog, as its export harms nothing."""
    newest = int(engine.shelf.ids[-1])
    known = safety.confirmed(target) if target.overwrites else present(target.name)
    listings = list(known.filter(product_id__lte=newest).order_by("product_id"))
    if target.name == "google":
        skus = dict(Product.objects.filter(delisted=False, id__lte=newest).order_by("id").values_list("id", "sku"))
        listings = listings or [Listing(product_id=pk) for pk in skus]
        ids = defaultdict(list)
        for product, sku in Variant.objects.order_by("-in_stock", "position").values_list("product", "sku"):
            if engine.shelf.rows_by_sku.get(sku, -1) >= 0:
                ids[product].append(sku)
        for listing in listings:
            listing.echo["ids"] = ids[listing.product_id] or [skus[listing.product_id]]
    return listings


def plan(engine: Engine, target: Target, listings: list[Listing], progress: Progress) -> Plan:
    shelf, made = engine.shelf, Plan()
    skus, titles = shelf.products["sku"].to_list(), shelf.products["title"].to_list()
    by_row = dict(zip(shelf.rows([listing.product_id for listing in listings]).tolist(), listings, strict=True))
    delisted = set(shelf.rows(list(Product.objects.filter(delisted=True).values_list("id", flat=True))).tolist())
    former = set(FormerSku.objects.values_list("sku", flat=True))
    names, anchors = {}, []
    for row, listing in by_row.items():
        if usable := [name for name in listing.echo.get("ids", [skus[row]]) if target.linkable(name, listing.echo)]:
            names[row] = usable[0]
        else:
            made.unlinked[target.unlinkable_because].append(skus[row])
        # Such a link can be neither written nor restored, so the product's links are left as they are.
        linked = {shelf.rows_by_sku.get(sku) for sku in _flat(listing.own) & _flat(listing.links)}
        if target.overwrites and any(each not in by_row and each not in delisted for each in linked):
            made.unwritten["a link set by hand names a product that the import lacked"].append(skus[row])
        elif not target.writable(skus[row], listing.echo):
            made.unwritten[target.unwritable_because].append(skus[row])
        else:
            anchors.append(row)
    collections = target.name == "shopify" and bool(
        engine.curation.approved or any(OURS_ALONE in listing.links | listing.sent for listing in listings)
    )

    def confirmed_names(links: list[str]) -> list[str]:
        rows = ((sku, shelf.rows_by_sku.get(sku, -1)) for sku in links)
        return list(dict.fromkeys(skus[row] if sku in former else sku for sku, row in rows if row in by_row))

    def new_and_own(anchor: int) -> tuple[Links, Links]:
        own = {column: by_row[anchor].own.get(column, []) for column in LINK_COLUMNS[target.name]}
        if target.overwrites:
            own = {column: confirmed_names(links) for column, links in own.items()}
        # A link that the shop set stays as it is spelled, which may be the SKU of one of the product's variants.
        spellings = [sku for sku in sorted(_flat(own)) if target.linkable(sku, {})]
        spelled = {row: sku for sku in spellings if (row := shelf.rows_by_sku.get(sku, -1)) in by_row}
        rows = _complements(engine, target, anchor, lambda row: row in names or row in spelled)
        new = {column: [spelled.get(row) or names[row] for row in rows] for column in own}
        if collections:
            new[OURS_ALONE] = [skus[row] for row in approved(engine, anchor).tolist() if row in by_row]
        return new, {column: own.get(column, []) for column in new}

    for anchor, (new, own) in zip(anchors, for_each(new_and_own, anchors, progress), strict=True):
        made.changes.append(Change(by_row[anchor], skus[anchor], titles[anchor], new, own))
    return made


def _flat(links: Links) -> set[str]:
    return {sku for skus in links.values() for sku in skus}


def _complements(engine: Engine, target: Target, anchor: int, allowed: Callable[[int], bool]) -> list[int]:
    """Pins come first, and may make a list longer than usual, except on Shopify, which takes no more than ten."""
    pins = set() if target.name == "shopify" else set(engine.curation.pins.get(anchor, ()))
    length = max(target.length, len(pins))
    rows = complements_of(engine, anchor, length)
    if not all(map(allowed, rows)):
        rows = list(filter(allowed, complements_of(engine, anchor, length + LONGEST)))
    return rows[: max(target.length, len(pins.intersection(rows)))]


def remember(changes: list[Change]) -> None:
    """Stores the exported lists, so that a later import can tell the shop's own links from ours."""
    rows = []
    for change in changes:
        if change.listing.pk and change.is_due:
            exported = [change.new, *(links for links in change.listing.exported if links != change.new)]
            rows.append((change.listing.pk, json.dumps(change.new), json.dumps(exported[:REMEMBERED])))
    schema = {"id": pl.Int64, "sent": pl.String, "exported": pl.String}
    merge(Listing, pl.DataFrame(rows, schema, orient="row"), ["id"])
