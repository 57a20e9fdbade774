"""The change log, by which every process's cached rules follow the database."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from apps.core.locks import Lock, hold_until_commit
from apps.core.models import Change

FEW = 5_000  # products; more are read again faster with all the others


@transaction.atomic
def announce(*topics: str, products: Collection[int] | None = None) -> None:
    """Call last in the transaction that makes the change: other writers wait from here until it commits.

    That wait makes ids commit in order, so a reader that has seen one has seen all before it.
    """
    hold_until_commit(Lock.CHANGES)
    ids = None if products is None or len(products) > FEW else list(products)
    Change.objects.bulk_create(Change(topic=topic, products=ids) for topic in topics)


def since(change_id: int) -> list[Change]:
    return list(Change.objects.filter(id__gt=change_id).order_by("id"))


def newest() -> int:
    return Change.objects.order_by("-id").values_list("id", flat=True).first() or 0


def prune() -> None:
    """The newest stays, as it is where every process stands."""
    Change.objects.filter(at__lt=timezone.now() - timedelta(days=1), id__lt=newest()).delete()
