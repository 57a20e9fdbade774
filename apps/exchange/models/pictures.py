from django.db import models

from apps.catalog.models import Product


class MissedPicture(models.Model):
    """A picture URL that could not be fetched, so that it is not asked for again too soon."""

    product = models.OneToOneField(Product, models.CASCADE, primary_key=True, related_name="+")
    url = models.TextField()
    cause = models.TextField()
    tried = models.DateTimeField()

    def __str__(self) -> str:
        return self.url
