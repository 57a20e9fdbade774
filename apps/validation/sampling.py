"""Chooses a study's anchors and freezes what each method recommends for them."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from django.db import transaction

from apps.catalog.models import SupplierMember
from apps.core.bulk import read_frame
from apps.core.errors import Refused
from apps.core.locks import Lock, hold_until_commit
from apps.recommend.complements import require_strategy
from apps.recommend.engine import Engine, engine
from apps.releases import live
from apps.validation.models import Method, Pair, Settlement, Study
from apps.validation.results import FEWEST_ANCHORS
from ml.arrays import NO_ROWS, Mask, Rows, as_rows
from ml.curation import Curation
from ml.digest import FIRST
from ml.listing import Origin
from ml.sieve import ANYTHING
from ml.source import Query
from ml.strategies import BLEND

Lists = dict[Method, Rows]


def freeze(study: Study, progress: Callable[[float], None] = lambda share: None) -> None:
    """Open a study that is being prepared."""
    shop, rng, methods = engine(), np.random.default_rng(), list(study.methods.select_related("release"))
    learned = _learned(shop, methods)
    withheld = _either_way(learned)
    engines = _engines(shop, methods, withheld)
    sample: dict[int, Lists] = {}
    passed_over = 0
    turns = deque(iter(anchors.tolist()) for anchors in _anchors(shop, study, learned[:, 0], rng))
    while turns and len(sample) < study.size:
        progress(len(sample) / study.size)
        if (anchor := next(turns[0], None)) is None:
            turns.popleft()
        elif lists := _lists(engines, study.subject, anchor):
            sample[anchor] = lists
            turns.rotate()
        else:
            passed_over += 1
    if len(sample) < FEWEST_ANCHORS:
        raise Refused(
            f"A study needs {FEWEST_ANCHORS} anchors that every method can answer, and there are {len(sample)}. "
            "Choose more root categories, other anchors or other methods."
        )
    note = _departures(study, len(sample), passed_over, len(sample.keys() & withheld.keys()))
    # Ids and order are all that a validator's browser learns of a pair, so both are drawn by chance.
    pairs = [pair for a in rng.permutation(list(sample)).tolist() for pair in _pairs(shop, study, a, sample[a], rng)]
    with transaction.atomic():
        hold_until_commit(Lock.EDITS)
        if Study.objects.filter(pk=study.pk, state=Study.State.PREPARING).update(state=Study.State.OPEN, note=note):
            Pair.objects.bulk_create(pairs, batch_size=2000)
    study.refresh_from_db()


def _learned(shop: Engine, methods: list[Method]) -> Rows:
    """The anchors and products, in two columns, whose labels one of the releases may have learned from."""
    made = max(method.release.created for method in methods if method.release)
    ids = read_frame(Settlement.objects.filter(since__lte=made), {"anchor_id": pl.Int64, "product_id": pl.Int64})
    return shop.shelf.rows(ids.to_numpy())


def _either_way(pairs: Rows) -> dict[int, Rows]:
    others = defaultdict(list)
    for anchor, product in pairs.tolist():
        others[anchor].append(product)
        others[product].append(anchor)
    return {anchor: np.array(rows) for anchor, rows in others.items()}


def _engines(shop: Engine, methods: list[Method], withheld: dict[int, Rows]) -> dict[Method, Engine]:
    """Each method without the corrections that people made to the live lists."""
    bare = replace(shop, rules=replace(shop.rules, hidden_here={}), curation=Curation(not_relevant=withheld))
    releases = {method.release for method in methods if method.release}
    by_release: dict[int | None, Engine] = {
        release.pk: bare.with_release(live.load(release, shop.shelf)) for release in releases
    }
    for method in methods:
        require_strategy(by_release[method.release_id], method.strategy)
    return {method: by_release[method.release_id] for method in methods}


def _lists(engines: dict[Method, Engine], subject: str, anchor: int) -> Lists:
    """Empty unless every method has something, so that all are compared on the same anchors."""
    lists = {}
    for method in sorted(engines, key=lambda method: method.strategy == BLEND):  # the slowest, and never empty, last
        lists[method] = _shown(engines[method], method, subject, anchor)
        if not len(lists[method]):
            return {}
    return lists


def _shown(shop: Engine, method: Method, subject: str, anchor: int) -> Rows:
    query, answers = Query(np.array([anchor])), shop.answers
    if method.raw:
        unwanted = np.append(shop.curation.not_relevant.get(anchor, NO_ROWS), anchor)
        ranking = answers.rank(query, ANYTHING.narrowed(shop.rules.catalog.for_sale.take), method.strategy)
        return ranking.rows[~np.isin(ranking.rows, unwanted)][:FIRST]
    if subject == Study.Subject.COLLECTIONS:
        return answers.proposal(anchor, method.strategy).members
    # The best sellers that fill a short list are part of blend, and no other strategy's merit.
    items = answers.complements(query, FIRST, method.strategy)
    return as_rows(item.row for item in items if method.strategy == BLEND or item.origin is not Origin.FALLBACK)


def _anchors(shop: Engine, study: Study, learned: Rows, rng: np.random.Generator) -> list[Rows]:
    """For each chosen root, or for the whole shop: in random order, those without learned labels first."""
    roots = shop.rules.tree.root[shop.rules.catalog.category]
    fits = shop.rules.catalog.for_sale & _fits_links(shop, study.links)
    anchors = rng.permutation(np.flatnonzero(fits))
    anchors = anchors[np.argsort(np.isin(anchors, learned), kind="stable")]
    chosen = np.flatnonzero(shop.shelf.categories["id"].is_in(study.roots).to_numpy())
    return [anchors[roots[anchors] == root] for root in chosen] if study.roots else [anchors]


def _fits_links(shop: Engine, links: str) -> Mask:
    if links == Study.Links.ANY:
        return np.ones(len(shop.shelf), bool)
    members = read_frame(SupplierMember.objects.all(), {"collection_id": pl.Int64, "product_id": pl.Int64})
    linked = np.isin(shop.shelf.ids, members.filter(pl.len().over("collection_id") > 1)["product_id"])
    return linked == (links == Study.Links.WITH)


def _pairs(shop: Engine, study: Study, anchor: int, lists: Lists, rng: np.random.Generator) -> Iterator[Pair]:
    ids, root = shop.shelf.ids, int(shop.rules.tree.root[shop.rules.catalog.category[anchor]])
    for row in rng.permutation(np.unique(np.concatenate(list(lists.values())))).tolist():
        yield Pair(
            study=study,
            anchor_id=int(ids[anchor]),
            product_id=int(ids[row]),
            root=shop.shelf.categories["name"][root] if root >= 0 else "",
            methods=[method.pk for method, rows in lists.items() if row in rows],
            wanted=study.validators,
        )


def _departures(study: Study, sampled: int, passed_over: int, with_learned: int) -> str:
    sentences = {
        f"Only {sampled:,} of the {study.size:,} anchors could be found.": sampled < study.size,
        f"Anchors passed over because a method had nothing for them: {passed_over:,}.": passed_over,
        f"Anchors where pairs that a release had learned from were withheld: {with_learned:,}.": with_learned,
    }
    return " ".join(sentence for sentence, holds in sentences.items() if holds)
