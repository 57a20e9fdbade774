"""What an undo of publishing or rolling back must keep to."""

import polars as pl

from apps.catalog.models import Product
from apps.core.bulk import read_frame
from apps.core.edits import DEPENDED_ON, after_undo
from apps.core.errors import Conflict, Refused
from apps.core.models import Edit
from apps.releases.live import require_readable
from apps.releases.models import Release


@after_undo(Release)
def keep_a_readable_release_live(edit: Edit, rows: list[Release]) -> None:
    live = Release.objects.filter(state=Release.State.LIVE).first()
    if live is None:
        raise Refused("That cannot be undone, because no release was live before it.")
    # Processes serve the release that was published last, so that must be the live one.
    if Release.objects.filter(published__gt=live.published).exists():
        raise Conflict(DEPENDED_ON)
    require_readable(live, read_frame(Product.objects.order_by("id"), {"id": pl.Int64, "sku": pl.String}))
