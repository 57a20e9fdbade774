"""The calls by which a shop's server keeps products and stock up to date."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from apps.api import schema, wire
from apps.api.calls import Call
from apps.catalog.models import AgeGroup, Gender
from apps.exchange import limits, updates
from apps.exchange.formats import native
from apps.exchange.tables import key

MOST_PRODUCTS, MOST_LEVELS = 500, 5000


def _text(help_text: str | None = None) -> serializers.CharField:
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text)


def _texts(help_text: str | None = None) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(), required=False, help_text=help_text)


class ProductSerializer(serializers.Serializer):
    sku = serializers.CharField()
    title = serializers.CharField(required=False, help_text="Needed for a new product.")
    category = _text("Such as `Women > Shoes > Boots`.")
    description, brand, color, url = _text(), _text(), _text(), _text()
    style = _text("Products with one style are colourways of each other.")  # type: ignore[assignment]
    image = _text("A URL.")
    gender = serializers.ChoiceField(Gender.values, required=False, allow_blank=True)
    age_group = serializers.ChoiceField(AgeGroup.values, required=False, allow_blank=True)
    price = serializers.FloatField(required=False, allow_null=True, min_value=0, max_value=limits.PRICE)
    in_stock = serializers.BooleanField(required=False)
    variants, tags = _texts("The SKUs of all its variants."), _texts()
    attributes = serializers.DictField(child=_text(), required=False, help_text="An empty value removes one.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        """As a row of a products file."""
        attributes = attrs.pop("attributes", {})
        if taken := {*native.PRODUCTS.columns, *native.PRODUCTS.synonyms} & set(map(key, attributes)):
            raise serializers.ValidationError({"attributes": f"“{min(taken)}” is a field of its own."})
        if any("\0" in name for name in attributes):
            raise serializers.ValidationError({"attributes": "Null characters are not allowed in a name."})
        if attrs.get("price") is not None:
            attrs["price"] = f"{attrs['price']:.4f}"  # With three decimals it could also be read as thousands.
        return attrs | attributes


class LevelSerializer(serializers.Serializer):
    sku = serializers.CharField(help_text="A variant's SKU, or a product's, which speaks for all its variants.")
    in_stock = serializers.BooleanField()


class Products(Call):
    @extend_schema(
        operation_id="update_products",
        summary="Add or change products",
        description=f"A list of {MOST_PRODUCTS} at most. A field that is left out stays as it is. Needs a secret key.",
        request=ProductSerializer(many=True),
        responses=schema.responses(schema.ReceiptSerializer, 403, 409, 413),
    )
    def post(self, request: Request) -> Response:
        self.need_secret_key("change the catalog")
        items = wire.checked(request.data, ProductSerializer(), "Product", MOST_PRODUCTS)
        return _receipt(items, updates.update_products(items))


class Stock(Call):
    @extend_schema(
        operation_id="update_stock",
        summary="Say what is in stock",
        description=f"A list of {MOST_LEVELS:,} at most. Needs a secret key.",
        request=LevelSerializer(many=True),
        responses=schema.responses(schema.ReceiptSerializer, 403, 409, 413),
    )
    def post(self, request: Request) -> Response:
        self.need_secret_key("change the catalog")
        items = wire.checked(request.data, LevelSerializer(), "Stock level", MOST_LEVELS)
        refused = updates.update_stock({item["sku"]: item["in_stock"] for item in items})
        return _receipt(items, {n: refused[item["sku"]] for n, item in enumerate(items) if item["sku"] in refused})


def _receipt(items: list[dict[str, Any]], refused: dict[int, str]) -> Response:
    skipped = [{"index": index, "reason": why[0].upper() + why[1:]} for index, why in refused.items()]
    return Response({"accepted": len(items) - len(skipped), "skipped": skipped})
