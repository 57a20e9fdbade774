"""Setting a rule on one pair of categories or on many, with its effect shown before it is saved."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.urls import reverse

from apps.catalog.models import SEPARATOR, Category, Product
from apps.catalog.search import find_categories, meant_categories
from apps.core.access import Request
from apps.core.errors import Refused
from apps.core.screens import back, done, refusals_on
from apps.library.forms import PairsForm
from apps.library.views.parts import for_librarians, outline_of
from apps.recommend.engine import Engine, engine
from apps.recommend.impact import impact
from apps.rules import pairs
from apps.rules.matrix import standing
from apps.rules.models import CategoryPair
from apps.rules.pairs import Ends, Ruling, State

OFFERED = 60
MOST_A_SIDE = 50


@for_librarians
def rule(request: Request) -> HttpResponse:
    """Each tick and keystroke posts the whole form and takes back the part that it changes. Only Save stores."""
    data = request.POST.copy() if request.method == "POST" else _opening(request)
    if (side := data.get("tick_all")) in ("a", "b"):
        data.setlist(side, [*data.getlist(side), *_highest(meant_categories(data.get(f"{side}_q", "")))])
    form, shop = PairsForm(data), engine()
    form.is_valid()
    chosen = {side: list(form.cleaned_data.get(side, ())) for side in "ab"}
    rulings: dict[Ends, Ruling] = {}
    with refusals_on(form):
        said = Ruling(*(form.cleaned_data.get(name, "") for name in ("rule", "reason", "attribute")))
        rulings = dict.fromkeys(pairs.across(*([one.pk for one in chosen[side]] for side in "ab")), said)
        if "save" in data and request.method == "POST" and not form.errors:
            if not rulings:
                raise Refused("Tick a category on each side.")
            done(request, pairs.set_pairs(request.user, rulings, seen=data.get("seen", "").split()))
            return back(request) if data.get("next") else redirect("rules")
    may_ask = rulings and said.rule == "goes with"
    context = {
        "form": form,
        "sides": [_side(shop, side, chosen[side], data.get(f"{side}_q", "")) for side in "ab"],
        "attributes": pairs.attributes_in_common(shop.shelf, *chosen.values()) if may_ask else [],
        "next": data.get("next", ""),
    }
    return render(request, "library/rule.html", context | (_effect(shop, rulings) if rulings else {}))


def _opening(request: Request) -> QueryDict:
    """The form as a link opens it: with what its one pair says now."""
    data = request.GET.copy()
    data["next"] = sender if (sender := back(request).url) != "/" and reverse("rule") not in sender else ""
    ids = sorted(int(pk) for side in "ab" if (pk := data.get(side, "")).isdecimal())
    pair = pairs.stored([(ids[0], ids[1])]).get((ids[0], ids[1])) if len(ids) == 2 else None
    pair = None if pair and pair.is_hint else pair
    data["rule"] = pair.rule if pair else "never"
    data["reason"], data["attribute"] = (pair.reason, pair.attribute) if pair else ("", "")
    return data


def _highest(found: QuerySet[Category]) -> list[str]:
    """A rule on a category holds for all below it."""
    paths = dict(found.values_list("path", "pk"))
    return [str(pk) for path, pk in paths.items() if path.rpartition(SEPARATOR)[0] not in paths][:MOST_A_SIDE]


def _side(shop: Engine, name: str, chosen: list[Category], words: str) -> dict[str, Any]:
    outline, ticked = outline_of(shop), [one.pk for one in chosen]
    found = list(find_categories(words).exclude(pk__in=ticked).values_list("pk", flat=True)[:OFFERED])
    offered = found if words.strip() or not chosen else []
    lines = [(outline.line(outline.nodes[pk]), pk in ticked) for pk in ticked + offered if pk in outline.nodes]
    return {"name": name, "words": words, "lines": lines, "may_tick_all": bool(words.strip()) and len(found) > 1}


def _is_overruled(pair: CategoryPair, ruling: Ruling) -> bool:
    return pair.state == State.ACTIVE and (pair.rule, pair.attribute) != (ruling.rule, ruling.attribute)


def _effect(shop: Engine, rulings: dict[Ends, Ruling]) -> dict[str, Any]:
    now, drafts, outline = pairs.stored(rulings), pairs.drafted(rulings), outline_of(shop)
    effect = impact(shop, drafts)
    ids = {row: int(shop.shelf.ids[row]) for one in effect.examples for row in one[:2]}
    products = Product.objects.select_related("category").in_bulk(ids.values())
    context = {
        "pair_count": len(rulings),
        "seen": " ".join(map(pairs.stamp, now.values())),
        "replaced": [pair for ends, pair in now.items() if _is_overruled(pair, rulings[ends])],
        "effect": effect,
        "examples": [(products[ids[one.anchor]], products[ids[one.product]], one) for one in effect.examples],
    }
    if len(rulings) == 1:
        a, b = (outline.nodes[pk] for pk in next(iter(rulings)))
        context["today"] = standing(outline, a, b, *outline.tree.deciding(a, [b])[0])[1]
    return context
