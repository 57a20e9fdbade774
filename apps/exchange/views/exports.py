import json
from typing import Any

import polars as pl
from django.http import FileResponse, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.catalog.models import Product
from apps.catalog.skus import sku_owners
from apps.core.access import Request, for_roles
from apps.core.errors import Refused
from apps.core.models import Role
from apps.core.screens import page_of
from apps.exchange import downloads, stash
from apps.exchange.exporting import TARGETS
from apps.exchange.models import Platform
from apps.jobs.models import Job
from apps.jobs.queue import enqueue

LABELS = {name: target.label for name, target in TARGETS.items()} | {"native": "Plain CSV"}
COLUMN_LABELS = {"related_skus": "Related products", "crosssell_skus": "Cross-sells", "collection": "Collection"}
PAGE = 20  # products


@for_roles(Role.MERCHANDISER)
def overview(request: Request) -> HttpResponse:
    if request.method == "POST":
        if (format := request.POST.get("format")) not in LABELS:
            raise Refused("Choose a format.")
        job = enqueue("export", author=request.user, format=format, preview=format != "native")
        return redirect("export-job", job.pk)
    imported = dict(Platform.objects.values_list("name", "imported"))
    formats = [
        {"name": name, "label": label, "imported": imported.get(name), "open": name in {*imported, "google", "native"}}
        for name, label in LABELS.items()
    ]
    earlier = Job.objects.filter(kind="export", params__preview=False).select_related("author").order_by("-id")[:10]
    context = {"formats": formats, "earlier": [(job, LABELS[job.params["format"]]) for job in earlier]}
    return render(request, "exchange/export.html", context)


@for_roles(Role.MERCHANDISER)
def made(request: Request, pk: int) -> HttpResponse:
    job = get_object_or_404(Job, pk=pk, kind="export")
    if request.method == "POST":
        return redirect("export-job", _confirm(request, job).pk)
    context = {"job": job, "label": LABELS[job.params["format"]]}
    if job.state == Job.State.DONE:
        changes, words = downloads.changes(job), request.GET.get("q", "").strip().lower()
        named = pl.concat_str("sku", "title", separator=" ").str.to_lowercase().str.contains(words, literal=True)
        found = changes.filter(named) if words else changes
        page = page_of(request, range(found.select(pl.len()).collect().item()), PAGE)
        rows = found.slice((page.number - 1) * PAGE, PAGE).collect().rows()
        context |= {"page": page, "changes": _with_products(rows), "words": words}
    return render(request, "exchange/export_job.html", context)


def _confirm(request: Request, preview: Job) -> Job:
    """Returns the job that makes the files which this preview showed. A second click gets the first one's job."""
    if not preview.params["preview"] or "checksum" not in preview.result:
        raise Refused("Preview the export again.")
    answers = sorted(preview.result["questions"])
    if not set(answers) <= set(request.POST.getlist("answers")):
        raise Refused("No files are made until you confirm what the preview asks.")
    params = {"format": preview.params["format"], "preview": False, "previewed": preview.result["checksum"]}
    since = Job.objects.filter(kind="export", pk__gt=preview.pk, params__contains=params)
    started = since.exclude(state__in=[Job.State.FAILED, Job.State.CANCELLED]).first()
    return started or enqueue("export", author=request.user, answers=answers, **params)


@for_roles(Role.MERCHANDISER)
def download(request: Request, pk: int) -> FileResponse:
    job = get_object_or_404(Job, pk=pk, kind="export")
    name = f"goeswith_{job.params['format']}_{job.created:%Y-%m-%d}.zip"
    return FileResponse(stash.opened(downloads.archive_of(job)), as_attachment=True, filename=name)


def _with_products(rows: list[tuple[str, str, str]]) -> list[dict[str, Any]]:
    """Puts each SKU's product beside it, or None where no product has that SKU."""
    changes = [{"sku": sku, "title": title, **json.loads(details)} for sku, title, details in rows]
    links = {sku for change in changes for _, before, after in change["lists"] for sku in before + after}
    links.update(*(change["left_out"] for change in changes))
    ids = dict(sku_owners(["", *links, *(sku for sku, _, _ in rows)]).select("sku", "product_id").rows())
    products = Product.objects.select_related("category").in_bulk(ids.values())

    def named(skus: list[str], others: list[str]) -> list[tuple[str, Product | None, bool]]:
        return [(sku, products.get(ids.get(sku)), sku not in others) for sku in skus]

    return [
        change
        | {
            "product": products.get(ids.get(change["sku"])),
            "left_out": named(change["left_out"], []),
            "is_repeat": all(before == after for _, before, after in change["lists"]),
            "lists": [
                (COLUMN_LABELS.get(column), named(before, after), named(after, before))
                for column, before, after in change["lists"]
            ],
        }
        for change in changes
    ]
