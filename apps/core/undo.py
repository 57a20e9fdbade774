"""What an undo of a change to a person must keep to."""

from apps.core import people
from apps.core.edits import after_undo
from apps.core.models import Edit, User


@after_undo(User)
def keep_an_admin(edit: Edit, rows: list[User]) -> None:
    people.require_an_admin()
