"""The demo's own shop window. It gets its lists as any shop would: from the widget, with a publishable key."""

import json
import secrets
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Q
from django.db.models.functions import MD5
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from apps.activity.recording import NewEvent, record
from apps.api import keys
from apps.api.models import Key
from apps.catalog.models import SEPARATOR, Category, Product
from apps.core.models import Shop
from apps.core.screens import page_of
from apps.experiments.attribution import tally

MOST_LINES = 20

View = Callable[[HttpRequest], HttpResponse]


def demo_only(view: View) -> View:
    @wraps(view)
    def guarded(request: HttpRequest) -> HttpResponse:
        if not settings.DEMO:
            raise Http404
        return view(request)

    return guarded


@demo_only
def shelves(request: HttpRequest) -> HttpResponse:
    shuffled, path = Product.objects.order_by(MD5("sku")), request.GET.get("in", "")  # so that colourways part
    products = shuffled.filter(for_sale=True)
    if path:
        products = products.filter(Q(category__path=path) | Q(category__path__startswith=path + SEPARATOR))
    return _page(request, "shelves", page=page_of(request, products, 24), department=path)


@demo_only
def product(request: HttpRequest) -> HttpResponse:
    return _page(request, "product", product=get_object_or_404(Product, sku=request.GET.get("sku")))


@demo_only
def cart(request: HttpRequest) -> HttpResponse:
    skus = request.session.get("cart", [])
    if request.method == "POST":
        chosen = get_object_or_404(Product, sku=request.POST.get("add") or request.POST.get("remove")).sku
        others = [sku for sku in skus if sku != chosen]
        request.session["cart"] = [*others, chosen][-MOST_LINES:] if "add" in request.POST else others
        return redirect("storefront-cart")
    lines = sorted(Product.objects.filter(sku__in=skus), key=lambda line: skus.index(line.sku))
    return _page(request, "cart", lines=lines, skus=json.dumps(skus), total=sum(line.price or 0 for line in lines))


@demo_only
@require_POST
def order(request: HttpRequest) -> HttpResponse:
    number, visitor = secrets.token_hex(8), request.COOKIES.get("goeswith_visitor", "")
    bought = Product.objects.filter(sku__in=request.session.pop("cart", []))
    lines = [
        NewEvent(line.pk, True, shopper="" if visitor else number, visitor=visitor, order=number) for line in bought
    ]
    if lines:
        record(lines, shopper_key=Shop.get().shopper_key)
        tally()  # at once, so that whoever tries the demo sees their order
        messages.success(request, "Thank you. Nothing was charged, and nothing will be sent.")
    return redirect("storefront-cart")


def _page(request: HttpRequest, name: str, **context: Any) -> HttpResponse:
    departments = Category.objects.filter(parent=None).order_by("-name")
    return render(request, f"storefront/{name}.html", {"departments": departments, "key": _key(), **context})


def _key() -> str:
    """Keys are stored hashed, so the one in these pages is made again from the demo's secret."""
    secret = f"gw_pk_{keys.digest('storefront ' + settings.SECRET_KEY)[:40]}"
    if not Key.objects.filter(digest=keys.digest(secret)).exists():
        keys.add(name="The demo's storefront", publishable=True, secret=secret)
    return secret
