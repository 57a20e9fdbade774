"""The category tree, and one category with its products."""

from functools import partial
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from apps.catalog import arranging
from apps.catalog.browsing import page_of_products
from apps.catalog.corrections import doubtful_genders, uncategorised
from apps.catalog.search import find_categories, find_rows, line_of
from apps.core.access import Request
from apps.core.dialogs import form_dialog, posted
from apps.core.edits import version
from apps.core.screens import page_of
from apps.library import forms
from apps.library.views.parts import for_librarians, outline_of
from apps.recommend.engine import engine
from apps.rules import merging
from apps.rules.models import CategoryPair
from apps.rules.outline import TOP
from apps.rules.pairs import naming

LINES = 150
KEPT = "The shop’s files may go on using the old name: their products still land here."


def tab_counts() -> dict[str, int]:
    return {"uncategorised": uncategorised().count(), "doubtful": doubtful_genders().count()}


@for_librarians
def tree(request: Request) -> HttpResponse:
    outline, words = outline_of(engine()), request.GET.get("q", "").strip()
    if words:
        found = (outline.nodes.get(pk) for pk in find_categories(words).values_list("pk", flat=True))
        entries = [(node, 0) for node in found if node is not None]
    else:
        entries = outline.below(TOP, LINES)
    page = page_of(request, entries, LINES)
    lines = [outline.line(*entry) for entry in page]
    return render(request, "library/tree.html", {"page": page, "lines": lines, **tab_counts()})


@for_librarians
def category(request: Request, category_id: int) -> HttpResponse:
    category, outline = arranging.as_it_is(category_id), outline_of(engine())
    node = outline.nodes[category.pk]
    found = find_rows(outline.shelf, request.GET.get("q", ""))
    found = found[outline.shelf.catalog.category[found] == node]
    pairs = naming([upper.pk for upper in line_of(category)]).filter(state=CategoryPair.State.ACTIVE)
    below = outline.below(node, LINES)
    context = {
        "category": category,
        "above": line_of(category)[:-1],
        "counts": outline.line(node),
        "lines": [outline.line(*entry) for entry in below[:LINES]],
        "more_lines": len(below[LINES:]),
        "has_products": category.products.exists(),
        "page": page_of_products(request, outline.shelf, found, 48),
        "aliases": category.aliases.exclude(path=category.path).order_by("path")[:10],
        "rule_count": pairs.count(),
    }
    return render(request, "library/category.html", context)


@for_librarians
def add(request: Request) -> HttpResponse:
    form = forms.NewCategoryForm(posted(request), initial={"parent": request.GET.get("parent")})
    return form_dialog(request, form, partial(arranging.add_category, request.user), title="New category", button="Add")


@for_librarians
def rename(request: Request, category_id: int) -> HttpResponse:
    category = arranging.as_it_is(category_id)
    form = forms.RenameForm(posted(request), initial={"name": category.name})
    save = partial(arranging.rename, request.user, category_id)
    now: dict[str, Any] = {"seen": version(category), "now": category.path}
    return form_dialog(request, form, save, title=f"Rename {category.name}", button="Rename", note=KEPT, **now)


@for_librarians
def move(request: Request, category_id: int) -> HttpResponse:
    category = arranging.as_it_is(category_id)
    form, save = forms.MoveForm(posted(request)), partial(arranging.move, request.user, category_id)
    note = f"Its own rules move with it, and it comes under those of its new place. {KEPT}"
    now: dict[str, Any] = {"seen": version(category), "now": category.path}
    return form_dialog(request, form, save, title=f"Move {category.name}", button="Move", note=note, **now)


@for_librarians
def merge(request: Request, category_id: int) -> HttpResponse:
    category, form = arranging.as_it_is(category_id), forms.MergeForm(posted(request))
    return form_dialog(
        request,
        form,
        partial(merging.merge, request.user, category_id),
        then=lambda edit: reverse("category", args=[form.cleaned_data["into"].pk]),
        undo_to=reverse("category", args=[category_id]),
        title=f"Merge {category.name}",
        button="Merge",
        note="Its products, subcategories, rules and boosts go to the other, and so does what the shop files under it.",
        seen=version(category),
        now=category.path,
    )
