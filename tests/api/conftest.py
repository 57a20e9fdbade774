from collections import OrderedDict
from types import SimpleNamespace

import pytest
from django.test import Client

from apps.api import keys, rate_limiter
from apps.catalog.models import Category, Product, Variant
from apps.core.changes import announce
from apps.core.models import Topic
from apps.recommend import engine


@pytest.fixture(autouse=True)
def full_buckets(monkeypatch):
    for limiter in (rate_limiter.publishable_calls, rate_limiter.key_lookups):
        monkeypatch.setattr(limiter, "buckets", OrderedDict())


@pytest.fixture
def clock(monkeypatch):
    """The rate limiters' clock, which stands still until a test sets `clock.now`."""
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(rate_limiter, "monotonic", lambda: clock.now)
    return clock


@pytest.fixture
def products(db, monkeypatch):
    """One product in each of eight categories, and no release: the fallback answers."""
    monkeypatch.setattr(engine, "POLL_SECONDS", 0)
    made = {}
    for sku in ["00123", "A/B 1.5", "靴-1", "hat", "bag", "belt", "scarf", "watch"]:
        category = Category.objects.create(name=f"Kind {len(made)}", path=f"Kind {len(made)}")
        made[sku] = Product.objects.create(sku=sku, title=f"The {sku}", category=category, price=10, picture="a.webp")
    Variant.objects.create(product=made["hat"], position=0, sku="hat-M")
    announce(Topic.CATALOG)
    return made


@pytest.fixture
def api(products):
    return Client(headers={"Authorization": f"Bearer {keys.add(name='Server')}"})


@pytest.fixture
def public_api(products):
    return Client(headers={"Authorization": f"Bearer {keys.add(name='Pages', publishable=True)}"})
