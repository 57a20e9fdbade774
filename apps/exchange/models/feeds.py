from urllib.parse import urlsplit

from django.db import models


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
