"""JSON in and out through orjson, and every failure as {"detail": a sentence}."""

import logging
from typing import IO, Any

import orjson
from django.core.exceptions import TooManyFieldsSent
from django.db import InterfaceError, OperationalError
from rest_framework import exceptions, serializers
from rest_framework.negotiation import BaseContentNegotiation
from rest_framework.parsers import BaseParser
from rest_framework.renderers import BaseRenderer
from rest_framework.response import Response

from apps.api.bodies import BodyTooLarge
from apps.api.bulkhead import Busy
from apps.catalog.shelf import UnknownProduct
from apps.core.errors import Conflict, Refused

log = logging.getLogger(__name__)

MOST_BYTES = 2_000_000
BUSY = "GoesWith is waiting for the database or for slow requests. Try again shortly."


class TooLarge(exceptions.APIException):
    status_code = 413
    default_detail = f"A request's body may have {MOST_BYTES:,} bytes at most."


class Unavailable(exceptions.APIException):
    status_code = 503
    default_detail = "The database cannot be reached. Try again shortly."


class Renderer(BaseRenderer):
    media_type, format, charset = "application/json", "json", None

    def render(self, data: Any, *_: Any, **__: Any) -> bytes:
        return b"" if data is None else orjson.dumps(data)


class Parser(BaseParser):
    media_type = "application/json"

    def parse(self, stream: IO[Any], media_type: Any = None, parser_context: Any = None) -> Any:
        try:
            return orjson.loads(stream.read())
        except orjson.JSONDecodeError as error:
            raise exceptions.ParseError(f"The body is not JSON: {error}.") from error


class AlwaysJson(BaseContentNegotiation):
    def select_parser(self, request: Any, parsers: Any) -> Any:
        return parsers[0]

    def select_renderer(self, request: Any, renderers: Any, format_suffix: str | None = None) -> Any:
        return renderers[0], renderers[0].media_type


def checked(body: Any, form: serializers.Serializer, noun: str, most: int) -> list[dict[str, Any]]:
    """The items of a body that is a list, or a refusal of them all that names the first fault."""
    if not isinstance(body, list) or len(body) > most:
        raise Refused(f"The body must be a list of {most:,} {noun.lower()}s at most.")
    items = []
    for index, item in enumerate(body):
        if not isinstance(item, dict):
            raise Refused(f"{noun} {index} is not an object.")
        try:
            items.append(form.run_validation(item))
        except serializers.ValidationError as error:
            field, faults = next(iter(serializers.as_serializer_error(error).items()))
            while isinstance(faults, dict):  # of a list's or an object's members
                faults = next(iter(faults.values()))
            raise Refused(f"{noun} {index}, {field}: {faults[0]}") from error
    return items


def failure(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # That module reads the setting that names this function.

    if isinstance(error, UnknownProduct):
        error = exceptions.NotFound(str(error))
    elif isinstance(error, Conflict):
        return Response({"detail": str(error)}, status=409, headers={"Retry-After": "5"})
    elif isinstance(error, Busy):
        return Response({"detail": BUSY}, status=503, headers={"Retry-After": "5"})
    elif isinstance(error, BodyTooLarge):
        error = TooLarge()
    elif isinstance(error, Refused):
        error = exceptions.ParseError(str(error))
    elif isinstance(error, TooManyFieldsSent):
        error = exceptions.ParseError("The query has too many parameters.")
    elif isinstance(error, OperationalError | InterfaceError):
        log.warning("A call needed the database, which failed: %s", str(error).partition("\n")[0])
        error = Unavailable()
    return exception_handler(error, context)
