"""A form in a dialog, which saves as one step of the history."""

from collections.abc import Callable
from typing import Any

from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django_htmx.http import HttpResponseClientRedirect

from apps.core.errors import Conflict
from apps.core.models import Edit
from apps.core.screens import back, done, refusals_on


def posted(request: HttpRequest) -> Any:
    return request.POST if request.method == "POST" else None


def form_dialog(
    request: HttpRequest,
    form: BaseForm,
    save: Callable[..., Edit],
    *,
    then: Callable[[Edit], str] | None = None,
    undo_to: str = "",
    **shown: Any,
) -> HttpResponse:
    """`shown` is the title, button and note, perhaps a template that lays out the `fields`, and for a shared row its
    version `seen` and how it is `now`.

    A conflict brings the dialog back as it was typed, with the new version: saving again replaces the other's change.
    """
    seen = {"seen": request.POST.get("seen", "")} if form.is_bound and "seen" in shown else {}
    if form.is_valid():
        with refusals_on(form):
            try:
                edit = save(**form.cleaned_data, **seen)
            except Conflict as conflict:
                seen = {}
                raise Conflict(f"{conflict} It is now {shown.get('now')}. Save again to replace that.") from conflict
            done(request, edit, undo_to=undo_to)
            return HttpResponseClientRedirect(then(edit) if then else back(request).url)
    return render(request, "components/form_dialog.html", {"form": form, **shown, **seen})
