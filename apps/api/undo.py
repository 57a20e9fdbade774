"""What an undo of revoking a key must keep to."""

from datetime import timedelta

from django.utils import timezone

from apps.api.models import Key
from apps.core.edits import after_undo
from apps.core.errors import Refused
from apps.core.models import Edit

GRACE_MINUTES = 5


@after_undo(Key)
def keep_keys_revoked(edit: Edit, rows: list[Key]) -> None:
    """A revoked key may have leaked, so it comes back only soon enough to correct a wrong click."""
    if any(not key.revoked for key in rows) and timezone.now() - edit.at > timedelta(minutes=GRACE_MINUTES):
        raise Refused(f"A key that was revoked more than {GRACE_MINUTES} minutes ago stays revoked. Make a new key.")
