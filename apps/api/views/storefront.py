from django.db import Error
from django.http import HttpRequest, JsonResponse
from rest_framework.request import Request
from rest_framework.response import Response

from apps.activity.erasing import erase_shopper, erase_visitor
from apps.api import answers, events, schema
from apps.api.calls import Call
from apps.core.clients import address_of, site_of
from apps.core.errors import Refused
from apps.recommend.engine import database_is_down, recent_engine


class Complements(Call):
    @schema.complements
    def get(self, request: Request) -> Response:
        asked = answers.question(request)
        if asked.shopper:
            self.need_secret_key("read a shopper's history")
        return Response(answers.complements_answer(self.engine, asked, gate=self.gate, site=site_of(request)))


class Collection(Call):
    @schema.collection
    def get(self, request: Request) -> Response:
        return Response(
            answers.collection_answer(
                self.engine, request.query_params.getlist("sku"), gate=self.gate, site=site_of(request)
            )
        )


class Events(Call):
    @schema.events
    def post(self, request: Request) -> Response:
        if isinstance(request.data, list):
            self.spend(min(len(request.data), events.MOST_EVENTS) // events.EVENTS_A_CALL)
        reported = events.checked(request.data)
        if any(event["type"] == "purchase" for event in reported):
            self.need_secret_key("report purchases")
        if any(event["shopper"] for event in reported):
            self.need_secret_key("name a shopper. Send the browser's id as visitor")
        if self.publishable:
            events.require_recent(reported)
        address = address_of(request) if self.publishable else None
        return Response(events.take(reported, address, shelf=self.engine.shelf, shopper_key=self.gate.shopper_key))


class Shopper(Call):
    @schema.erase
    def delete(self, request: Request) -> Response:
        self.need_secret_key("erase a shopper")
        shopper, visitor = (request.query_params.get(name, "").strip() for name in ("shopper", "visitor"))
        if bool(shopper) == bool(visitor):
            raise Refused("Say whom, with either shopper= or visitor=.")
        return Response({"erased": erase_shopper(shopper) if shopper else erase_visitor(visitor)})


def unknown_call(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": "There is no such call. /api/docs/ lists them."}, status=404)


def healthz(request: HttpRequest) -> JsonResponse:
    try:
        release = recent_engine().release
    except Error:
        return JsonResponse({"detail": "The shop has not been read from the database yet."}, status=503)
    return JsonResponse({"release": release and release.id, "database": not database_is_down()})
