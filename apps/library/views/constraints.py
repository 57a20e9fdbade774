"""What collections must keep to in each root category, and the colour families that "same colour" goes by."""

from functools import partial

import polars as pl
from django.forms import model_to_dict
from django.http import HttpResponse
from django.shortcuts import render

from apps.catalog.arranging import as_it_is
from apps.catalog.corrections import colors_in_use, name_color, unknown_colors
from apps.catalog.models import ColorName
from apps.catalog.search import find_categories, words_in
from apps.core.access import Request
from apps.core.dialogs import form_dialog, posted
from apps.core.edits import version
from apps.core.errors import Refused
from apps.core.screens import page_of
from apps.library.forms import ColorForm, ConstraintsForm
from apps.library.views.parts import for_librarians, outline_of
from apps.recommend.engine import engine
from apps.rules.constraints import set_constraints
from apps.rules.models import CollectionConstraints
from ml.rules import Constraints

SAME = {"same_color": "same colour", "same_root": "same root", "same_brand": "same brand"}


@for_librarians
def constraints(request: Request) -> HttpResponse:
    page = page_of(request, find_categories(request.GET.get("q", "")).filter(parent=None))
    roots, shop = list(page), engine()
    outline, stored = outline_of(shop), CollectionConstraints.objects.in_bulk([root.pk for root in roots])
    nodes = [outline.nodes[root.pk] for root in roots if root.pk in outline.nodes]
    rows = [
        (outline.line(node), shop.rules.constraints.get(node, Constraints()), stored.get(outline.ids[node]))
        for node in nodes
    ]
    return render(request, "library/constraints.html", {"page": page, "rows": rows})


@for_librarians
def edit_constraints(request: Request, root_id: int) -> HttpResponse:
    root, row = as_it_is(root_id), CollectionConstraints.objects.filter(root=root_id).first()
    values = model_to_dict(row or CollectionConstraints(), ConstraintsForm.base_fields)
    kept = [words for name, words in SAME.items() if values[name]]
    return form_dialog(
        request,
        ConstraintsForm(posted(request), initial=values),
        partial(set_constraints, request.user, root_id),
        title=f"Collections in {root.name}",
        button="Save",
        note="A member that no longer fits drops out of an approved collection, which is then flagged.",
        seen=version(row),
        now=", ".join([f"{values['size']} products", *kept]),
    )


@for_librarians
def colors(request: Request) -> HttpResponse:
    shelf = engine().shelf
    show = request.GET.get("show")
    used = unknown_colors(shelf) if show == "unknown" else colors_in_use(shelf)
    for word in words_in(request.GET.get("q", "").lower()):
        used = used.filter(pl.col("name").str.contains(word, literal=True) | pl.col("families").list.contains(word))
    if show == "decided":
        used = used.filter("decided")
    page = page_of(request, range(len(used)))
    return render(request, "library/colors.html", {"page": page, "colors": used[list(page)].to_dicts()})


@for_librarians
def edit_color(request: Request) -> HttpResponse:
    name, shelf = request.GET.get("name", ""), engine().shelf
    if name not in colors_in_use(shelf)["name"] or len(name) > 255:
        raise Refused("No product has that colour, or its name is longer than 255 characters.")
    families = shelf.color_families(name)
    return form_dialog(
        request,
        ColorForm(posted(request), initial={"families": families}),
        partial(name_color, request.user, name),
        title=f"The colour “{name}”",
        button="Save",
        note="Tick several for a mixed colour. Two products share a colour when they have a family in common.",
        seen=version(ColorName.objects.filter(name=name).first()),
        now=" and ".join(families) or "in no family",
    )
