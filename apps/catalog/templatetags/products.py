"""Products on screen, and the pickers outside a Django form."""

from decimal import Decimal
from typing import Any

from django import template
from django.conf import settings
from django.db.models import Model
from django.template import Context

from apps.catalog.models import Product
from apps.catalog.pickers import CategoryPicker, Picker, ProductPicker
from ml.colors import families_named

register = template.Library()


@register.inclusion_tag("components/picture.html")
def picture(product: Product, loading: str = "lazy") -> dict[str, Any]:
    remote = product.image if product.image.lower().startswith(("http://", "https://")) else ""
    return {
        "product": product,
        "source": settings.MEDIA_URL + product.picture if product.picture else remote,
        "family": next(iter(families_named(product.color)), ""),
        "loading": loading,
    }


@register.inclusion_tag("components/product_card.html", takes_context=True)
def product_card(context: Context, product: Product, note: str = "") -> dict[str, Any]:
    return {"product": product, "note": note, "shop": context["shop"]}


@register.inclusion_tag("components/product_line.html")
def product_line(product: Product, note: str = "") -> dict[str, Any]:
    return {"product": product, "note": note}


@register.simple_tag(takes_context=True)
def price(context: Context, amount: Decimal | float | None) -> str:
    """Shows two decimals, and a third only if it is not zero."""
    return "" if amount is None else f"{context['shop'].currency}{amount:,.3f}".removesuffix("0")


@register.simple_tag
def product_picker(name: str, label: str, chosen: Model | None = None, **options: Any) -> str:
    return _picker(ProductPicker, name, label, chosen, **options)


@register.simple_tag
def category_picker(name: str, label: str, chosen: Model | None = None, **options: Any) -> str:
    return _picker(CategoryPicker, name, label, chosen, **options)


def _picker(
    kind: type[Picker], name: str, label: str, chosen: Model | None, submits: bool = False, key: str = "", **attrs: Any
) -> str:
    attrs = {"id": f"pick-{name}", "aria-label": label, "placeholder": label, "data-key": key or False} | attrs
    return kind(attrs, submits=submits).render(name, chosen.pk if chosen else None)
