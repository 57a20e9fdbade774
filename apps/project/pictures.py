"""Serves our copies of product pictures. They are public, as they are in the shop."""

import mimetypes
import re
from contextlib import nullcontext

from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.core.files.storage import default_storage
from django.http import HttpRequest, HttpResponse, HttpResponseNotFound
from django.views.decorators.http import require_safe

from apps.api.bulkhead import Bulkhead, Busy
from apps.core.errors import StorageFailed

HEADERS = {
    "Cache-Control": "public, max-age=31536000, immutable",  # A picture is named by its content.
    "Content-Security-Policy": "sandbox",
}
mimetypes.add_type("image/webp", ".webp")


# Two threads at a time may wait for the bucket, so that one which hangs leaves the others to the storefront.
_bucket_readers = Bulkhead(slots=2, wait_seconds=1)


@require_safe
def picture(request: HttpRequest, name: str) -> HttpResponse:
    if not re.fullmatch(r"[\w./-]{1,100}", name):
        return HttpResponseNotFound()
    try:
        with _bucket_readers.slot() if settings.BUCKET else nullcontext(), default_storage.open(name) as file:
            return HttpResponse(file.read(), content_type=mimetypes.guess_type(name)[0], headers=HEADERS)
    except (OSError, ValueError, SuspiciousOperation):
        return HttpResponseNotFound()
    except (StorageFailed, Busy):
        return HttpResponse(status=503, headers={"Retry-After": "10"})
