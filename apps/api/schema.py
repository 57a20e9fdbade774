"""The OpenAPI description of each call. These serializers only describe: no answer passes through them."""

from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from rest_framework import serializers

from apps.api.answers import DEFAULT_LIMIT, LONGEST, MOST_ITEMS, PLACEMENTS
from apps.api.events import MOST_EVENTS, EventSerializer
from ml.strategies import STRATEGIES


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = "apps.api.calls.KeyAuthentication"
    name = "key"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "From the API keys screen or `goeswith key add`."}


class ItemSerializer(serializers.Serializer):
    sku = serializers.CharField()
    title = serializers.CharField()
    url = serializers.CharField(allow_null=True)
    image = serializers.CharField(allow_null=True)
    price = serializers.FloatField(allow_null=True)
    score = serializers.FloatField(help_text="1 for the best, falling towards 0. Show items in the order given.")
    reason = serializers.CharField(help_text="Why it is here, in words for a shopper.")


class AnswerSerializer(serializers.Serializer):
    release = serializers.IntegerField(allow_null=True, help_text="Null until the first refresh.")
    request_id = serializers.CharField(help_text="Send it back with this list's impression and clicks.")
    items = ItemSerializer(many=True)


class SkippedSerializer(serializers.Serializer):
    index = serializers.IntegerField(help_text="The item's place in the list, from 0.")
    reason = serializers.CharField()


class ReceiptSerializer(serializers.Serializer):
    accepted = serializers.IntegerField()
    skipped = SkippedSerializer(many=True)


class ErasedSerializer(serializers.Serializer):
    erased = serializers.IntegerField(help_text="How many events were deleted.")


class FailureSerializer(serializers.Serializer):
    detail = serializers.CharField(help_text="A sentence that names the cause.")


FAILURES = {
    400: "The call is not well formed.",
    401: "The key is missing, unknown or revoked.",
    403: "This needs a secret key.",
    404: "No product has that SKU.",
    409: "An import is running. Send it again in a few seconds.",
    413: "The body is too large.",
    429: "This address has made too many calls with a publishable key.",
    503: "The database cannot be reached.",
}


def responses(success: type[serializers.Serializer], *failures: int) -> dict[int, Any]:
    codes = sorted([400, 401, 429, 503, *failures])
    return {200: success} | {code: OpenApiResponse(FailureSerializer, FAILURES[code]) for code in codes}


def _skus(name: str, description: str, required: bool = False) -> OpenApiParameter:
    kind = {"type": "array", "items": {"type": "string"}, "minItems": int(required), "maxItems": LONGEST[name]}
    return OpenApiParameter(name, kind, required=required, description=description, style="form", explode=True)


complements = extend_schema(
    operation_id="complements",
    summary="What goes with a product or a cart",
    parameters=[
        _skus("sku", "The product. Several are a cart, oldest first.", required=True),
        _skus("viewed", "What the shopper viewed, oldest first. Unknown SKUs are ignored."),
        _skus(
            "bought",
            "What the shopper bought, oldest first, once for each order. These are left out of the answer, "
            "except a few that this shopper or shoppers in general buy again and again.",
        ),
        OpenApiParameter("shopper", description="Adds this shopper's stored history. Needs a secret key."),
        OpenApiParameter("visitor", description="A random id kept by the browser. It picks the arm of an A/B test."),
        OpenApiParameter("placement", enum=list(PLACEMENTS), description="If absent, cart when there are several sku."),
        OpenApiParameter("limit", {"type": "integer", "minimum": 1, "maximum": MOST_ITEMS}, default=DEFAULT_LIMIT),
        OpenApiParameter("strategy", enum=list(STRATEGIES), description="If absent, blend or an A/B test's choice."),
    ],
    responses=responses(AnswerSerializer, 403, 404),
)
collection = extend_schema(
    operation_id="collection",
    summary="A product's approved collection",
    description="It has no items until a merchandiser approves one.",
    parameters=[OpenApiParameter("sku", required=True)],
    responses=responses(AnswerSerializer, 404),
)
events = extend_schema(
    operation_id="events",
    summary="Report what shoppers did",
    description=f"A list of {MOST_EVENTS:,} events at most. Purchases and `shopper` need a secret key.",
    request=EventSerializer(many=True),
    responses=responses(ReceiptSerializer, 403, 413),
)
erase = extend_schema(
    operation_id="erase_shopper",
    summary="Erase all that a shopper viewed and bought",
    description="Give one of the two ids. Events from before the erasure are never stored again.",
    parameters=[
        OpenApiParameter("shopper", description="Erases this shopper, and the browsers that they were seen with."),
        OpenApiParameter("visitor", description="Erases one browser, such as that of someone who never ordered."),
    ],
    responses=responses(ErasedSerializer, 403, 409),
)
