"""Turns a refusal into a message, and gets messages to a page that htmx only partly redraws."""

from collections.abc import Callable

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.template.loader import render_to_string
from django_htmx.http import HttpResponseClientRefresh, reswap

from apps.core.access import Request
from apps.core.errors import DISK_FULL, Refused, StorageFailed, is_disk_full
from apps.core.screens import back


class ToastMiddleware:
    def __init__(self, get_response: Callable[[Request], HttpResponse]) -> None:
        self.get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        response = self.get_response(request)
        if not request.htmx:
            return response
        if response.get("Location", "").startswith(str(settings.LOGIN_URL)):
            return HttpResponseClientRefresh()  # or the sign-in page would be drawn inside the old one
        if _is_swapped_in(response) and _has_unshown_messages(request):
            response.write(render_to_string("components/toasts.html", request=request))
        return response

    def process_exception(self, request: Request, error: Exception) -> HttpResponse | None:
        if is_disk_full(error):
            error = Refused(DISK_FULL)
        if not isinstance(error, Refused | StorageFailed):
            return None
        if request.method == "GET" and not request.htmx:
            return render(request, "refused.html", {"reason": error}, status=409 if isinstance(error, Refused) else 503)
        messages.error(request, str(error))
        if request.htmx:  # the page stays as it is, with all that was typed
            return reswap(HttpResponse(headers={"HX-Push-Url": "false"}), "none")
        return back(request)


def _is_swapped_in(response: HttpResponse) -> bool:
    leaves = "HX-Redirect" in response or "HX-Refresh" in response
    return response.status_code == 200 and response.get("Content-Type", "").startswith("text/html") and not leaves


def _has_unshown_messages(request: Request) -> bool:
    waiting = messages.get_messages(request)
    return bool(waiting) and not getattr(waiting, "used", False)
