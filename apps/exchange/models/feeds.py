from urllib.parse import urlsplit

from django.db import models

from apps.catalog.models import Product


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
    # Whether its FeedProduct rows are complete. They are not before its first import without a refused row.
    products_known = models.BooleanField(default=False, db_default=False)
    # How it ended last time, which shows when a later download is cut short.
    last_skus = models.JSONField(default=list, db_default=[])
    suspect_skus = models.JSONField(null=True)  # the last ones of a download that seemed cut short
    ends_with_line_break = models.BooleanField(default=False, db_default=False)

    def __str__(self) -> str:
        """Without the path and the query, which may hold a secret."""
        return urlsplit(self.url).hostname or ""


class FeedProduct(models.Model):
    """A product that a feed has had. Only such a product may be delisted by that feed."""

    feed = models.ForeignKey(Feed, models.CASCADE, db_index=False)
    product = models.ForeignKey(Product, models.CASCADE, related_name="+", db_index=False, db_constraint=False)
    present = models.BooleanField(default=True)  # False while the feed lacks it but may not delist it yet

    class Meta:
        constraints = [models.UniqueConstraint(name="one_feed_product", fields=["feed", "product"])]

    def __str__(self) -> str:
        return f"{self.product} in {self.feed}"
