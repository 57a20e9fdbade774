from pathlib import Path
from typing import Any

from django.contrib import messages
from django.db.models import F
from django.http import FileResponse, Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.csrf import csrf_exempt, csrf_protect
from django.views.decorators.http import require_POST

from apps.catalog.models import Product
from apps.core.access import Request, for_roles
from apps.core.errors import Refused
from apps.exchange import feeds, limits, matching, remote_pictures, stash, uploads
from apps.exchange.formats import native, woocommerce
from apps.exchange.forms import FeedForm, MatchForm
from apps.exchange.models import ColumnMatch, Feed, MissedPicture, Upload
from apps.jobs.models import Job
from apps.jobs.queue import enqueue

MATCHABLE = {format.name: format for format in (*native.FORMATS, woocommerce.PRODUCTS)}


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
        "matches": ColumnMatch.objects.order_by("id"),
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
    upload = get_object_or_404(Upload.objects.select_related("job"), pk=pk)
    outcome = uploads.outcome(upload)
    context: dict[str, Any] = {"upload": upload, "job": upload.job, "outcome": outcome}
    if table := outcome.get("unmatched"):
        likeliest = max(MATCHABLE.values(), key=lambda each: matching.likeness(each, table["headers"]))
        format = MATCHABLE.get(request.GET.get("as", ""), likeliest)
        form = MatchForm(request.POST or None, format, table["headers"])
        if form.is_valid():
            form.save()
            uploads.ask_for_preview(upload, request.user)
            return redirect("upload", pk)
        columns = [(header, table["samples"][key]) for key, header in table["headers"].items()]
        context |= {"form": form, "formats": MATCHABLE.values(), "columns": columns}
        return render(request, "exchange/match.html", context)
    absent = Product.objects.filter(sku__in=outcome.get("first_absent", [])).select_related("category")
    return render(request, "exchange/upload.html", context | {"absent": absent})


@for_roles()
@require_POST
def decide(request: Request, pk: int) -> HttpResponse:
    upload, choice = get_object_or_404(Upload, pk=pk), request.POST
    if "discard" in choice:
        uploads.discard(upload)
        return redirect("import")
    if "again" not in choice:
        uploads.confirm(
            pk, request.user, delist="delist" in choice, sure="sure" in choice, pictures="pictures" in choice
        )
    elif upload.job and upload.job.is_open:
        raise Refused("These files are being read already.")
    else:
        uploads.ask_for_preview(upload, request.user)
    return redirect("upload", pk)


@for_roles()
def refused_rows(request: Request, pk: int, place: int) -> FileResponse:
    upload = get_object_or_404(Upload, pk=pk)
    files = uploads.outcome(upload).get("files", [])
    if place >= len(files):
        raise Http404
    name = f"{Path(files[place]['name']).stem}_refused.csv"
    return FileResponse(stash.opened(uploads.refused_rows(upload, place)), as_attachment=True, filename=name)


@for_roles()
def absent_products(request: Request, pk: int) -> FileResponse:
    kept = stash.opened(uploads.absent_products(get_object_or_404(Upload, pk=pk)))
    return FileResponse(kept, as_attachment=True, filename="absent_products.csv")


@for_roles()
@require_POST
def change_feed(request: Request, pk: int) -> HttpResponse:
    feed = get_object_or_404(Feed, pk=pk)
    if "remove" in request.POST:
        feeds.remove(feed)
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
