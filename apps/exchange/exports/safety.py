"""Checks that what GoesWith knows of a shop is recent and whole enough to write files that overwrite it."""

from datetime import timedelta

from django.db.models import Max, QuerySet
from django.utils import timezone

from apps.core.errors import Refused
from apps.exchange.exports.target import Target
from apps.exchange.models import Listing, Platform
from apps.exchange.storing.confirming import present

FRESH = timedelta(days=1)
NO_OWN_LINKS, PARTIAL_IMPORT = "no-own-links", "partial-import"  # the questions' names, and the command's flags


def confirmed(target: Target) -> QuerySet[Listing]:
    """Returns the listings that a product export of the last day had. Raises Refused unless they are most."""
    known = present(target.name)
    fresh = known.filter(confirmed__gt=timezone.now() - FRESH)
    found, total = fresh.count(), known.count()
    if not total:
        raise Refused(
            f"Import the product export from {target.label} first. Without it, GoesWith knows neither which products "
            "that shop has nor which links it would overwrite."
        )
    if found <= total / 2:
        raise Refused(
            f"Only {found:,} of the {total:,} products were confirmed by a product export from {target.label} in the "
            "last day, so these files could undo changes made there, or bring back deleted products. Export all "
            f"products with all columns from {target.label}, import those files together, and try again."
            + (" If the others have left the shop, delist them in that import (--full)." if found else "")
        )
    return fresh


def questions(target: Target) -> dict[str, tuple[str, str]]:
    """Returns what a person must confirm before files are made: by name, the reason and the statement to confirm."""
    if not target.overwrites:
        return {}
    listings, asked = confirmed(target), {}
    latest = listings.aggregate(latest=Max("confirmed"))["latest"]
    if lacking := listings.filter(confirmed__lt=latest).count():
        asked[PARTIAL_IMPORT] = (
            f"The latest import from {target.label} lacked {lacking:,} of the products that earlier ones had. If they "
            "were deleted there, these files could bring them back: import it again and choose to delist them.",
            "That import was only a part of the catalog, and the shop still has the other products",
        )
    if listings.filter(links_unknown=True).exists() and not Platform.objects.get(name=target.name).no_own_links:
        asked[NO_OWN_LINKS] = (
            f"The export from {target.label} lacked a column of {target.links_label}, so the restore file cannot bring "
            "back any that were set by hand. If the shop has some, import an export with that column first.",
            f"The shop has no {target.links_label} that were set by hand",
        )
    return asked
