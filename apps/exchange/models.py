from urllib.parse import urlsplit

from django.contrib.postgres.fields import ArrayField
from django.db import models

from apps.catalog.models import Product
from apps.core.models import User
from apps.jobs.models import Job


class Platform(models.Model):
    """A shop system whose product export has been imported."""

    name = models.TextField(primary_key=True)
    imported = models.DateTimeField()
    headers = models.JSONField(default=dict)  # as its export spelled them, by column key

    def __str__(self) -> str:
        return self.name


class Listing(models.Model):
    """A product as a platform has it. Each of the JSON fields of links has a list of SKUs per link column."""

    # No constraints, as on a Variant: neither is ever deleted.
    platform = models.ForeignKey(Platform, models.CASCADE, db_index=False, db_constraint=False)
    product = models.ForeignKey(Product, models.CASCADE, related_name="listings", db_index=False, db_constraint=False)
    echo = models.JSONField(db_default={}, default=dict)  # cells that an export has to write back, by column key
    links = models.JSONField(db_default={}, default=dict)  # what the last import found
    own = models.JSONField(db_default={}, default=dict)  # what the shop set by hand
    sent = models.JSONField(db_default={}, default=dict)  # what the last export had, until an import shows the outcome
    added = models.JSONField(db_default=[], default=list)  # what exports put in, until an import shows it gone
    dropped = models.JSONField(db_default=[], default=list)  # the shop's own that an export left out
    # Products that were pinned for the shop's own links. One that a merchandiser unpins is so not pinned again.
    pinned = models.JSONField(db_default=[], default=list)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_listing", fields=["platform", "product"])]

    def __str__(self) -> str:
        return f"{self.product} on {self.platform}"


class ColumnMatch(models.Model):
    """An admin's word on what the columns of a table of the shop's own mean."""

    signature = models.TextField(unique=True)  # a hash of its column keys
    headers = ArrayField(models.TextField())
    format = models.TextField()
    columns = models.JSONField()  # the format's column: the table's
    constants = models.JSONField(default=dict)  # the format's column: what every row has

    def __str__(self) -> str:
        return ", ".join(self.headers)


class Upload(models.Model):
    """Files dropped on the import screen. They are kept only until imported or discarded: they may name shoppers."""

    names = ArrayField(models.TextField())
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # its preview, then its import
    confirmed = models.BooleanField(default=False)

    def __str__(self) -> str:
        return ", ".join(self.names)


class Feed(models.Model):
    """A URL that is fetched and imported on a schedule."""

    url = models.URLField("URL", max_length=2000, unique=True)
    hours = models.PositiveSmallIntegerField(
        "fetch", choices=[(1, "Every hour"), (6, "Every six hours"), (24, "Every day")], default=24
    )
    full = models.BooleanField("delist the products that it no longer has", default=False)
    tried = models.DateTimeField(null=True)
    succeeded = models.DateTimeField(null=True)
    error = models.TextField(default="")

    def __str__(self) -> str:
        """Without the path and the query, which may hold a secret."""
        return urlsplit(self.url).hostname or ""


class MissedPicture(models.Model):
    """A picture URL that could not be fetched, so that it is not asked for again too soon."""

    product = models.OneToOneField(Product, models.CASCADE, primary_key=True, related_name="+")
    url = models.TextField()
    cause = models.TextField()
    tried = models.DateTimeField()

    def __str__(self) -> str:
        return self.url
