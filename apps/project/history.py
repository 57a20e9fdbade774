"""The History screen: who changed what and when, and the way back."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from django.apps import apps
from django.contrib.postgres.fields import ArrayField
from django.db.models import Field, JSONField, Model, QuerySet
from django.db.models.expressions import RawSQL
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from apps.catalog.models import Product
from apps.core.access import Request, for_roles
from apps.core.edits import sized
from apps.core.models import Edit, Role, User
from apps.core.screens import page_of
from apps.merchandising.models import Collection

ROWS_SHOWN = 30
# People's and keys' rows hold secrets, and a study's would unblind it.
OPEN_APPS = ("catalog.", "rules.", "merchandising.")
Names = dict[tuple[type[Model], Any], Model]
for_keepers = for_roles(Role.LIBRARIAN, Role.MERCHANDISER)


class Difference(NamedTuple):
    thing: str
    column: str
    before: str
    after: str


def _visible(user: User) -> QuerySet[Edit]:
    edits = Edit.objects.select_related("author").order_by("-id")
    return edits if user.role == Role.ADMIN else edits.exclude(role=Role.ADMIN)


@for_keepers
def history(request: Request) -> HttpResponse:
    words = request.GET.get("q", "").replace("\0", " ").split()[:8]
    edits = _visible(request.user).defer("rows")
    for word in words:
        edits = edits.filter(summary__icontains=word)
    if (author := request.GET.get("author", "")).isdecimal():
        edits = edits.filter(author=int(author))
    page = page_of(request, edits)
    undone = set(Edit.objects.filter(reverts__in=[edit.pk for edit in page]).values_list("reverts", flat=True))
    rows = [(edit, edit.pk in undone, request.user.acts_as(edit.role)) for edit in page]
    authors = User.objects.filter(pk__in=_visible(request.user).values("author")).order_by("username")
    return render(request, "history/list.html", {"page": page, "rows": rows, "authors": authors, "author": author})


@for_keepers
def step(request: Request, edit_id: int) -> HttpResponse:
    first = RawSQL("jsonb_path_query_array(rows, %s::jsonpath)", [f"$[0 to {ROWS_SHOWN - 1}]"], JSONField())
    edit = get_object_or_404(sized(_visible(request.user)).annotate(first=first), pk=edit_id)
    rows = [row for row in edit.first if row[0].startswith(OPEN_APPS)]
    names = _names(rows)
    things = [differences for row in rows if (differences := list(_differences(names, *row)))]
    more = edit.size - len(edit.first) if rows else 0
    return render(request, "history/step.html", {"edit": edit, "things": things, "more": more})


def _names(rows: list[Any]) -> Names:
    """Of the rows that were changed, and of all that their columns point to."""
    wanted: dict[type[Model], set[Any]] = defaultdict(set)
    for label, pk, before, after in rows:
        model = apps.get_model(label)
        wanted[model].add(pk)
        for name, value in [*(before or {}).items(), *(after or {}).items()]:
            if target := _target(model._meta.get_field(name)):
                wanted[target].update(value if isinstance(value, list) else [value])
    stored = {model: model._default_manager.select_related().in_bulk(pks - {None}) for model, pks in wanted.items()}
    return {(model, pk): row for model, found in stored.items() for pk, row in found.items()}


def _target(field: Any) -> type[Model] | None:
    return Product if field.model is Collection and isinstance(field, ArrayField) else field.related_model


def _differences(
    names: Names, label: str, pk: Any, before: dict[str, Any] | None, after: dict[str, Any] | None
) -> Iterator[Difference]:
    model: type[Model] = apps.get_model(label)
    thing = f"{model._meta.verbose_name}".capitalize()
    if before and after and (row := names.get((model, pk))):
        thing = str(row)
    for field in model._meta.fields:
        old, new = (_in_words(names, field, (columns or {}).get(field.name)) for columns in (before, after))
        if old != new and field.name != "id":
            yield Difference(thing, str(field.verbose_name).capitalize(), old, new)


def _in_words(names: Names, field: Field[Any, Any], value: Any) -> str:
    if value is None:
        return ""
    if target := _target(field):
        pks = value if isinstance(value, list) else [value]
        return "; ".join(str(names.get((target, pk), "one that is gone")) for pk in pks)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)
