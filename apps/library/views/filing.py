"""The queues of products without a category or with a doubtful gender."""

from django.core.paginator import Page
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from apps.catalog import corrections
from apps.catalog.browsing import among, page_of_products
from apps.catalog.guessing import likeliest_nodes
from apps.catalog.models import Gender, Product
from apps.catalog.search import find_rows
from apps.catalog.shelf import Shelf
from apps.core.access import Request
from apps.core.errors import Refused
from apps.core.screens import back, done
from apps.library.forms import RefileForm, TickedForm
from apps.library.views.categories import tab_counts
from apps.library.views.parts import cleaned, for_librarians, outline_of, redrawn
from apps.recommend.engine import engine


def _found(request: Request, shelf: Shelf, queue: QuerySet[Product]) -> "Page[Product]":
    return page_of_products(request, shelf, among(shelf, find_rows(shelf, request.GET.get("q", "")), queue))


@for_librarians
def uncategorised(request: Request) -> HttpResponse:
    shop = engine()
    page = _found(request, shop.shelf, corrections.uncategorised())
    products = list(page)
    nodes = likeliest_nodes(shop.shelf, shop.shelf.rows([product.pk for product in products]))
    guesses = [None if node is None else outline_of(shop).line(node) for node in nodes]
    rows = list(zip(products, guesses, strict=True))
    return render(request, "library/uncategorised.html", {"page": page, "rows": rows, **tab_counts()})


@require_POST
@for_librarians
def refile(request: Request) -> HttpResponse:
    form = cleaned(RefileForm(request.POST))
    if "as_suggested" in request.POST:
        suggested = {product.pk: request.POST.get(f"suggested-{product.pk}", "") for product in form["product"]}
        places = {pk: int(category) for pk, category in suggested.items() if category.isdecimal()}
    else:
        places = {product.pk: form["category"].pk for product in form["product"] if form["category"]}
    if not places:
        raise Refused("Choose a category to file them under.")
    out_of = request.POST.get("out_of", "")
    done(request, corrections.refile(request.user, places, out_of=int(out_of) if out_of.isdecimal() else None))
    return redrawn(request)


@for_librarians
def genders(request: Request) -> HttpResponse:
    if request.method == "POST":
        products = cleaned(TickedForm(request.POST))["product"]
        if (gender := request.POST.get("gender")) not in Gender.values:
            raise Refused("Choose men, women or unisex.")
        done(request, corrections.settle_gender(request.user, [product.pk for product in products], Gender(gender)))
        return back(request)
    page = _found(request, engine().shelf, corrections.doubtful_genders())
    genders = [(gender, gender.label[0].lower() if gender != Gender.UNISEX else "x") for gender in Gender]
    return render(request, "library/genders.html", {"page": page, "genders": genders, **tab_counts()})
