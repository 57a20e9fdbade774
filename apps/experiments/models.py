from datetime import datetime, timedelta

from django.contrib.postgres.constraints import ExclusionConstraint
from django.contrib.postgres.fields import DateTimeRangeField
from django.db import models
from django.db.models import Func
from django.db.models.functions import Coalesce
from django.utils import timezone

from apps.activity.models import OfVisitor


class Placement(models.TextChoices):
    PRODUCT = "product", "Product page"
    CART = "cart", "Cart"
    LOOK = "look", "Shop the look"


class Experiment(models.Model):
    """An A/B test. Arm 0 is the control and arm 1 the challenger."""

    control = models.TextField()
    challenger = models.TextField()
    starts = models.DateTimeField()
    ends = models.DateTimeField()  # as planned
    stopped = models.DateTimeField(null=True)
    sums = models.JSONField(default=list)  # each arm's `statistics.Arm`, which outlives the participants

    class Meta:
        constraints = [
            ExclusionConstraint(
                name="one_test_at_a_time",
                expressions=[
                    (
                        Func(
                            "starts",
                            Coalesce("stopped", "ends"),
                            function="tstzrange",
                            output_field=DateTimeRangeField(),
                        ),
                        "&&",
                    )
                ],
            )
        ]

    def __str__(self) -> str:
        return f"{self.challenger} against {self.control}"

    @property
    def strategies(self) -> tuple[str, str]:
        return self.control, self.challenger

    @property
    def closes(self) -> datetime:
        return self.stopped or self.ends

    @property
    def running(self) -> bool:
        return timezone.now() < self.closes

    @property
    def weeks(self) -> int:
        return (self.ends - self.starts) // timedelta(weeks=1)

    @property
    def share_run(self) -> float:
        return (min(timezone.now(), self.closes) - self.starts) / (self.ends - self.starts)


class Participant(OfVisitor):
    """A visitor who saw a list of a test, and their counts in it."""

    pk = models.CompositePrimaryKey("visitor", "experiment_id")
    visitor = models.BigIntegerField()
    # No constraint: a list may be reported after its test's start was undone.
    experiment = models.ForeignKey(Experiment, models.DO_NOTHING, db_constraint=False, db_index=False)
    arm = models.SmallIntegerField()
    impressions = models.IntegerField()
    clicks = models.IntegerField()
    replaced = models.IntegerField()  # impressions that `blend` answered because the arm's strategy could not
    address_group = models.SmallIntegerField(null=True)  # of the first page that reported on this visitor

    def __str__(self) -> str:
        return f"A visitor in arm {self.arm}"


class Impression(models.Model):
    """A list that was seen. It is kept only so that a second report of it counts for nothing."""

    pk = models.CompositePrimaryKey("issued", "nonce")
    issued = models.DateTimeField()
    nonce = models.BigIntegerField()

    def __str__(self) -> str:
        return f"A list of {self.issued}"


class Click(OfVisitor):
    """A product opened from a list, kept for the orders that may follow."""

    pk = models.CompositePrimaryKey("issued", "nonce", "product_id")
    issued = models.DateTimeField()
    nonce = models.BigIntegerField()
    product_id = models.BigIntegerField()
    time = models.DateTimeField()
    visitor = models.BigIntegerField(null=True)
    day = models.DateField()  # with the next two, the list's `Total`
    placement = models.TextField(choices=Placement)
    strategy = models.TextField()
    experiment_id = models.BigIntegerField(null=True)

    class Meta:
        indexes = [models.Index(name="clicks_of_a_visitor", fields=["visitor", "product_id"])]

    def __str__(self) -> str:
        return f"A click at {self.time}"


class Total(models.Model):
    """What came of the lists of one day. Screens read these and never the rows above."""

    pk = models.CompositePrimaryKey("day", "placement", "strategy")
    day = models.DateField()
    placement = models.TextField(choices=Placement)
    strategy = models.TextField()
    impressions = models.BigIntegerField()
    clicks = models.BigIntegerField()
    orders = models.BigIntegerField(db_default=0)
    products = models.BigIntegerField(db_default=0)  # ordered after a click

    def __str__(self) -> str:
        return f"{self.strategy} on {self.day}"
