from collections import Counter
from typing import Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from apps.catalog.browsing import products_by_id
from apps.catalog.models import Product
from apps.catalog.search import line_of
from apps.core.access import Request, for_roles
from apps.core.models import Role
from apps.merchandising.models import Hide
from apps.merchandising.pins import pins_of
from apps.recommend.engine import Engine, engine
from apps.recommend.why_not import why_not
from apps.review.board import Board
from apps.review.forms import seal
from apps.review.lists import comparison, entries, idle_pins
from apps.review.looks import Piece, block_words, collections_of, looks_of, sizes_of
from ml.source import VIEWS, Query

SHOWN = 20


@for_roles(Role.MERCHANDISER, Role.LIBRARIAN)
def product(request: Request, product_id: int) -> HttpResponse:
    anchor, now, query, context = _opened(request, product_id)
    board, pins = Board(now), pins_of(anchor)
    [look] = looks_of(board, collections_of(board, query.anchors))
    context |= {
        "look": look,
        "shown": seal(look.collection, ""),
        "entries": entries(now, query, pins, max(SHOWN, len(pins))),
        "idle_pins": idle_pins(now, query, pins),
        "hides": anchor.hides.filter(overruled=False).select_related("product").order_by("-id"),
    }
    for asked in _named(request, "why")[:1]:
        verdict = why_not(now, query, int(now.shelf.rows(asked.pk)))
        words = block_words(now, verdict.block, int(query.anchors[0]), asked) if verdict.block else verdict.words
        context |= {"asked": asked, "verdict": verdict._replace(words=words)}
    return render(request, "review/product.html", context)


@for_roles(Role.MERCHANDISER, Role.LIBRARIAN)
def compare(request: Request, product_id: int) -> HttpResponse:
    _, now, query, context = _opened(request, product_id)
    return render(request, "review/compare.html", context | {"columns": comparison(now, query)})


def _opened(request: Request, product_id: int) -> tuple[Product, Engine, Query, dict[str, Any]]:
    """What both of a product's tabs start from."""
    anchor = get_object_or_404(Product.objects.select_related("category"), pk=product_id)
    history = {kind: _named(request, kind) for kind in ("viewed", "bought")}
    now = engine()
    viewed, bought = (now.shelf.rows([one.pk for one in products]) for products in history.values())
    rebought = now.shelf.rows([one.pk for one, times in Counter(history["bought"]).items() if times > 1])
    context = {
        "product": anchor,
        "piece": Piece(anchor, sizes=sizes_of([anchor.pk]).get(anchor.pk, {})),
        "line": line_of(anchor.category),
        "hidden": Hide.objects.filter(anchor=None, product=anchor).first(),
        "history": [
            (
                kind,
                [(one, [other.pk for other in products[:at] + products[at + 1 :]]) for at, one in enumerate(products)],
            )
            for kind, products in history.items()
        ],
        "has_history": any(history.values()),
        "curates": request.user.acts_as(Role.MERCHANDISER),
        "has_release": now.release is not None,
    }
    return anchor, now, Query(now.shelf.rows([anchor.pk]), viewed, bought, rebought), context


def _named(request: Request, name: str) -> list[Product]:
    given = request.GET.getlist(name)[-VIEWS:]
    ids = [int(pk) for pk in given if pk.isdecimal() and len(pk) < 19]
    found = products_by_id(ids)
    return [found[pk] for pk in ids if pk in found]
