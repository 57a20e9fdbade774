"""What most views need: a page of a list, the way back, and a toast that can undo."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.core.paginator import Page, Paginator
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponseRedirect
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme

from apps.core.errors import Refused
from apps.core.models import Edit


def page_of(request: HttpRequest, items: Any, size: int = 50) -> Page[Any]:
    return Paginator(items, size).get_page(request.GET.get("page"))


def back(request: HttpRequest) -> HttpResponseRedirect:
    """To the `next` that the request names, or else to the page that sent it."""
    wanted = (request.POST.get("next"), request.GET.get("next"), request.headers.get("Referer"))
    ours = (url for url in wanted if url and url_has_allowed_host_and_scheme(url, request.get_host()))
    return HttpResponseRedirect(next(ours, "/"))


@contextmanager
def refusals_on(form: BaseForm) -> Iterator[None]:
    """A refusal becomes the form's error, so that the page comes back with all that was typed."""
    try:
        yield
    except Refused as refusal:
        form.add_error(None, str(refusal))


def done(request: HttpRequest, edit: Edit, *, undo_to: str = "") -> None:
    """Say what was done, with an Undo that leads to `undo_to` or stays on the page. Call it after `editing` ends."""
    if edit.pk is None:
        messages.info(request, "Nothing changed.")
        return
    query = f"?{urlencode({'next': undo_to})}" if undo_to else ""
    messages.success(request, edit.summary, extra_tags=reverse("undo", args=[edit.pk]) + query)
