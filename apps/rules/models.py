from django.db import models
from django.db.models import F, Q

from apps.catalog.models import Category
from ml.catalog import MOST_MEMBERS


class CategoryPair(models.Model):
    """Symmetric, so it is stored with the lower id first. Only an active pair is a rule."""

    class Rule(models.TextChoices):
        NEVER = "never", "Never"
        GOES_WITH = "goes with", "Goes with"

    class Origin(models.TextChoices):
        LIBRARIAN = "librarian"
        IMPORT = "import"
        STARTER = "starter"
        LOOKALIKE = "lookalike", "Look like substitutes"
        LABELS = "labels", "Validators' labels"

    class State(models.TextChoices):
        ACTIVE = "active"
        SUGGESTED = "suggested"
        REMOVED = "removed"  # the row stays, so that nothing brings the rule back

    a = models.ForeignKey(Category, models.CASCADE, related_name="+", db_index=False)
    b = models.ForeignKey(Category, models.CASCADE, related_name="+")
    rule = models.TextField(choices=Rule, default=Rule.NEVER)
    reason = models.TextField(default="", blank=True)
    attribute = models.TextField(db_default="", default="", blank=True)  # on which a "goes with" wants them to agree
    origin = models.TextField(choices=Origin, default=Origin.LIBRARIAN)
    state = models.TextField(choices=State, default=State.ACTIVE)

    class Meta:
        constraints = [
            models.UniqueConstraint(name="one_rule_a_pair", fields=["a", "b"]),
            models.CheckConstraint(name="lower_category_first", condition=Q(a__lte=F("b"))),
        ]

    def __str__(self) -> str:
        return f"{self.a} × {self.b}: {self.rule}"

    @property
    def is_learned(self) -> bool:
        """Made by a refresh, which may also withdraw it: no person has decided on it."""
        return self.state == self.State.SUGGESTED or (self.origin, self.state) == (
            self.Origin.STARTER,
            self.State.ACTIVE,
        )

    @property
    def is_hint(self) -> bool:
        return self.origin == self.Origin.STARTER and self.rule == self.Rule.GOES_WITH


class CollectionConstraints(models.Model):
    """For the collections of one root category. A null is left to what the shop's own collections do."""

    root = models.OneToOneField(Category, models.CASCADE, primary_key=True, related_name="constraints")
    size = models.PositiveSmallIntegerField(default=MOST_MEMBERS)
    same_color = models.BooleanField(null=True)
    same_root = models.BooleanField(null=True)
    same_brand = models.BooleanField(default=False)
    usually_same_color = models.BooleanField(default=False)
    usually_same_root = models.BooleanField(default=False)

    class Meta:
        constraints = [models.CheckConstraint(name="one_to_five_members", condition=Q(size__range=(1, MOST_MEMBERS)))]

    def __str__(self) -> str:
        return f"Collections in {self.root}"
