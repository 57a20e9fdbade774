from typing import Any

import numpy as np
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from apps.catalog.models import Product
from apps.catalog.search import matching_rows
from apps.catalog.shelf import Shelf
from apps.core.access import Request, for_roles
from apps.core.models import Role
from apps.core.screens import back, done, page_of
from apps.jobs.models import Job
from apps.recommend.engine import engine
from apps.releases import choices, fetching, reports
from apps.releases.comparison import Comparison, compare, counterpart
from apps.releases.models import Release
from apps.validation.models import Study
from ml.arrays import Rows

merchandisers = for_roles(Role.MERCHANDISER)


@merchandisers
def releases(request: Request) -> HttpResponse:
    """Pruning keeps this list to a dozen or so."""
    found, serving = list(Release.objects.order_by("-id")), engine().release
    live = next((one for one in found if one.state == Release.State.LIVE), None)
    refreshes = Job.objects.filter(kind="refresh").order_by("id")
    job = refreshes.filter(state__in=Job.OPEN).first() or refreshes.last()
    behind = live and (not serving or serving.id != live.pk)
    context = {
        "rows": [(one, reports.leader(one)[0]) for one in found],
        "job": job if job and (job.is_open or job.state == Job.State.FAILED) else None,
        "damaged": live if live and behind and not fetching.is_coming(live) else None,
        "serving": serving,
    }
    return render(request, "releases/releases.html", context)


@merchandisers
def release(request: Request, release_id: int) -> HttpResponse:
    one, other, context = _opened(release_id)
    context |= {
        "leader": reports.leader(one),
        "tasks": list(reports.headlines(one, other)),
        "data": sorted(one.report["data"].items(), key=lambda counted: -counted[1]),
        "left_out": reports.left_out(one),
    }
    return render(request, "releases/release.html", context)


@merchandisers
def sources(request: Request, release_id: int) -> HttpResponse:
    one, other, context = _opened(release_id)
    context |= {
        "tasks": list(reports.every_source(one, other)),
        "curves": list(reports.loss_curves(one)),
        "sources": sorted(one.report["sources"].items()),
    }
    return render(request, "releases/sources.html", context)


@merchandisers
def changes(request: Request, release_id: int) -> HttpResponse:
    one, other, context = _opened(release_id)
    if other:
        comparison, shelf = compare(other, one), engine().shelf
        anchors = comparison.among(shelf.catalog.for_sale)
        words = request.GET.get("q", "").strip()
        shown = comparison.among(matching_rows(shelf, words)) if words else anchors[comparison.swapped[anchors] > 0]
        page = page_of(request, shown, 12)
        context |= {"page": page, "totals": comparison.totals(anchors)}
        context |= {"rows": _pictured(comparison, np.asarray(page.object_list), shelf)}
    return render(request, "releases/changes.html", context)


@require_POST
@merchandisers
def publish(request: Request, release_id: int) -> HttpResponse:
    done(request, choices.make_live(get_object_or_404(Release, pk=release_id), engine().shelf, request.user))
    return back(request)


@require_POST
@merchandisers
def waiting(request: Request) -> HttpResponse:
    done(request, choices.set_waiting("wait" in request.POST, request.user))
    return back(request)


def _opened(release_id: int) -> tuple[Release, Release | None, dict[str, Any]]:
    one = get_object_or_404(Release, pk=release_id)
    other = counterpart(one)
    study = Study.objects.filter(gates=True, ended=None, methods__release=one).first()
    return one, other, {"release": one, "other": other, "study": study}


def _pictured(comparison: Comparison, anchors: Rows, shelf: Shelf) -> list[dict[str, Any]]:
    rows = np.unique(np.concatenate([anchors, comparison.before[anchors], comparison.after[anchors]], axis=None))
    rows = rows[rows >= 0]
    stored = Product.objects.select_related("category").defer("description").in_bulk(shelf.ids[rows].tolist())
    products = {row: stored[shelf.ids[row]] for row in rows.tolist()}

    def marked(own: Rows, others: Rows) -> list[tuple[Product, bool]]:
        return [(products[row], row not in others) for row in own.tolist() if row >= 0]

    return [
        {
            "anchor": products[anchor],
            "orders": int(comparison.sales[anchor]),
            "swapped": int(comparison.swapped[anchor]),
            "before": marked(comparison.before[anchor], comparison.after[anchor]),
            "after": marked(comparison.after[anchor], comparison.before[anchor]),
        }
        for anchor in anchors.tolist()
    ]
