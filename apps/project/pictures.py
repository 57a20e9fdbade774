"""Serves our copies of product pictures. They are public, as they are in the shop."""

import mimetypes
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.views.decorators.http import require_safe

from apps.core.errors import StorageFailed

PATIENCE_SECONDS = 1
HEADERS = {
    "Cache-Control": "public, max-age=31536000, immutable",  # A picture is named by its content.
    "Content-Security-Policy": "sandbox",
}
mimetypes.add_type("image/webp", ".webp")


class _Turnstile:
    """Lets two threads at a time wait for the bucket, so that one which hangs leaves the others to the storefront."""

    def __init__(self) -> None:
        self.places, self.jammed = threading.Semaphore(2), False

    @contextmanager
    def passing(self) -> Iterator[None]:
        if not self.places.acquire(timeout=0 if self.jammed else PATIENCE_SECONDS):
            self.jammed = True
            raise StorageFailed("The bucket is slow.")
        try:
            yield
            self.jammed = False
        finally:
            self.places.release()


_turnstile = _Turnstile()


@require_safe
def picture(request: HttpRequest, name: str) -> HttpResponse:
    if not re.fullmatch(r"[\w./-]{1,100}", name):
        return HttpResponseNotFound()
    try:
        with _turnstile.passing() if settings.BUCKET else nullcontext(), default_storage.open(name) as file:
            return HttpResponse(file.read(), content_type=mimetypes.guess_type(name)[0], headers=HEADERS)
    except (OSError, ValueError, SuspiciousOperation):
        return HttpResponseNotFound()
    except StorageFailed:
        return HttpResponse(status=503, headers={"Retry-After": "10"})
