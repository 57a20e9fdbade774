import gc
import os
import threading
from collections.abc import Iterable
from contextlib import closing, nullcontext
from wsgiref.types import StartResponse, WSGIEnvironment

from django.core import signals
from django.core.cache import close_caches
from django.core.wsgi import get_wsgi_application
from django.db import reset_queries
from django.urls import reverse

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "apps.project.settings")

_django = get_wsgi_application()
# No cache holds a connection, and the log of queries is bounded.
signals.request_started.disconnect(reset_queries)
signals.request_finished.disconnect(close_caches)


# Threads keep a slow upload from holding up the storefront, but lists made side by side only fight over the GIL.
_one_list_at_a_time = threading.Lock()


def application(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
    """granian sends a list in one piece, and anything else as a stream, at a cost."""
    with _one_list_at_a_time if environ["PATH_INFO"] == "/api/v1/complements" else nullcontext():
        response = _django(environ, start_response)
        if getattr(response, "streaming", True):
            return response
        with closing(response):
            return list(response)


def warm_up() -> None:
    """Import the views and read the shop before the first request, and from then on beside the requests."""
    from apps.api.gate import gate_for
    from apps.jobs.celery import app
    from apps.recommend.engine import follow

    reverse("healthz")
    app.connection_for_write().get_transport_cls()  # or the first job asked for would wait for SQLAlchemy to load
    gc.freeze()  # or each full collection walks all the modules, and holds up a request for 150 ms
    follow(then=gate_for)


warm_up()
