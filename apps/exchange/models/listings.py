from collections.abc import Mapping
from typing import Any

from django.db import models

from apps.catalog.models import Product
from apps.core.bulk import update_rows


class Platform(models.Model):
    """A shop system whose product export has been imported."""

    name = models.TextField(primary_key=True)
    imported = models.DateTimeField()
    headers = models.JSONField(default=dict)  # as its export spelled them, by column key
    # Someone confirmed that the shop has no links set by hand. It holds until a file has the columns of links.
    no_own_links = models.BooleanField(db_default=False, default=False)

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
    exported = models.JSONField(db_default=[], default=list)  # what the last few exports had, newest first
    confirmed = models.DateTimeField(null=True)  # when a product export that had this product was last imported
    absent = models.BooleanField(db_default=False, default=False)  # a later product export of most products lacked it
    links_unknown = models.BooleanField(db_default=False, default=False)  # its product export lacked a link column
    # Products that were pinned for the shop's own links. One that a merchandiser unpins is so not pinned again.
    pinned = models.JSONField(db_default=[], default=list)

    class Meta:
        constraints = [models.UniqueConstraint(name="one_listing", fields=["platform", "product"])]

    def __str__(self) -> str:
        return f"{self.product} on {self.platform}"

    @classmethod
    def rename_links(cls, renamed: Mapping[str, str]) -> None:
        """Makes every stored link follow its product's new SKU, or our own links would be taken for the shop's."""

        def followed(links: Any) -> Any:
            if isinstance(links, dict):
                return {column: followed(skus) for column, skus in links.items()}
            return renamed.get(links, links) if isinstance(links, str) else list(map(followed, links))

        fields, changed = ["links", "own", "sent", "exported"], []
        for listing in cls.objects.exclude(links={}, own={}, sent={}, exported=[]).only(*fields).iterator():
            before = [getattr(listing, name) for name in fields]
            if (after := list(map(followed, before))) != before:
                changed.append(cls(pk=listing.pk, **dict(zip(fields, after, strict=True))))
        update_rows(changed, fields)
