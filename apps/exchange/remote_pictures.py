"""Fetches the pictures that products have as URLs, a batch at a time."""

import time
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import polars as pl
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from apps.catalog.models import Product
from apps.core.changes import announce
from apps.core.errors import Refused
from apps.core.locks import Lock, hold_until_commit
from apps.core.models import Shop, Topic
from apps.exchange import limits, pictures
from apps.exchange.fetching import fetch
from apps.exchange.models import MissedPicture
from apps.exchange.report import Progress
from apps.exchange.storing.merging import merge

BATCH = 400  # so that an import waits for one batch at most
BATCH_SECONDS = 20  # after which a batch ends early, and leaves the rest to the next
AT_ONCE = 6
PATIENCE = timedelta(days=7)


def waiting() -> QuerySet[Product]:
    missed = MissedPicture.objects.filter(
        product=OuterRef("pk"), url=OuterRef("image"), tried__gt=timezone.now() - PATIENCE
    )
    # The pattern alone says it all, but takes four times as long.
    is_url = Q(image__startswith="https://") | Q(image__gt="", image__iregex="^https?://")
    return Product.objects.filter(~Exists(missed), is_url, picture="", delisted=False)


def fetch_batch(progress: Progress) -> str:
    """Returns a sentence on how it went."""
    wanted = dict(waiting().order_by("id").values_list("id", "image")[:BATCH])
    urls, private = list(set(wanted.values())), Shop.get().private_addresses
    outcomes: dict[str, str | Refused] = {}
    pool, deadline = ThreadPoolExecutor(AT_ONCE), time.monotonic() + BATCH_SECONDS
    try:
        for url, outcome in zip(urls, pool.map(lambda url: _attempt(url, private), urls), strict=True):
            outcomes[url] = outcome
            progress(len(outcomes) / len(urls), "Fetching pictures")
            if time.monotonic() > deadline:
                break
    finally:
        pool.shutdown(cancel_futures=True)
    wanted = {pk: url for pk, url in wanted.items() if url in outcomes}
    got = [(pk, url, name) for pk, url in wanted.items() if isinstance(name := outcomes[url], str)]
    missed = [
        MissedPicture(product_id=pk, url=url, cause=str(fault), tried=timezone.now())
        for pk, url in wanted.items()
        if isinstance(fault := outcomes[url], Refused)
    ]
    with transaction.atomic():
        hold_until_commit(Lock.CATALOG)
        MissedPicture.objects.filter(product__in=wanted).delete()
        MissedPicture.objects.bulk_create(missed)
        if got:
            # An import may have given the product another picture meanwhile.
            still = {
                "image": "old.image",
                "picture": "CASE WHEN old.image = new.image THEN new.picture ELSE old.picture END",
            }
            merge(Product, pl.DataFrame(got, ["id", "image", "picture"], orient="row"), ["id"], still)
            announce(Topic.CATALOG, products=[pk for pk, _, _ in got])
    return f"Pictures fetched: {len(got):,}. Not to be had: {len(missed):,}."


def _attempt(url: str, private: bool) -> str | Refused:
    try:
        return pictures.keep(fetch(url, private_addresses=private, most_bytes=limits.PICTURE_BYTES, most_seconds=30))
    except Refused as fault:
        return fault
