from django.db import models
from django.db.models import Q

from apps.catalog.models import Product


class Event(models.Model):
    """A view or a purchase. Its own columns are its only full index: a second would halve the rate of an import.

    Shoppers, orders and visitors are stored as keyed hashes (see `pseudonyms`), never as the shop's ids.
    """

    pk = models.CompositePrimaryKey("shopper", "time", "product_id", "purchase")
    shopper = models.BigIntegerField()
    time = models.DateTimeField()
    product = models.ForeignKey(Product, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    purchase = models.BooleanField()
    second_hand = models.BooleanField(db_default=False)  # from analytics, whose purchases give way to the shop's own
    order = models.BigIntegerField(null=True)
    visitor = models.BigIntegerField(null=True)

    class Meta:
        # The few purchases that can follow a click, or be echoes. Other rows never touch these indexes.
        indexes = [
            models.Index(name="visitors_purchases", fields=["time"], condition=Q(purchase=True, visitor__isnull=False)),
            models.Index(name="analytics_purchases", fields=["time"], condition=Q(purchase=True, second_hand=True)),
        ]

    def __str__(self) -> str:
        return f"{'purchase' if self.purchase else 'view'} at {self.time}"


class OfVisitor(models.Model):
    """A row of a later app that names a browser in its `visitor` column, and is erased with that browser's shopper."""

    class Meta:
        abstract = True
