"""The merchandiser's screens: studies, their set-up and their results."""

import math
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.db.models import Count, Q, QuerySet
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from apps.catalog.models import Category
from apps.core.access import Request, for_roles
from apps.core.edits import WHILE_WAITING
from apps.core.errors import Refused
from apps.core.models import Role
from apps.core.screens import page_of
from apps.core.spreadsheets import csv_download
from apps.jobs.queue import enqueue
from apps.recommend.engine import engine
from apps.validation import ending, exports, statistics, studies
from apps.validation.forms import StudyForm
from apps.validation.models import Label, Study
from apps.validation.results import Results
from apps.validation.views.tables import results_context
from apps.validation.waiting import share_done
from ml.digest import FIRST

SECONDS_A_LABEL = 3


@for_roles(Role.MERCHANDISER)
def study_list(request: Request) -> HttpResponse:
    found = Study.objects.filter(name__icontains=request.GET.get("q", "").replace("\0", "")).order_by("-id")
    page = page_of(request, found.prefetch_related("methods"), 25)
    rows = [(study, share_done(study) if study.state == Study.State.OPEN else None) for study in page]
    return render(request, "validation/studies.html", {"page": page, "rows": rows})


@for_roles(Role.MERCHANDISER)
def new_study(request: Request) -> HttpResponse:
    shop = engine()
    form = StudyForm(shop, request.POST if request.method == "POST" else None)
    if form.is_valid():
        form.instance.author = request.user
        return redirect("study", studies.start(form.instance, form.methods()).pk)
    return render(request, "validation/new_study.html", {"form": form, "refreshed": bool(shop.release)})


@for_roles(Role.MERCHANDISER)
def plan(request: Request) -> HttpResponse:
    """What the study in the form can find, and what it will cost."""
    form = StudyForm(engine(), request.GET)
    form.is_valid()
    size, methods, context = form.cleaned_data.get("size"), len(form.methods()), {}
    if size and methods:
        labels = size * methods * FIRST * form.cleaned_data.get("validators", 1)
        points = statistics.detectable(size, methods) if methods > 1 else statistics.precision(size)
        minutes = math.ceil(labels * SECONDS_A_LABEL / 60)
        context = {"size": size, "methods": methods, "points": 100 * points, "labels": labels, "minutes": minutes}
    return render(request, "validation/plan.html", context | {"seconds": SECONDS_A_LABEL})


@for_roles(Role.MERCHANDISER)
def study(request: Request, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    if study.ended and request.htmx.trigger == "study":  # The page was open meanwhile, and its buttons change too.
        return HttpResponseClientRefresh()
    results = Results.of(study)
    context = {
        "study": study,
        "results": results,
        "roots": Category.objects.filter(id__in=study.roots).order_by("name"),
        "counts": study.pairs.aggregate(anchors=Count("anchor", distinct=True), pairs=Count("*")),
        "people": _people(study),
        "share": share_done(study),
    }
    return render(request, "validation/study.html", context | (results_context(results) if study.ended else {}))


@require_POST
@for_roles(Role.MERCHANDISER)
def end_study(request: Request, study_id: int) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    if study.pairs.count() <= WHILE_WAITING:
        ending.end(study)
    else:
        enqueue("end-study", author=request.user, study_id=study_id)
        messages.info(request, "The study is being ended. Its verdict will appear here.")
    return redirect("study", study_id)


@for_roles(Role.MERCHANDISER)
def export(request: Request, study_id: int, table: str) -> HttpResponse:
    study = get_object_or_404(Study, pk=study_id)
    if table not in exports.TABLES:
        raise Http404
    if not study.ended:
        raise Refused("A study's labels can be downloaded once it has ended.")
    return csv_download(exports.TABLES[table](study), f"study-{study.pk}-{table}.csv")


@require_POST
@for_roles(Role.MERCHANDISER)
def simulate(request: Request, study_id: int | None = None) -> HttpResponse:
    if not settings.DEMO:
        raise Http404
    study = get_object_or_404(Study, pk=study_id) if study_id else None
    job = enqueue("simulate-labels", author=request.user, study_id=study and study.pk)
    return redirect("study", study.pk) if study else redirect("job", job.pk)


def _people(study: Study) -> QuerySet[Any]:
    answers = Label.objects.filter(pair__study=study).exclude(answer="").values("validator__username", "simulated")
    return answers.annotate(
        labels=Count("id", filter=Q(answer__in=Label.VOTES)), skips=Count("id", filter=Q(answer=Label.Answer.SKIPPED))
    ).order_by("-labels")
