"""Reads a request's body into memory, whether it has a Content-Length or comes in chunks."""

from io import BytesIO
from weakref import WeakValueDictionary

from django.http import HttpRequest

from apps.api.bulkhead import Bulkhead
from apps.core.clients import address_of

# Only addresses that are sending a body have an entry.
_senders: WeakValueDictionary[str, Bulkhead] = WeakValueDictionary()


class BodyTooLarge(Exception):
    """The body is past its limit, and the rest of it is left unread."""


def buffer_body(request: HttpRequest, most_bytes: int) -> int:
    """Read the whole body and give it a Content-Length, without which Django takes it to be empty. Returns its size.

    One address may send two bodies at a time, so that a slow sender leaves a slot of `blocking_requests` to others.
    """
    length = request.META.get("CONTENT_LENGTH", "")
    if length.isdecimal():
        if (size := int(length)) > most_bytes:
            raise BodyTooLarge
    elif request.META.get("wsgi.input_terminated"):  # The server ends the stream where the body ends.
        size = most_bytes + 1
    else:
        return 0
    with _senders.setdefault(address_of(request), Bulkhead(slots=2)).slot():
        body = request.META["wsgi.input"].read(size)
    if len(body) > most_bytes:
        raise BodyTooLarge
    request.META["CONTENT_LENGTH"] = str(len(body))
    request._stream = BytesIO(body)
    return len(body)
