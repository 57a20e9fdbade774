"""What an undo of a merchandiser's word on validators' labels must keep to. The labels may have changed since."""

from apps.core.edits import after_undo
from apps.core.errors import Refused
from apps.core.models import Edit
from apps.merchandising.models import Hide
from apps.validation.models import Settlement
from apps.validation.settled import settle


@after_undo(Settlement)
def settle_again(edit: Edit, rows: list[Settlement]) -> None:
    settle({(row.anchor_id, row.product_id) for row in rows})


@after_undo(Hide)
def hide_only_rejected_pairs(edit: Edit, rows: list[Hide]) -> None:
    in_force = Hide.objects.filter(pk__in=[row.pk for row in rows], origin=Hide.Origin.VALIDATORS, overruled=False)
    for hide in in_force:
        if Settlement.objects.filter(anchor=hide.anchor, product=hide.product).exclude(relevant=False).exists():
            raise Refused("That cannot be undone, because the pair is no longer settled as not relevant.")
