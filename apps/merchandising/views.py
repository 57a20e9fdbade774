from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from django import forms
from django.db.models import Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_POST

from apps.catalog.search import brands, matching_rows, words_in
from apps.core.access import Request, for_roles
from apps.core.bulk import read_frame
from apps.core.dialogs import form_dialog, posted
from apps.core.edits import version
from apps.core.errors import Conflict, Refused
from apps.core.models import Edit, Role
from apps.core.screens import back, done, page_of
from apps.merchandising import decisions, hides, pins
from apps.merchandising.curation import selection_of
from apps.merchandising.forms import BoostForm, DatesForm, PairForm, valid
from apps.merchandising.models import Boost, Hide, Pin
from apps.recommend.engine import engine

PAIR_ACTIONS: dict[str, tuple[Callable[..., Edit], tuple[str, ...]]] = {
    "pin": (pins.pin, ("anchor", "product")),
    "unpin": (pins.unpin, ("anchor", "product")),
    "exchange": (pins.exchange, ("anchor", "product", "other")),
    "hide": (hides.hide, ("product",)),
    "unhide": (hides.unhide, ("product",)),
}


@require_POST
@for_roles(Role.MERCHANDISER)
def curate(request: Request, action: str) -> HttpResponse:
    if action not in PAIR_ACTIONS:
        raise Http404
    act, needed = PAIR_ACTIONS[action]
    form = PairForm(request.POST)
    for name in needed:
        form.fields[name].required = True
    given = valid(form)
    done(request, act(request.user, **{name: given[name] for name in {"anchor", *needed}}))
    return back(request)


@for_roles(Role.MERCHANDISER)
def pin_list(request: Request) -> HttpResponse:
    return _pair_list(request, Pin.objects.all(), "pin")


@for_roles(Role.MERCHANDISER)
def hide_list(request: Request) -> HttpResponse:
    return _pair_list(request, Hide.objects.filter(overruled=False), "hide")


def _pair_list(request: Request, rows: QuerySet[Any], kind: str) -> HttpResponse:
    newest = rows.order_by("-id")
    ids: Any = newest.values_list("id", flat=True)
    if words := request.GET.get("q"):
        shelf = engine().shelf
        found = pl.Series(shelf.ids[matching_rows(shelf, words)]).implode()
        pairs = read_frame(newest, dict.fromkeys(["id", "anchor_id", "product_id"], pl.Int64))
        ids = pairs.filter(pl.any_horizontal(pl.exclude("id").is_in(found)))["id"]
    page = page_of(request, ids)
    page.object_list = newest.filter(id__in=list(page.object_list)).prefetch_related("anchor", "product")
    return render(request, "merchandising/pairs.html", {"page": page, "kind": kind})


@for_roles(Role.MERCHANDISER)
def dates(request: Request, model: type[Pin | Hide], row_id: int) -> HttpResponse:
    row = model.objects.filter(pk=row_id).first()
    if row is None:
        raise Refused(f"That {model._meta.verbose_name} has been removed.")
    shown = {"title": "When it holds", "note": f"{row}. Leave a day blank for no limit."}
    return _deciding(request, DatesForm, row, "Changed the dates", fields="merchandising/dates.html", **shown)


@for_roles(Role.MERCHANDISER)
def boosts(request: Request) -> HttpResponse:
    rows = Boost.objects.select_related("category").order_by("-id")
    for word in words_in(request.GET.get("q", "")):
        rows = rows.filter(Q(tag__icontains=word) | Q(brand__icontains=word) | Q(category__path__icontains=word))
    page = page_of(request, rows, 20)
    now = engine()
    on_sale = now.shelf.catalog.for_sale
    counted = [
        (boost, np.count_nonzero(selection_of(boost, now.shelf, now.rules).products & on_sale), version(boost))
        for boost in page
    ]
    return render(request, "merchandising/boosts.html", {"page": page, "boosts": counted})


@for_roles(Role.MERCHANDISER)
def boost_form(request: Request, boost_id: int = 0) -> HttpResponse:
    boost = Boost.objects.filter(pk=boost_id).first() or Boost(effect=Boost.Effect.BOOST)
    shown = {"title": "Boost, bury or hide", "brands": brands(engine().shelf)}
    return _deciding(request, BoostForm, boost, "Saved", fields="merchandising/boost.html", **shown)


@require_POST
@for_roles(Role.MERCHANDISER)
def remove_boost(request: Request, boost_id: int) -> HttpResponse:
    boost, seen = Boost.objects.filter(pk=boost_id).first() or Boost(pk=boost_id), request.POST.get("seen", "")
    done(request, decisions.withdraw(request.user, boost, seen=seen, summary=f"Removed: {boost}"))
    return back(request)


def _deciding(request: Request, kind: type[forms.Form], row: Any, verb: str, **shown: Any) -> HttpResponse:
    def save(seen: str, **values: Any) -> Edit:
        for name, value in values.items():
            setattr(row, name, value)
        try:
            return decisions.decide(request.user, row, seen=seen, summary=f"{verb}: {row}")
        except Conflict as conflict:
            raise Conflict(f"{decisions.last_to_change(row)} changed this while you had it open.") from conflict

    form = kind(posted(request), initial={name: getattr(row, name) for name in kind.base_fields})
    seen, now = (version(row), f"set to: {row}" + f" ({row.period})" * bool(row.period)) if row.pk else ("", "removed")
    return form_dialog(request, form, save, button="Save", seen=seen, now=now, **shown)
