"""Suppliers' collections: browsing, editing, and which of them break the rules."""

from collections import Counter
from functools import partial
from typing import Any

import numpy as np
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from apps.catalog import suppliers
from apps.catalog.browsing import products_by_id
from apps.catalog.models import Product, SupplierCollection, SupplierMember
from apps.catalog.search import words_in
from apps.core.access import Request
from apps.core.dialogs import form_dialog, posted
from apps.core.screens import back, done, page_of
from apps.library.forms import MemberForm, SupplierCollectionForm
from apps.library.views.parts import cleaned, for_librarians
from apps.recommend.engine import engine
from apps.recommend.why_not import BLOCK_WORDS
from apps.rules.clashes import clashes
from ml.rules import Block

PICTURED = 6
CLASHES_SHOWN = 20


@for_librarians
def collections(request: Request) -> HttpResponse:
    shop, found = engine(), SupplierCollection.objects.order_by("name")
    for word in words_in(request.GET.get("q", "")):
        found = found.filter(Q(name__icontains=word) | Q(supplier__icontains=word))
    ids: Any = found.values_list("pk", flat=True)
    if request.GET.get("breaking"):
        breaking = set(clashes(shop.shelf, shop.rules, found.order_by())["collection"].unique().to_list())
        ids = [pk for pk in ids if pk in breaking]
    page = page_of(request, ids, 30)
    page.object_list = found.filter(pk__in=list(page.object_list))
    members: dict[int, list[int]] = {collection.pk: [] for collection in page}
    stored = SupplierMember.objects.filter(collection__in=members).order_by("id")
    for collection_id, product_id in stored.values_list("collection", "product"):
        members[collection_id].append(product_id)
    products = products_by_id([pk for ids in members.values() for pk in ids[:PICTURED]])
    broken = Counter(clashes(shop.shelf, shop.rules, list(members))["collection"] if members else ())
    rows = [
        (one, len(members[one.pk]), [products[pk] for pk in members[one.pk][:PICTURED]], broken[one.pk]) for one in page
    ]
    return render(request, "library/suppliers.html", {"page": page, "rows": rows})


@for_librarians
def collection(request: Request, collection_id: int) -> HttpResponse:
    collection = get_object_or_404(SupplierCollection, pk=collection_id)
    if request.method == "POST":
        change = suppliers.remove_member if "remove" in request.POST else suppliers.add_member
        done(request, change(request.user, collection, cleaned(MemberForm(request.POST))["product"]))
        return back(request)
    shop = engine()
    found = clashes(shop.shelf, shop.rules, [collection.pk]).sort("a", "b")
    shown = found.head(CLASHES_SHOWN).select("a", "b").rows()
    ids = {row: int(shop.shelf.ids[row]) for pair in shown for row in pair}
    products = Product.objects.select_related("category").in_bulk(ids.values())
    context = {
        "collection": collection,
        "page": page_of(request, collection.members.select_related("product__category").order_by("id"), 60),
        "clash_count": len(found),
        "clashes": [
            (products[ids[a]], products[ids[b]], BLOCK_WORDS[Block(shop.rules.clash(a, np.array([b]))[0])])
            for a, b in shown
        ],
    }
    return render(request, "library/supplier.html", context)


@for_librarians
def add(request: Request) -> HttpResponse:
    return form_dialog(
        request,
        SupplierCollectionForm(posted(request)),
        partial(suppliers.add_collection, request.user),
        then=lambda edit: reverse("supplier-collection", args=[edit.rows[0][1]]),
        undo_to=reverse("supplier-collections"),
        title="New supplier collection",
        button="Add",
    )


@require_POST
@for_librarians
def delete(request: Request, collection_id: int) -> HttpResponse:
    done(request, suppliers.delete_collection(request.user, get_object_or_404(SupplierCollection, pk=collection_id)))
    return redirect("supplier-collections")
