"""A librarian's word on products' categories and genders and on the shop's colours. No import undoes it."""

from collections.abc import Iterable, Mapping

import polars as pl
from django.db.models import QuerySet

from apps.catalog.arranging import as_it_is
from apps.catalog.models import ColorName, Gender, Product
from apps.catalog.shelf import Shelf, until_changed
from apps.core.edits import editing, expect
from apps.core.errors import Conflict
from apps.core.models import Edit, Topic, User


def uncategorised() -> QuerySet[Product]:
    return Product.objects.filter(category=None, delisted=False)


def doubtful_genders() -> QuerySet[Product]:
    return Product.objects.filter(gender_locked=False, delisted=False, gender_doubt__gt="")


@until_changed("color", "color_names")
def colors_in_use(shelf: Shelf) -> pl.DataFrame:
    """Each of the shop's colours with its products, its families and whether a librarian decided them."""
    names = shelf.products.select(name=pl.col("color").str.split(";")).explode("name")
    counts = names.group_by(pl.col("name").str.strip_chars().str.to_lowercase()).agg(products=pl.len())
    counts = counts.filter(pl.col("name") != "").sort("products", "name", descending=[True, False])
    families = pl.Series([shelf.color_families(name) for name in counts["name"]], dtype=pl.List(pl.String))
    return counts.with_columns(families=families, decided=pl.col("name").is_in(list(shelf.color_names)))


def unknown_colors(shelf: Shelf) -> pl.DataFrame:
    return colors_in_use(shelf).filter(pl.col("families").list.len() == 0, ~pl.col("decided"))


def refile(author: User, places: Mapping[int, int], *, out_of: int | None) -> Edit:
    """`places` gives products their categories, by id. `out_of` is where the librarian saw them."""
    with editing(author, "", Topic.CATALOG) as editor:
        categories = {category_id: as_it_is(category_id) for category_id in set(places.values())}
        products = list(Product.objects.filter(pk__in=places).only("title", "category"))
        for product in products:
            if product.category_id not in (out_of, places[product.pk]):
                raise Conflict(f"Someone else has just filed {product} under {product.category or 'no category'}.")
            product.category, product.category_locked = categories[places[product.pk]], True
        editor.save(*products, fields=["category", "category_locked"])
        where = next(iter(categories.values())) if len(categories) == 1 else f"{len(categories)} categories"
        editor.edit.summary = f"Filed {_named(products)} under {where}"
    return editor.edit


def settle_gender(author: User, product_ids: Iterable[int], gender: Gender) -> Edit:
    with editing(author, "", Topic.CATALOG) as editor:
        products = list(Product.objects.filter(pk__in=product_ids))
        for product in products:
            if product.gender_locked and product.gender != gender:
                raise Conflict(f"Someone else has just marked {product} as {product.get_gender_display()}.")
            product.gender, product.gender_locked = gender, True
        editor.save(*products, fields=["gender", "gender_locked"])
        editor.edit.summary = f"Marked {_named(products)} as {gender.label}"
    return editor.edit


def name_color(author: User, name: str, *, families: list[str], seen: str) -> Edit:
    summary = f"Put the colour “{name}” in {' and '.join(families) or 'no family'}"
    with editing(author, summary, Topic.CATALOG) as editor:
        expect(row := ColorName.objects.filter(name=name).first(), seen)
        editor.save(ColorName(pk=row.pk if row else None, name=name, families=families))
    return editor.edit


def _named(products: list[Product]) -> str:
    return str(products[0]) if len(products) == 1 else f"{len(products):,} products"
