from typing import ClassVar

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import F, Q
from django.utils import timezone
from django.utils.dateformat import format as format_date

from apps.catalog.models import Category, Product


class Dated(models.Model):
    """A decision that holds from its first day to its last, both included."""

    starts = models.DateField(null=True, blank=True)
    ends = models.DateField(null=True, blank=True)

    class Meta:
        abstract = True
        constraints: ClassVar[list[models.BaseConstraint]] = [
            models.CheckConstraint(
                name="%(class)s_starts_before_it_ends",
                condition=Q(starts__lte=F("ends")),
                violation_error_message="The first day is after the last.",
            )
        ]

    @property
    def concerns(self) -> int | None:
        return getattr(self, "anchor_id", None)

    @property
    def is_over(self) -> bool:
        return self.ends is not None and self.ends < timezone.localdate()

    @property
    def is_ahead(self) -> bool:
        return self.starts is not None and self.starts > timezone.localdate()

    @property
    def period(self) -> str:
        """Its dates in words, or nothing if it has none."""
        first, last = (format_date(day, "j M Y") if day else "" for day in (self.starts, self.ends))
        if self.is_over:
            return f"Ended {last}"
        if first and last:
            return f"{first} to {last}"
        return f"From {first}" if first else f"Until {last}" if last else ""


class Pin(Dated):
    anchor = models.ForeignKey(Product, models.CASCADE, related_name="pins", db_index=False)
    product = models.ForeignKey(Product, models.CASCADE, related_name="+")
    position = models.PositiveIntegerField()
    imported = models.BooleanField(default=False)  # the shop had set this link by hand

    class Meta(Dated.Meta):
        constraints = [*Dated.Meta.constraints, models.UniqueConstraint(name="one_pin", fields=["anchor", "product"])]

    def __str__(self) -> str:
        return f"{self.product} pinned for {self.anchor}"


class Hide(Dated):
    class Origin(models.TextChoices):
        MERCHANDISER = "merchandiser"
        VALIDATORS = "validators"  # settled as not relevant: leaves the ranker's order, and a pin beats it
        IMPORT = "import"  # taken for a fee or a free gift, and hidden everywhere

    anchor = models.ForeignKey(Product, models.CASCADE, null=True, related_name="hides")  # null: everywhere
    product = models.ForeignKey(Product, models.CASCADE, related_name="+")
    origin = models.TextField(choices=Origin, default=Origin.MERCHANDISER)
    overruled = models.BooleanField(default=False)  # a merchandiser disagrees with the validators or the import
    cause = models.TextField(db_default="", default="")  # why the import hid it
    simulated = models.BooleanField(default=False)  # so were the labels that it rests on

    class Meta(Dated.Meta):
        constraints = [
            *Dated.Meta.constraints,
            models.UniqueConstraint(name="one_hide", fields=["anchor", "product", "origin"]),
            models.UniqueConstraint(name="one_hide_everywhere", fields=["product"], condition=Q(anchor=None)),
        ]

    def __str__(self) -> str:
        return f"{self.product} hidden " + (f"for {self.anchor}" if self.anchor else "everywhere")

    @property
    def finding(self) -> str:
        """Why it is hidden, if no merchandiser hid it."""
        if self.origin != self.Origin.VALIDATORS:
            return self.cause
        return f"{'Simulated validators' if self.simulated else 'Validators'} found it not relevant"


class Boost(Dated):
    """Moves or hides every product that meets all of the conditions given."""

    class Effect(models.TextChoices):
        BOOST = "boost"
        BURY = "bury"
        HIDE = "hide"

    effect = models.TextField(choices=Effect)
    tag = models.TextField(default="", blank=True)
    brand = models.TextField(default="", blank=True)
    category = models.ForeignKey(Category, models.CASCADE, null=True, blank=True, related_name="+")
    price_above = models.FloatField(null=True, blank=True)  # times the anchor's price
    price_below = models.FloatField(null=True, blank=True)

    def __str__(self) -> str:
        return f"{self.get_effect_display()} {self.subject}"

    @property
    def subject(self) -> str:
        conditions = [
            self.category and f"in {self.category}",
            self.brand and f"by {self.brand}",
            self.tag and f"tagged “{self.tag}”",
            self.price_above and f"above {self.price_above:g} × the anchor’s price",
            self.price_below and f"below {self.price_below:g} × the anchor’s price",
        ]
        return "products " + ", ".join(condition for condition in conditions if condition)


class Collection(Dated):
    """A merchandiser's decision on an anchor's collection. Until there is one, the release's proposal stands."""

    class State(models.TextChoices):
        DRAFT = "draft"
        APPROVED = "approved"
        REJECTED = "rejected"

    anchor = models.OneToOneField(Product, models.CASCADE, primary_key=True, related_name="collection")
    state = models.TextField(choices=State)
    name = models.TextField(default="", blank=True)
    members = ArrayField(models.BigIntegerField(), default=list)  # product ids, in order
    reason = models.TextField(default="", blank=True)  # for a rejection
    # The proposal that stood when it was decided, against which a later one is judged.
    proposed = ArrayField(models.BigIntegerField(), default=list)
    confidence = models.FloatField(default=0)

    def __str__(self) -> str:
        return self.name or f"Collection for {self.anchor}"
