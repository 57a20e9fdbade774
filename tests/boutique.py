"""A shop small enough to know by heart, with a real release: eight categories of four products each."""

from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

KINDS = ["Shirt", "Trousers", "Coat", "Boots", "Belt", "Hat", "Bag", "Watch"]
COLORS = ["Black", "Navy", "Red", "Green"]
_learned = []  # the release's contents and report, made once a test run


class Boutique:
    """`boutique["Black Shirt"]` is a product. Black things are bought together, and the shirt sells best."""

    def __init__(self):
        from apps.core.changes import announce
        from apps.jobs.running import run_here
        from apps.recommend.engine import engine
        from apps.releases.models import Release
        from apps.rules.models import CategoryPair, CollectionConstraints

        self._stock()
        announce("catalog")
        if _learned:
            self.publish()
            return
        self._sell()
        run_here("refresh", quick=True)
        _learned.extend([engine().release.contents, Release.objects.get().report])
        CategoryPair.objects.all().delete()
        CollectionConstraints.objects.all().delete()
        announce("rules")

    def __getitem__(self, title):
        return self.products[title]

    def publish(self, **digest):
        """Make a new release live, with these arrays of its digest replaced."""
        from apps.releases import folders, live
        from apps.releases.models import Release

        contents = replace(_learned[0], digest=replace(_learned[0].digest, **digest))
        folder = folders.write(contents, lambda contents: None)
        live.publish(Release.objects.create(folder=folder, state=Release.State.WAITING, report=_learned[1]), None)

    def change(self, title, /, **columns):
        from apps.core.changes import announce

        type(self[title]).objects.filter(pk=self[title].pk).update(**columns)
        announce("catalog", products=[self[title].pk])

    def approve(self, anchor, *members, **columns):
        from apps.core.changes import announce
        from apps.merchandising.models import Collection

        columns = {"state": "approved", "confidence": 1, "members": [self[one].pk for one in members]} | columns
        Collection.objects.create(anchor=self[anchor], **columns)
        announce("curation")

    def collection(self, title):
        """The titles that the API gives as this product's collection."""
        return self._ask("collection", title)

    def complements(self, title):
        return self._ask("complements", title, limit=100)

    def _ask(self, call, title, **query):
        from django.test import Client

        from apps.api import keys
        from apps.recommend.engine import engine

        self.key = self.key or keys.add(name="Storefront")
        engine()  # or the API would answer from up to a moment ago
        headers = {"Authorization": f"Bearer {self.key}"}
        answer = Client().get(f"/api/v1/{call}", {"sku": self[title].sku, **query}, headers=headers)
        return [item["title"] for item in answer.json()["items"]]

    def _stock(self):
        from apps.catalog.models import Category, Product, Variant

        self.key, self.products = "", {}
        roots = [Category.objects.create(name=name, path=name) for name in ("Clothes", "Extras")]
        for place, kind in enumerate(KINDS):
            root = roots[place // 4]
            category = Category.objects.create(name=kind, parent=root, path=f"{root} > {kind}")
            for shade, color in enumerate(COLORS):
                self.products[f"{color} {kind}"] = Product.objects.create(
                    sku=f"{kind}-{shade}".upper(),
                    title=f"{color} {kind}",
                    category=category,
                    color=color,
                    brand=["Ash", "Birch"][shade // 2],
                    price=10 * (place + 1),
                    tags=["Clearance"] * (color == "Green"),
                )
        for position, size in enumerate("SML"):
            Variant.objects.create(
                product=self["Black Shirt"], position=position, sku=f"900{position}", size=size, in_stock=size != "M"
            )

    def _sell(self):
        from apps.activity.models import Event

        baskets = [[f"Black {kind}" for kind in KINDS[:size]] for size in range(1, 9) for _ in range(3)]
        Event.objects.bulk_create(
            Event(
                shopper=order,
                order=order,
                product=self[title],
                purchase=True,
                time=datetime(2026, 1, 1, tzinfo=UTC) + timedelta(hours=order),
            )
            for order, basket in enumerate(baskets)
            for title in basket
        )


@pytest.fixture
def boutique(db):
    return Boutique()
