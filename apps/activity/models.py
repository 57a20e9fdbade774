from django.db import models
from django.db.models import Q

from apps.catalog.models import Product


class Event(models.Model):
    """A view or a purchase. The primary key is the only index of views, as a second would halve an import's rate.

    Shoppers, orders and visitors are stored as keyed hashes (see `pseudonyms`), never as the shop's ids.
    """

    pk = models.CompositePrimaryKey("shopper", "time", "product_id", "purchase")
    shopper = models.BigIntegerField()  # An event that names no shopper has its visitor's pseudonym here as well.
    time = models.DateTimeField()
    product = models.ForeignKey(Product, models.DO_NOTHING, db_constraint=False, db_index=False, related_name="+")
    purchase = models.BooleanField()
    second_hand = models.BooleanField(db_default=False)  # from analytics, whose purchases give way to the shop's own
    order = models.BigIntegerField(null=True)
    visitor = models.BigIntegerField(null=True)
    quantity = models.FloatField(null=True)  # Goods that are sold by weight have fractions.
    price = models.DecimalField(max_digits=16, decimal_places=4, null=True)  # of one
    address_group = models.SmallIntegerField(null=True)  # Only a view that a page reported has one.
    # Set by the migration on a visitor's events from the time when the same id could also name a shopper.
    ambiguous_id = models.BooleanField(null=True)

    class Meta:
        indexes = [
            models.Index(name="visitors_purchases", fields=["time"], condition=Q(purchase=True, visitor__isnull=False)),
            models.Index(name="analytics_purchases", fields=["time"], condition=Q(purchase=True, second_hand=True)),
            models.Index(name="order_lines", fields=["order"], condition=Q(purchase=True, order__isnull=False)),
        ]

    def __str__(self) -> str:
        return f"{'purchase' if self.purchase else 'view'} at {self.time}"


class Checkout(models.Model):
    """A shopper placed an order from a browser. Nothing else links a visitor to a shopper.

    A visitor's event belongs to the shopper of that browser's next checkout, or of its last one if none follows.
    """

    pk = models.CompositePrimaryKey("visitor", "time", "shopper")
    visitor = models.BigIntegerField()
    time = models.DateTimeField()
    shopper = models.BigIntegerField(db_index=True)
    order = models.BigIntegerField(null=True)

    def __str__(self) -> str:
        return f"A checkout at {self.time}"


class Erasure(models.Model):
    """What may not be stored again: a shopper's or a visitor's events up to a time, or one line of an order.

    A line is remembered when its buyer is erased or its order is cancelled, with the time of the order.
    """

    class Kind(models.TextChoices):
        SHOPPER = "shopper"
        VISITOR = "visitor"
        LINE = "line"

    pk = models.CompositePrimaryKey("pseudonym", "kind")
    pseudonym = models.BigIntegerField()
    kind = models.CharField(max_length=7, choices=Kind)
    time = models.DateTimeField()

    def __str__(self) -> str:
        return f"An erasure at {self.time}"


class PageUsage(models.Model):
    """What the pages of one address group have reported on one day."""

    pk = models.CompositePrimaryKey("day", "address_group")
    day = models.DateField()
    address_group = models.SmallIntegerField()
    events = models.IntegerField(db_default=0)
    impressions = models.IntegerField(db_default=0)  # This column and the next count only what reached the reports.
    clicks = models.IntegerField(db_default=0)

    def __str__(self) -> str:
        return f"Group {self.address_group} on {self.day}"


class OfVisitor(models.Model):
    """A row of a later app that names a browser in its `visitor` column, and is erased with that browser's shopper."""

    class Meta:
        abstract = True
