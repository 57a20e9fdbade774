import gc
import os
import threading
import time
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from wsgiref.types import StartResponse, WSGIEnvironment

from django.conf import settings
from django.core.wsgi import get_wsgi_application
from django.urls import reverse

from apps.project.utf8_request import Utf8Request

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "apps.project.settings")

_django = get_wsgi_application()
_django.request_class = Utf8Request

from apps.api import cards, direct  # noqa: E402  (Django has to be set up first.)
from apps.api.gate import gate_for  # noqa: E402
from apps.project.metrics import CALL_SECONDS  # noqa: E402
from apps.project.middleware import STOREFRONT_HEADERS  # noqa: E402
from apps.project.serving.runtime_folder import FOLDER_VARIABLE  # noqa: E402
from apps.project.serving.watchdog import start_heartbeat  # noqa: E402
from apps.recommend.engine import follow, has_engine  # noqa: E402

_direct_seconds = CALL_SECONDS.labels("api-complements", 200)
# Threads keep a slow upload from holding up the storefront, but lists made side by side only fight over the GIL.
_one_list_at_a_time = threading.Lock()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    # A call that has to load the shop must not hold the lock meanwhile, or the watchdog would take that for a hang.
    if environ["PATH_INFO"] == "/api/v1/complements" and has_engine():
        with _one_list_at_a_time:
            began, answer = time.perf_counter(), direct.complements(Utf8Request(environ))
        if answer:
            _direct_seconds.observe(time.perf_counter() - began)
            start_response("200 OK", [*answer[0].items(), *STOREFRONT_HEADERS.items()])
            return [answer[1]]
    return _through_django(environ, start_response)


def _through_django(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """granian sends a list in one piece, and anything else as a stream, at a cost.

    A stream holds a thread until the client has read it, so static files, which anyone may ask for, go in one piece.
    """
    response = _django(environ, start_response)
    if getattr(response, "streaming", True) and not environ["PATH_INFO"].startswith(settings.STATIC_URL):
        return response
    with closing(response):
        return list(response)


def warm_up() -> None:
    """Import the views and read the shop before the first request, and from then on beside the requests."""
    from apps.jobs.celery import app

    reverse("healthz")
    app.connection_for_write().get_transport_cls()  # or the first job asked for would wait for SQLAlchemy to load
    gc.freeze()  # or each full collection walks all the modules, and holds up a request for 150 ms
    follow(warm=cards.encoded, then=gate_for)


if _folder := os.environ.get(FOLDER_VARIABLE):
    start_heartbeat(Path(_folder), _one_list_at_a_time)
warm_up()
