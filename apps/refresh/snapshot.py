"""Reads all that a refresh learns from, as it stood at one moment."""

import numpy as np
import polars as pl
from django.db.models import TextField, Value
from django.db.models.expressions import Func, RawSQL

from apps.activity.training_log import read_log
from apps.catalog.models import AddOnLink, Product, SupplierMember
from apps.catalog.shelf import Shelf
from apps.core.bulk import one_moment, read_frame
from apps.merchandising.models import Hide
from apps.rules.ruleset import load_rules
from apps.validation.settled import settled_labels
from ml.arrays import Codes
from ml.catalog import Content
from ml.snapshot import DAY, Events, Links, Memberships, Snapshot

MOST_ORDERS = 500  # An id with more is taken for many people, unless the orders repeat one product.
REPEATING_SHARE = 0.75  # of the orders hold that product
LINK = {"product": pl.Int64, "addon": pl.Int64, "positive": pl.Boolean}


def read_snapshot() -> tuple[Shelf, Snapshot]:
    with one_moment():
        shelf = Shelf.load()
        links = read_frame(AddOnLink.objects.order_by("id"), LINK)
        snapshot = Snapshot(
            rules=load_rules(shelf),
            content=_content(shelf),
            events=_events(shelf),
            collections=_collections(shelf),
            addons=_links(shelf, links),
            labels=_links(shelf, settled_labels()),
        )
    return shelf, snapshot


def _content(shelf: Shelf) -> Content:
    products = Product.objects.order_by("id").annotate(
        tag_words=Func("tags", Value(" "), function="array_to_string", output_field=TextField()),
        attribute_words=RawSQL("SELECT string_agg(left(value, 80), ' ') FROM jsonb_each_text(attributes)", []),
    )
    texts = read_frame(products, dict.fromkeys(["description", "tag_words", "attribute_words"], pl.String))
    paths = [*shelf.categories["path"], ""]
    return Content(
        titles=shelf.products["title"].to_list(),
        descriptions=texts["description"].to_list(),
        brands=shelf.products["brand"].to_list(),
        categories=[paths[node] for node in shelf.catalog.category.tolist()],
        tags=texts.select(pl.concat_str("tag_words", "attribute_words", separator=" ", ignore_nulls=True))
        .to_series()
        .to_list(),
    )


def _events(shelf: Shelf) -> Events:
    # A fee or a free gift is in many orders without anyone having chosen it.
    fees = Hide.objects.filter(origin=Hide.Origin.IMPORT, overruled=False).values_list("product", flat=True)
    events = read_log().remove(pl.col("product_id").is_in(list(fees)))
    events = events.sort("time", "purchase", "product_id").with_columns(seconds=pl.col("time").dt.epoch("s"))

    # Purchases without an order number are one order when a shopper made them on one day.
    order = pl.col("order").fill_null(pl.struct("shopper", pl.col("seconds") // DAY).hash().reinterpret(signed=True))
    events = events.with_row_index().with_columns(order=pl.when("purchase").then(order))
    events = (
        _with_catch_all_ids_split(events)
        .with_columns(
            shopper=_by_first_event("shopper"), order=pl.when("purchase").then(_by_first_event("order")).otherwise(-1)
        )
        .sort("shopper", "index")
    )
    return Events(
        time=events["seconds"].to_numpy(),
        shopper=events["shopper"].to_numpy(),
        product=_rows(shelf, events["product_id"]),
        purchase=events["purchase"].to_numpy(),
        order=events["order"].to_numpy(),
    )


def _with_catch_all_ids_split(events: pl.DataFrame) -> pl.DataFrame:
    """Gives each order of an id that many people share, such as a till's, a shopper of its own, as a guest's has."""
    purchases = events.filter("purchase")
    orders = purchases.group_by("shopper").agg(orders=pl.n_unique("order")).filter(pl.col("orders") > MOST_ORDERS)
    products = purchases.join(orders, on="shopper").group_by("shopper", "product_id")
    shares = products.agg(share=pl.n_unique("order") / pl.first("orders")).group_by("shopper").agg(pl.max("share"))
    catch_all = pl.col("shopper").is_in(shares.filter(pl.col("share") < REPEATING_SHARE)["shopper"].implode())
    own = pl.struct("shopper", "order").hash().reinterpret(signed=True)
    return events.with_columns(shopper=pl.when(catch_all & pl.col("purchase")).then(own).otherwise("shopper"))


def _by_first_event(column: str) -> pl.Expr:
    """Numbers that depend neither on the shop's secret key nor on later events."""
    return pl.col("index").min().over(column).rank("dense").cast(pl.Int32) - 1


def _collections(shelf: Shelf) -> Memberships:
    schema = {"collection": pl.Int64, "product": pl.Int64, "collection__supplier": pl.String}
    members = read_frame(SupplierMember.objects.order_by("collection_id", "product_id"), schema)
    suppliers = members["collection__supplier"].rank("dense").cast(pl.Int32).to_numpy()
    return Memberships(members["collection"].to_numpy(), _rows(shelf, members["product"]), suppliers)


def _links(shelf: Shelf, frame: pl.DataFrame) -> Links:
    anchors, others, positive = frame.get_columns()
    return Links(_rows(shelf, anchors), _rows(shelf, others), positive.to_numpy())


def _rows(shelf: Shelf, ids: pl.Series) -> Codes:
    return shelf.rows(ids.to_numpy()).astype(np.int32)
