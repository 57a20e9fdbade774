import secrets
from typing import Self

from django.contrib.auth.models import AbstractUser
from django.contrib.postgres.fields import ArrayField
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models


class Role(models.TextChoices):
    ADMIN = "admin"
    MERCHANDISER = "merchandiser"
    LIBRARIAN = "librarian"
    VALIDATOR = "validator"


class User(AbstractUser):
    role = models.CharField(max_length=12, choices=Role)

    REQUIRED_FIELDS = ["role"]

    def acts_as(self, *roles: str) -> bool:
        return self.role == Role.ADMIN or self.role in roles


class Shop(models.Model):
    """The one row of settings that people change on screen."""

    name = models.CharField(max_length=100, default="My shop")
    currency = models.CharField(max_length=4, blank=True, help_text="Shown before prices, such as $ or €.")
    daily_refresh = models.BooleanField("refresh every day", default=True)
    train_stamp = models.BooleanField("also train stamp at every refresh", default=False)
    releases_wait = models.BooleanField("new releases wait for a merchandiser", default=False)
    releases_need_study = models.BooleanField("new releases wait for a study", default=False)
    stand_ins_unasked = models.BooleanField("stand-ins join collections unasked", default=False)
    allowed_origins = ArrayField(models.CharField(max_length=200), default=list, blank=True)
    private_addresses = models.BooleanField("fetch pictures and feeds from private addresses", default=False)
    # Keys the hashes of shopper ids. It is in the database, so that a restored backup still knows its shoppers.
    shopper_key = models.CharField(max_length=64, default=secrets.token_hex, editable=False)

    class Meta:
        constraints = [models.CheckConstraint(name="one_shop", condition=models.Q(id=1))]

    def __str__(self) -> str:
        return self.name

    @classmethod
    def get(cls) -> Self:
        return cls.objects.get_or_create(id=1)[0]


class Topic(models.TextChoices):
    CATALOG = "catalog", "Products, categories or colours"
    RULES = "rules", "Category pairs or constraints"
    CURATION = "curation", "Pins, hides, boosts or collections"
    RELEASE = "release", "The live release"
    ACCESS = "access", "Keys or settings"


class Change(models.Model):
    """Tells every process what to read again."""

    topic = models.CharField(max_length=10, choices=Topic)
    # Set when no product or variant came or went, and only these products' columns or decisions changed.
    products = ArrayField(models.BigIntegerField(), null=True)
    at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"{self.topic} {self.pk}"


class Edit(models.Model):
    """One step in the history of who changed what, with all it takes to revert it."""

    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="edits")
    at = models.DateTimeField(auto_now_add=True)
    summary = models.TextField()
    topics = ArrayField(models.CharField(max_length=10, choices=Topic))
    # Who may take this step, and so who may undo or redo it.
    role = models.CharField(max_length=12, choices=Role, default=Role.ADMIN)
    rows = models.JSONField(encoder=DjangoJSONEncoder)  # [model, pk, columns before, columns after]
    reverts = models.OneToOneField("self", models.PROTECT, null=True, related_name="reverted_by")

    def __str__(self) -> str:
        return self.summary
