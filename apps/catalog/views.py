import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from apps.catalog.browsing import counted, level, page_of_products, products_at
from apps.catalog.models import Category
from apps.catalog.search import branch, find_categories, find_rows
from apps.core.access import Request, for_roles
from apps.core.models import Role
from apps.recommend.engine import engine


@for_roles(Role.MERCHANDISER, Role.LIBRARIAN)
def products(request: Request) -> HttpResponse:
    shelf = engine().shelf
    found = find_rows(shelf, request.GET.get("q", ""))
    if (sale := request.GET.get("sale")) in ("yes", "no"):
        found = found[shelf.catalog.for_sale[found] == (sale == "yes")]
    named = request.GET.get("category", "")
    category = get_object_or_404(Category, pk=named) if named.isdecimal() else None
    counts = counted(shelf, found)
    if named:
        nodes = shelf.nodes(list(branch(category).values_list("id", flat=True))) if category else -1
        found = found[np.isin(shelf.catalog.category[found], nodes)]
    page = page_of_products(request, shelf, found, 60)
    context = {"page": page, "category": category, **level(category, counts)._asdict()}
    return render(request, "catalog/products.html", context)


@for_roles(*Role)
def product_options(request: Request) -> HttpResponse:
    shelf = engine().shelf
    products = products_at(shelf, find_rows(shelf, request.GET.get("q", ""))[:8])
    return render(request, "catalog/product_options.html", {"products": products})


@for_roles(*Role)
def category_options(request: Request) -> HttpResponse:
    categories = find_categories(request.GET.get("q", ""))[:20]
    return render(request, "catalog/category_options.html", {"categories": categories})
