"""Adding people and changing what they may do. Nobody is deleted, since their edits and labels keep their author."""

from axes.utils import reset
from django.contrib.auth import SESSION_KEY
from django.contrib.auth.password_validation import validate_password
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.db import transaction

from apps.core.edits import editing
from apps.core.errors import Refused
from apps.core.locks import Lock, hold_until_commit
from apps.core.models import Role, Topic, User


def names_like(name: str) -> list[str]:
    """The stored names that this one may mean, in any letter case.

    A shop may hold names that differ only by case. Then an exact match is the only one.
    """
    name = User.normalize_username(name)
    found = sorted(User.objects.filter(username__iexact=name).values_list("username", flat=True))
    return [name] if name in found else found


def named(name: str) -> User:
    found = names_like(name)
    if not found:
        raise Refused(f"Nobody is called “{name}”.")
    if len(found) > 1:
        raise Refused(f"Say which you mean: “{'” or “'.join(found)}”.")
    return User.objects.get(username=found[0])


@transaction.atomic
def add(*, name: str, role: str, password: str) -> User:
    hold_until_commit(Lock.EDITS)  # The database's own check that names are unique minds their case.
    person = User(username=name, role=role)
    if names_like(name):
        raise Refused(f"Someone is called “{name}” already.")
    try:
        person.full_clean(exclude=["password"])
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from error
    set_password(person, password)
    return person


def set_password(person: User, password: str) -> None:
    """It also ends the person's sessions."""
    try:
        validate_password(password, person)
    except ValidationError as error:
        raise Refused(" ".join(error.messages)) from error
    person.set_password(password)
    # Writing every column would put back a role or an open account that someone has changed meanwhile.
    person.save(update_fields=["password"] if person.pk else None)
    reset(username=person.username)


def change(person: User, *, role: str, active: bool, author: User) -> None:
    if role not in Role.values:
        raise Refused(f"“{role}” is not a role.")
    summary = f"Made {person} {role}" if active else f"Closed the account of {person}"
    with editing(author, summary, Topic.ACCESS) as editor:
        if active and User.objects.filter(pk=person.pk, is_active=False).exists():
            end_sessions(person)
        person.role, person.is_active = role, active
        editor.save(person, fields=["role", "is_active"])
        require_an_admin()


def end_sessions(person: User) -> None:
    """Call when an account is reopened. Django refuses a closed account's sessions, but keeps them."""
    theirs = [one.pk for one in Session.objects.iterator() if one.get_decoded().get(SESSION_KEY) == str(person.pk)]
    Session.objects.filter(pk__in=theirs).delete()


def any_admin() -> bool:
    """Whether the shop has an admin who can sign in."""
    return User.objects.filter(role=Role.ADMIN, is_active=True).exists()


def require_an_admin() -> None:
    if not any_admin():
        raise Refused("The shop needs at least one admin.")
