from pathlib import Path

from django.contrib import messages
from django.db import transaction
from django.db.models import F
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from apps.catalog.models import Product
from apps.core.access import Request, for_roles
from apps.core.errors import Conflict, Refused
from apps.exchange import limits, matching, outcomes, remote_pictures, stash, uploads
from apps.exchange.formats import native, woocommerce
from apps.exchange.forms import FeedForm, MatchForm
from apps.exchange.models import ColumnMatch, Feed, MissedPicture, Upload
from apps.exchange.recognition import FORMATS
from apps.exchange.report import TableSummary
from apps.jobs.models import Job
from apps.jobs.queue import enqueue

MATCHABLE = (*native.FORMATS, native.STOCK, woocommerce.PRODUCTS)


@for_roles()
def overview(request: Request) -> HttpResponse:
    form = FeedForm(request.POST or None)
    if form.is_valid():
        enqueue("import-feed", author=request.user, feed=form.save().pk)
        messages.success(request, "The feed is being fetched.")
        return redirect("import")
    missed = MissedPicture.objects.filter(url=F("product__image"), product__picture="")
    context = {
        "first": not Product.objects.exists(),
        "most_bytes": limits.FILE_BYTES,
        "uploads": Upload.objects.select_related("job").order_by("-id")[:10],
        "feeds": Feed.objects.order_by("id"),
        "form": form,
        "matches": [(match, FORMATS[match.format].label) for match in ColumnMatch.objects.order_by("id")],
        "pictures_waiting": remote_pictures.waiting().count(),
        "pictures_missed": missed.count(),
        "first_missed": missed.select_related("product").order_by("product")[:10],
        "fetching": Job.objects.filter(kind="fetch-pictures", state__in=Job.OPEN).exists(),
    }
    return render(request, "exchange/import.html", context)


@csrf_exempt  # The check reads the whole body, so it comes after the one on the size.
@for_roles()
@require_POST
def receive(request: Request) -> HttpResponse:
    try:
        uploads.check_size(int(request.headers.get("Content-Length") or 0))
    except Refused as refusal:  # Any other refusal looks in the form for the way back, and so would read it all.
        messages.error(request, str(refusal))
        return redirect("import")
    return _receive(request)


@csrf_protect
def _receive(request: Request) -> HttpResponse:
    return redirect("upload", uploads.receive(request.FILES.getlist("files"), request.user).pk)


@for_roles()
def upload(request: Request, pk: int) -> HttpResponse:
    if not (upload := Upload.objects.select_related("job").filter(pk=pk).first()):
        return _discarded(request)
    outcome, tables = outcomes.of(upload), outcomes.tables(upload)
    places = {table.name: place for place, table in enumerate(tables)}
    if unmatched := outcome.get("unmatched"):
        if unmatched["name"] in places:
            return _match(request, upload, tables, places[unmatched["name"]], unmatched["message"])
        outcome = {}
    for file in outcome.get("files", []):
        file["place"] = places.get(file["name"])
    read = {file["name"] for file in outcome.get("files", [])}
    context = {
        "upload": upload,
        "job": upload.job,
        "outcome": outcome,
        "unread": [(place, table) for place, table in enumerate(tables) if table.name not in read],
        "passed_over": [name for name in outcome.get("passed_over", []) if name not in places],
        "absent": Product.objects.filter(sku__in=outcome.get("first_absent", [])).select_related("category"),
    }
    return render(request, "exchange/upload.html", context)


@for_roles()
def match_columns(request: Request, pk: int, place: int) -> HttpResponse:
    if not (upload := Upload.objects.select_related("job").filter(pk=pk).first()):
        return _discarded(request)
    tables = outcomes.tables(upload)
    if place >= len(tables) or not tables[place].headers:
        return redirect("upload", pk)
    return _match(request, upload, tables, place, "")


def _discarded(request: Request) -> HttpResponse:
    messages.error(request, "Those files have been discarded. Drop them again to import them.")
    return redirect("import")


def _match(request: Request, upload: Upload, tables: list[TableSummary], place: int, fault: str) -> HttpResponse:
    table = tables[place]
    if request.POST.get("table", table.name) != table.name:
        raise Conflict("These files have been read again since that page was opened. Choose the columns once more.")
    # A platform's format is offered when the table has its columns, so that a wrong match can be undone.
    formats = [
        format
        for format in FORMATS.values()
        if format in MATCHABLE or format.name == table.format or format.fits(table.headers)
    ]
    likeliest = FORMATS.get(table.format) or matching.likeliest(MATCHABLE, table.headers)
    form = MatchForm(request.POST or None, FORMATS.get(request.GET.get("as", ""), likeliest), table)
    if form.is_valid():
        with transaction.atomic():
            form.save()
            uploads.read_again(upload.pk, request.user)
        return redirect("upload", upload.pk)
    context = {
        "upload": upload,
        "table": table,
        "fault": fault,
        "form": form,
        "formats": formats,
        "keeps_attributes": form.format is native.PRODUCTS,
        "columns": [(key, header, table.samples[key]) for key, header in table.headers.items()],
    }
    return render(request, "exchange/match.html", context)


@for_roles()
@require_POST
def decide(request: Request, pk: int) -> HttpResponse:
    if not (upload := Upload.objects.filter(pk=pk).first()):
        return _discarded(request)
    choice = request.POST
    if "discard" in choice:
        uploads.discard(upload)
        return redirect("import")
    if choice.keys() & {"again", "skip", "include"}:
        uploads.read_again(pk, request.user, skip=choice.get("skip", ""), include=choice.get("include", ""))
    else:
        ticked = {name: name in choice for name in ("delist", "sure", "pictures")}
        uploads.confirm(pk, request.user, shown=choice.get("shown"), **ticked)
    return redirect("upload", pk)


@for_roles()
def refused_rows(request: Request, pk: int, place: int) -> FileResponse:
    upload = get_object_or_404(Upload, pk=pk)
    files = outcomes.of(upload).get("files", [])
    if place >= len(files):
        raise Http404
    name = f"{Path(files[place]['name']).stem}_refused.csv"
    return FileResponse(stash.opened(outcomes.refused_rows(upload, place)), as_attachment=True, filename=name)


@for_roles()
def absent_products(request: Request, pk: int) -> FileResponse:
    kept = stash.opened(outcomes.absent_products(get_object_or_404(Upload, pk=pk)))
    return FileResponse(kept, as_attachment=True, filename="absent_products.csv")


@for_roles()
def all_changes(request: Request, pk: int) -> FileResponse:
    kept = stash.opened(outcomes.all_changes(get_object_or_404(Upload, pk=pk)))
    return FileResponse(kept, as_attachment=True, filename="import_report.csv")


@for_roles()
@require_POST
def change_feed(request: Request, pk: int) -> HttpResponse:
    feed = get_object_or_404(Feed, pk=pk)
    if "preview" in request.POST:
        return redirect("upload", uploads.receive_feed(feed, request.user).pk)
    if "remove" in request.POST:
        feed.delete()
    else:
        enqueue("import-feed", author=request.user, feed=pk)
        messages.success(request, "The feed is being fetched.")
    return redirect("import")


@for_roles()
@require_POST
def forget_match(request: Request, pk: int) -> HttpResponse:
    get_object_or_404(ColumnMatch, pk=pk).delete()
    return redirect("import")


@for_roles()
@require_POST
def fetch_pictures(request: Request) -> HttpResponse:
    MissedPicture.objects.all().delete()
    enqueue("fetch-pictures", author=request.user)
    return redirect("import")
