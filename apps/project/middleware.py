import time
from collections.abc import Callable

from django.core.exceptions import BadRequest
from django.core.handlers.exception import response_for_exception
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.template.response import SimpleTemplateResponse
from django.urls import ResolverMatch, resolve, reverse

from apps.api.bodies import BodyTooLarge, buffer_body
from apps.api.bulkhead import Busy, blocking_requests
from apps.api.wire import BUSY
from apps.project.metrics import CALL_SECONDS

Handler = Callable[[HttpRequest], HttpResponseBase]

STOREFRONT_PATHS = ("/api/v1/", "/pictures/", "/healthz", "/metrics")
STOREFRONT_HEADERS = {"X-Content-Type-Options": "nosniff"}
FORM_BYTES = 25 << 20

# Pictures may stand on the shop's own servers. Nothing else comes from outside, and nothing is inline.
POLICY = (
    "default-src 'self'; img-src 'self' data: https: http:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)


def storefront_shortcut(next_handler: Handler) -> Handler:
    """Takes the storefront's requests straight to their views: they have no session, form or page to protect."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        if not request.path_info.startswith(STOREFRONT_PATHS):
            return next_handler(request)
        start, match = time.perf_counter(), resolve(request.path_info)
        response = _answer(match, request)
        CALL_SECONDS.labels(match.url_name, response.status_code).observe(time.perf_counter() - start)
        for name, value in STOREFRONT_HEADERS.items():
            response[name] = value
        return response

    return handle


def _answer(match: ResolverMatch, request: HttpRequest) -> HttpResponseBase:
    try:
        response = match.func(request, *match.args, **match.kwargs)
        return response.render() if isinstance(response, SimpleTemplateResponse) else response
    except Exception as error:
        return response_for_exception(request, error)


def screens_bulkhead(next_handler: Handler) -> Handler:
    """Any screen may wait for the database or for a form, so screens must not take a web process's last thread."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        try:
            with blocking_requests.slot():
                return next_handler(request)
        except Busy:
            return _busy()

    return handle


def forms_of_bounded_size(next_handler: Handler) -> Handler:
    """Django spools a form's files to disk, however large, before it knows who sent them.

    The import screen has a limit of its own on the Content-Length, and reads nothing until it knows the sender.
    """

    def handle(request: HttpRequest) -> HttpResponseBase:
        if _is_form(request):
            try:
                buffer_body(request, FORM_BYTES)
            except BodyTooLarge:
                return _refusal(413, f"A form may hold {FORM_BYTES >> 20} MB, files included.")
            except Busy:
                return _busy()
        elif request.method == "POST" and "CONTENT_LENGTH" not in request.META:
            return _refusal(411, "Send an upload with a Content-Length, not in chunks.")
        return next_handler(request)

    return handle


def _is_form(request: HttpRequest) -> bool:
    """Whether the request is any POST but the import screen's upload."""
    return request.method == "POST" and request.path != reverse("receive-upload")


def _refusal(status: int, reason: str) -> HttpResponse:
    return HttpResponse(reason, status=status, content_type="text/plain")


def _busy() -> HttpResponse:
    return HttpResponse(BUSY, status=503, content_type="text/plain", headers={"Retry-After": "5"})


def no_nul_characters(next_handler: Handler) -> Handler:
    """Postgres cannot hold one, so a search or a form with one would fail in any view."""

    def handle(request: HttpRequest) -> HttpResponseBase:
        fields = request.POST.urlencode() if _is_form(request) else ""
        if "%00" in request.get_full_path() or "%00" in fields:
            raise BadRequest("The request holds a NUL character.")
        return next_handler(request)

    return handle


def content_security_policy(next_handler: Handler) -> Handler:
    def handle(request: HttpRequest) -> HttpResponseBase:
        response = next_handler(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response

    return handle
