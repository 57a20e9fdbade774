from django.contrib.postgres.fields import ArrayField
from django.db import models

from apps.core.models import User
from apps.exchange.models.feeds import Feed
from apps.jobs.models import Job


class ColumnMatch(models.Model):
    """An admin's word on what the columns of a table of the shop's own mean."""

    signature = models.TextField(unique=True)  # a hash of its column keys
    headers = ArrayField(models.TextField())
    format = models.TextField()
    columns = models.JSONField()  # the format's column: the table's
    constants = models.JSONField(default=dict)  # the format's column: what every row has
    left_out = ArrayField(models.TextField(), db_default=[], default=list)  # the table's columns that are not read

    def __str__(self) -> str:
        return ", ".join(self.headers)


class Upload(models.Model):
    """Files dropped on the import screen. They are kept only until imported or discarded: they may name shoppers."""

    names = ArrayField(models.TextField())
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created = models.DateTimeField(auto_now_add=True)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # its preview, then its import
    confirmed = models.BooleanField(default=False)
    skipped = ArrayField(models.TextField(), db_default=[], default=list)  # the names of files and sheets
    feed = models.ForeignKey(Feed, models.SET_NULL, null=True, related_name="+")  # whose content is its one file

    def __str__(self) -> str:
        return ", ".join(self.names)
