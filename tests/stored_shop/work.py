"""People's work on a small made-up shop, and what must always be found of it. It runs inside an installation."""

import json
from pathlib import Path

from django.contrib.auth.hashers import check_password
from django.test import Client

from apps.activity.history import histories
from apps.activity.models import Event
from apps.api import keys
from apps.api.models import Key
from apps.catalog.models import Product, Variant
from apps.core import people
from apps.core.models import Edit, Role, Shop, User
from apps.demo.shop import generate, write
from apps.exchange.importing import import_files
from apps.jobs.models import Job
from apps.jobs.running import run_here, run_waiting
from apps.merchandising import decisions, hides, pins
from apps.merchandising.models import Boost, Collection, Hide, Pin
from apps.project.backups import backup
from apps.recommend.engine import engine
from apps.refresh.tasks import rebuild_unreadable_release
from apps.releases.models import Release
from apps.rules.models import CategoryPair
from apps.rules.pairs import Ruling, across, set_pairs
from apps.validation import studies
from apps.validation.models import Label, Settlement, Study
from apps.validation.simulated import SimulatedValidator
from ml.arrays import NO_ROWS, as_rows
from ml.source import Query
from tests.installations import PASSWORD

BACKUP, FOUND = Path(__file__).with_name("shop.zip"), Path(__file__).with_name("found.jsonl")
KEYS = {"Server": "gw_sk_of_the_stored_shop", "Old server": "gw_sk_revoked_in_the_stored_shop"}


def store():
    made_up = generate(products=50, shoppers=30)
    write(made_up, "files", pictures=False)
    Path("files/ann.csv").write_text(f"time,shopper,type,sku\n2026-06-01,ann,purchase,{made_up.products['sku'][0]}")
    import_files([Path("files")])
    Shop.objects.update_or_create(id=1, defaults={"name": "Stored shop", "allowed_origins": ["https://shop.example"]})
    staff = {role: people.add(name=role, role=role, password=PASSWORD) for role in Role.values}
    for name, secret in KEYS.items():
        keys.add(name=name, secret=secret)
    keys.revoke(Key.objects.get(name="Old server"), staff["admin"])
    run_here("refresh", quick=True)
    _decide(staff["merchandiser"], staff["librarian"])

    methods = [studies.method(Release.objects.get(), strategy) for strategy in ("blend", "best-sellers")]
    study = studies.start(Study(name="Summer", size=10, author=staff["merchandiser"]), methods)
    run_waiting(study.job_id)
    SimulatedValidator(made_up.suits, slips=0).work(Study.objects.get(), most=12)

    backup(BACKUP)
    FOUND.write_text("".join(json.dumps(fact, ensure_ascii=False) + "\n" for fact in facts()))
    print(f"Wrote {BACKUP} and {FOUND.name}.")


def _decide(merchandiser, librarian):
    shop, anchor = engine(), Product.objects.order_by("id").first()
    fitting, listed = shop.answers.alternatives(0, NO_ROWS, 1), shop.answers.rows(Query(as_rows([0])), 100)
    member, *others = (Product.objects.get(pk=pk) for pk in shop.shelf.ids[[*fitting, *listed]].tolist())
    pinned, hidden, parted, *_ = {one.category: one for one in others if one.category != member.category}.values()
    approved = Collection(anchor=anchor, state="approved", name="Sommer på øya", members=[member.pk])
    for row in (approved, Collection(anchor=member, state="rejected", reason="Dull"), Boost(effect="bury", tag="Sale")):
        decisions.decide(merchandiser, row, seen="", summary=f"Decided on {row}")
    pins.pin(merchandiser, anchor, pinned)
    hides.hide(merchandiser, anchor, hidden)
    rulings = dict.fromkeys(across([anchor.category_id], [parted.category_id]), Ruling("never", "They clash"))
    set_pairs(librarian, rulings, seen=None)


def facts():
    """By SKUs and names. When a model changes, change how they are read, and never what must be found."""
    return [[subject, fact] for subject, some in _facts_by_subject().items() for fact in some]


def _facts_by_subject():
    def rows(queryset, *columns):
        return sorted(map(list, queryset.values_list(*columns)), key=str)

    rules = CategoryPair.objects.filter(origin__in=["librarian", "import"])
    pair = ("anchor__sku", "product__sku")
    sku = dict(Product.objects.values_list("id", "sku"))
    return {
        "shop": rows(Shop.objects, "name", "allowed_origins"),
        "people": [
            [name, role, check_password(PASSWORD, hashed)]
            for name, role, hashed in rows(User.objects, "username", "role", "password")
        ],
        "products": rows(Product.objects, "sku", "title", "category__path"),
        "counts": [["variants", Variant.objects.count()], ["events", Event.objects.count()]],
        "bought": [sku[pk] for pk in histories(["ann"])["ann"].bought_ids],
        "rules": rows(rules, "a__path", "b__path", "rule", "reason"),
        "labels": rows(Label.objects, "pair__study__name", "pair__anchor__sku", "pair__product__sku", "answer"),
        "settled": rows(Settlement.objects, *pair, "relevant"),
        "collections": [
            [*columns, [sku[pk] for pk in members]]
            for *columns, members in rows(Collection.objects, "anchor__sku", "state", "name", "reason", "members")
        ],
        "pins": rows(Pin.objects, *pair),
        "hides": rows(Hide.objects, *pair, "origin"),
        "boosts": rows(Boost.objects, "effect", "tag"),
        "history": rows(Edit.objects.exclude(author=None), "author__username", "summary"),
        "storefront": _storefront(sku[min(sku)]),
    }


def reopen():
    """What `serve` does with a stored release that this version cannot read, but quickly."""
    rebuild_unreadable_release()
    if Job.objects.filter(kind="refresh", state="waiting").exists():
        run_here("refresh", quick=True)
    assert engine().release.id == Release.objects.get(state="live").pk
    print(json.dumps(facts()))


def _storefront(anchor):
    """What people decided, which no ranker changes: who is let in, how a list starts, and the collection."""

    def call(name, key="Server"):
        headers = {"Authorization": f"Bearer {KEYS[key]}", "Host": "localhost"}
        return Client(headers=headers).get(f"/api/v1/{name}", {"sku": anchor, "limit": 100})

    engine()
    listed, collection = (
        [item["sku"] for item in call(name).json()["items"]] for name in ("complements", "collection")
    )
    return [
        ["revoked key", call("complements", "Old server").status_code],
        ["first", listed[:2]],
        ["collection", collection],
    ]
