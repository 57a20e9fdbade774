"""Stores what ties products and categories together: supplier collections, add-on links and category pairs."""

import polars as pl

from apps.catalog.models import AddOnLink, SupplierCollection, SupplierMember
from apps.core.bulk import read_frame
from apps.exchange import limits
from apps.exchange.report import ROW, FileReport, quoted
from apps.exchange.storing.categories import Categories, tidy_path
from apps.exchange.storing.merging import merge
from apps.exchange.storing.skus import Skus
from apps.rules.models import CategoryPair


def store_collections(members: pl.DataFrame, skus: Skus, report: FileReport) -> None:
    name = pl.col("collection")
    members = report.refuse(members, name == "", "the collection has no name.")
    too_long = f"the collection's name is longer than {limits.NAME_LENGTH} characters."
    members = report.refuse(members, name.str.len_chars() > limits.NAME_LENGTH, too_long)
    members = skus.resolve(members, "sku", "product_id", report)
    branded = members.join(skus.products.select("brand", product_id="id"), on="product_id", maintain_order="left")
    supplier = pl.col("brand").mode().min()
    if "supplier" in members:
        supplier = pl.coalesce(pl.col("supplier").replace("", None).drop_nulls().first(), supplier)
    collections = branded.group_by(name=name, maintain_order=True).agg(supplier=supplier)
    updates = {} if "supplier" in members else {"supplier": "old.supplier"}
    report.count("collections", **merge(SupplierCollection, collections, ["name"], updates).counts)
    ids = read_frame(SupplierCollection.objects.all(), {"id": pl.Int64, "name": pl.String})
    members = members.join(ids.select(collection="name", collection_id="id"), on="collection", maintain_order="left")
    keys = ["collection_id", "product_id"]
    report.count("collection members", **merge(SupplierMember, members[keys].unique(maintain_order=True), keys).counts)


def store_addons(links: pl.DataFrame, skus: Skus, report: FileReport) -> None:
    links = skus.resolve(skus.resolve(links, "sku", "product_id", report), "addon_sku", "addon_id", report)
    links = report.refuse(links, pl.col("product_id") == pl.col("addon_id"), "a product is no add-on to itself.")
    keys = ["product_id", "addon_id"]
    links = _without_repeats(links, keys, "positive", report)
    report.count("add-on links", **merge(AddOnLink, links.select(*keys, "positive"), keys).counts)


def resolved_pairs(pairs: pl.DataFrame, categories: Categories, report: FileReport) -> pl.DataFrame:
    """Each pair once, with its a_id, b_id, rule, reason and attribute."""
    for column in ("category_a", "category_b"):
        pairs = _with_category(pairs.with_columns(tidy_path(pl.col(column))), column, categories, report)
    ends = "category_a_id", "category_b_id"
    pairs = pairs.with_columns(a_id=pl.min_horizontal(ends), b_id=pl.max_horizontal(ends))
    defaults = {"rule": "never", "reason": "", "attribute": ""}
    pairs = pairs.with_columns(pl.lit(value).alias(name) for name, value in defaults.items() if name not in pairs)
    return _without_repeats(pairs, ["a_id", "b_id"], "rule", report)


def store_pairs(pairs: pl.DataFrame, report: FileReport) -> None:
    keys = ["a_id", "b_id"]
    updates = {name: f"old.{name}" for name in ("reason", "attribute") if name not in pairs}
    pairs = resolved_pairs(pairs, Categories(), report)
    schema = dict.fromkeys(keys, pl.Int64) | dict.fromkeys(["rule", "origin", "state"], pl.String)
    pairs = pairs.join(
        read_frame(CategoryPair.objects.all(), schema), on=keys, how="left", suffix="_now", maintain_order="left"
    )
    pairs = report.refuse(pairs, pl.col("state") == CategoryPair.State.REMOVED.value, "a librarian removed this pair.")
    decided = pl.col("origin").eq_missing(CategoryPair.Origin.LIBRARIAN.value)
    why = pl.format("a librarian set this pair to “{}”.", "rule_now")
    pairs = report.refuse(pairs, decided & (pl.col("rule") != pl.col("rule_now")), why)
    fixed = {"origin": pl.lit(CategoryPair.Origin.IMPORT.value), "state": pl.lit(CategoryPair.State.ACTIVE.value)}
    new = pairs.remove(decided).select(*keys, "rule", "reason", "attribute", **fixed)
    merged = merge(CategoryPair, new, keys, updates)
    report.count("category pairs", **merged.counts)
    report.count("category pairs", unchanged=len(pairs.filter(decided)))


def _with_category(pairs: pl.DataFrame, column: str, categories: Categories, report: FileReport) -> pl.DataFrame:
    named = {path: [category.pk for category in categories.named(path)] for path in pairs[column].unique()}
    ids = pl.col(f"{column}_id")
    pairs = pairs.with_columns(pl.Series(f"{column}_id", [named[path] for path in pairs[column]], pl.List(pl.Int64)))
    pairs = report.refuse(pairs, ids.list.len() == 0, pl.format("there is no category {}.", quoted(column)))
    why = pl.format("several categories are called {}. Give the whole path.", quoted(column))
    return report.refuse(pairs, ids.list.len() > 1, why).with_columns(ids.list.first())


def _without_repeats(frame: pl.DataFrame, keys: list[str], value: str, report: FileReport) -> pl.DataFrame:
    frame = frame.unique([*keys, value], keep="first", maintain_order=True)
    frame = frame.with_columns(_first=pl.col(ROW).first().over(keys))
    return report.refuse(frame, pl.col(ROW) != pl.col("_first"), pl.format("row {} says the opposite.", "_first"))
