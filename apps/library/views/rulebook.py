"""The rulebook as a list, as a matrix and as a file."""

from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from apps.catalog.models import Category
from apps.catalog.search import branch, line_of, words_in
from apps.core.access import Request
from apps.core.dialogs import form_dialog, posted
from apps.core.errors import Refused
from apps.core.screens import done, page_of
from apps.core.spreadsheets import csv_download
from apps.library import pair_files
from apps.library.forms import PairFileForm
from apps.library.views.parts import for_librarians, outline_of, redrawn
from apps.recommend.engine import engine
from apps.rules import matrix as grids
from apps.rules import pairs
from apps.rules.models import CategoryPair
from apps.rules.outline import TOP
from apps.rules.pairs import Origin, Rule, State

TABS = {
    "active": Q(state=State.ACTIVE),
    "starter": Q(state=State.ACTIVE, origin=Origin.STARTER),
    "suggested": Q(state=State.SUGGESTED),
    "removed": Q(state=State.REMOVED),
}


def _tab_counts() -> dict[str, int]:
    return CategoryPair.objects.aggregate(**{tab: Count("pk", filter=holds) for tab, holds in TABS.items()})


def _found(request: Request) -> tuple[str, Category | None, QuerySet[CategoryPair]]:
    tab = tab if (tab := request.GET.get("tab", "")) in TABS else "active"
    found = pairs.find_pairs(request.GET.get("q", "")).filter(TABS[tab])
    if (rule := request.GET.get("rule")) in Rule.values:
        found = found.filter(rule=rule)
    named = request.GET.get("category", "")
    if category := Category.objects.filter(pk=named).first() if named.isdecimal() else None:
        found &= pairs.naming([each.pk for each in (*line_of(category), *branch(category))])
    return tab, category, found


@for_librarians
def rules(request: Request) -> HttpResponse:
    tab, category, found = _found(request)
    page = page_of(request, found)
    rows = [(pair, pairs.stamp(pair)) for pair in page]
    context = {"page": page, "rows": rows, "tab": tab, "counts": _tab_counts(), "category": category}
    return render(request, "library/rules.html", context)


@require_POST
@for_librarians
def decide(request: Request) -> HttpResponse:
    """A row's own button sends its stamp as `keep` or `drop`; the toolbar's sends none, and means those ticked."""
    keep = "keep" in request.POST
    own = request.POST.get("keep" if keep else "drop")
    if not (stamps := [own] if own else request.POST.getlist("pair")):
        raise Refused("Tick a pair first.")
    done(request, pairs.decide(request.user, stamps, keep=keep))
    return redrawn(request)


@for_librarians
def matrix(request: Request) -> HttpResponse:
    outline = outline_of(engine())

    def axis(name: str) -> grids.Axis:
        named = request.GET.get(name, "")
        node = outline.nodes.get(int(named), TOP) if named.isdecimal() else TOP
        return grids.axis(outline, node, words_in(request.GET.get(f"{name}_q", "")))

    rows, columns = axis("rows"), axis("columns")
    grid, inherited = grids.grid(outline, rows, columns)
    context = {"rows": rows, "columns": columns, "grid": grid, "inherited": inherited}
    return render(request, "library/matrix.html", context | {"tab": "matrix", "counts": _tab_counts()})


@for_librarians
def download(request: Request) -> HttpResponse:
    return csv_download(pair_files.as_frame(_found(request)[2]), "category_pairs.csv")


@for_librarians
def upload(request: Request) -> HttpResponse:
    return form_dialog(
        request,
        PairFileForm(posted(request), request.FILES or None),
        lambda file: pair_files.take(request.user, file),
        title="Import pairs",
        button="Import",
        note="The columns are category_a and category_b, and if you like rule, reason and attribute. "
        "Pairs that the file does not name stay as they are.",
    )
