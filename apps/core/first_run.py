"""A new shop gets its first admin through a link that only its terminal shows."""

from django.db import transaction
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from apps.core import people
from apps.core.errors import Refused
from apps.core.locks import Lock, hold_until_commit
from apps.core.models import Edit, Role, Shop, User


def is_due() -> bool:
    """Whether the shop has never had an admin. One that lost them all still has the admin's step that did it."""
    admins_steps = Edit.objects.filter(role=Role.ADMIN, author__isnull=False)
    return not User.objects.filter(role=Role.ADMIN).exists() and not admins_steps.exists()


def link() -> str | None:
    # The token is in the query string, which no log line holds.
    return f"{reverse('first-run')}?token={_token()}" if is_due() else None


def opens(token: str) -> bool:
    return constant_time_compare(token, _token()) and is_due()


@transaction.atomic
def make_admin(*, shop: str, name: str, password: str) -> User:
    hold_until_commit(Lock.EDITS)
    if not is_due():
        raise Refused("This shop has an admin already.")
    Shop.objects.update_or_create(id=1, defaults={"name": shop})
    return people.add(name=name, role=Role.ADMIN, password=password)


def _token() -> str:
    return salted_hmac("first-run", "", algorithm="sha256").hexdigest()[:32]
