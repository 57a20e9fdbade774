"""What an undo of a change to a person must keep to."""

from apps.core import people
from apps.core.edits import after_undo
from apps.core.models import Edit, User


@after_undo(User)
def keep_an_admin(edit: Edit, rows: list[User]) -> None:
    people.require_an_admin()


@after_undo(User)
def end_sessions_of_reopened_accounts(edit: Edit, rows: list[User]) -> None:
    closed = {pk for _, pk, _, after in edit.rows if not after["is_active"]}
    for person in rows:
        if person.is_active and person.pk in closed:
            people.end_sessions(person)
