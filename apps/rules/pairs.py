"""A librarian's changes to the category pairs."""

from collections.abc import Collection, Iterable
from copy import copy
from dataclasses import dataclass
from itertools import product
from zlib import crc32

from django.db.models import Prefetch, Q, QuerySet

from apps.catalog.attributes import any_has, attribute_names
from apps.catalog.models import Category
from apps.catalog.search import branch, words_in
from apps.catalog.shelf import Shelf
from apps.core.edits import editing, version
from apps.core.errors import Conflict, Refused
from apps.core.models import Edit, Topic, User
from apps.rules.models import CategoryPair

Origin, Rule, State = CategoryPair.Origin, CategoryPair.Rule, CategoryPair.State
Ends = tuple[int, int]

MOST_AT_ONCE = 2500


@dataclass(frozen=True)
class Ruling:
    """What a librarian says of a pair. Without a rule, that there is to be none."""

    rule: str
    reason: str = ""
    attribute: str = ""


def naming(category_ids: Collection[int]) -> QuerySet[CategoryPair]:
    return CategoryPair.objects.filter(Q(a__in=category_ids) | Q(b__in=category_ids))


def find_pairs(text: str) -> QuerySet[CategoryPair]:
    """Those with every word in one of their two paths or in their reason. Starter rules come last."""
    words = (Q(a__path__icontains=w) | Q(b__path__icontains=w) | Q(reason__icontains=w) for w in words_in(text))
    ends = (Prefetch(end, Category.objects.select_related("parent")) for end in "ab")
    found = CategoryPair.objects.filter(*words).prefetch_related(*ends)
    return found.alias(starter=Q(origin=Origin.STARTER)).order_by("starter", "-rule", "-id")


def across(ours: Collection[int], theirs: Collection[int]) -> list[Ends]:
    """Every category of one side with every category of the other."""
    if len(ours) * len(theirs) > MOST_AT_ONCE:
        raise Refused(f"That is more than {MOST_AT_ONCE:,} pairs. Choose categories higher in the tree.")
    return sorted({(min(ends), max(ends)) for ends in product(ours, theirs)})


def stored(ends: Collection[Ends]) -> dict[Ends, CategoryPair]:
    near = CategoryPair.objects.filter(a__in={a for a, _ in ends}, b__in={b for _, b in ends}).select_related("a", "b")
    wanted = set(ends)
    return {(pair.a_id, pair.b_id): pair for pair in near if (pair.a_id, pair.b_id) in wanted}


def stamp(pair: CategoryPair) -> str:
    """Short enough for a form to carry one for each of hundreds of pairs."""
    return f"{pair.pk}.{crc32(version(pair).encode()):x}"


def drafted(rulings: dict[Ends, Ruling]) -> list[CategoryPair]:
    """The rows that the rulings would change, as they would be. Nothing is stored."""
    now, rows = stored(rulings), []
    for (a, b), ruling in rulings.items():
        row = copy(now.get((a, b))) or CategoryPair(a_id=a, b_id=b)
        if ruling.rule:
            row.rule, row.reason, row.origin, row.state = ruling.rule, ruling.reason, Origin.LIBRARIAN, State.ACTIVE
            row.attribute = ruling.attribute if ruling.rule == Rule.GOES_WITH else ""
        else:
            row.state = State.REMOVED
        if (ruling.rule or row.pk) and version(row) != version(now.get((a, b))):
            rows.append(row)
    return rows


def set_pairs(author: User, rulings: dict[Ends, Ruling], *, seen: Collection[str] | None, summary: str = "") -> Edit:
    """`seen` holds the stamps of the pairs that the librarian knowingly replaces; None replaces any."""
    with editing(author, summary, Topic.RULES) as editor:
        ids = {end for ends in rulings for end in ends}
        categories = Category.objects.in_bulk(ids)
        if len(categories) < len(ids):
            raise Conflict("Someone else has just merged one of these categories into another.")
        rows = drafted(rulings)
        for old in stored([(row.a_id, row.b_id) for row in rows]).values():
            unseen = seen is not None and stamp(old) not in seen
            if unseen and not old.is_learned:
                raise Conflict(f"Someone else came first, and {_standing(old)}. Save again to replace that.")
        for row in rows:
            row.a, row.b = categories[row.a_id], categories[row.b_id]
        _check_attributes(rows)
        editor.save(*rows)
        editor.edit.summary = summary or _summary(rows)
    return editor.edit


def decide(author: User, stamps: Collection[str], *, keep: bool) -> Edit:
    """Accept, keep or restore the pairs, or else dismiss or remove them."""
    ids = [number for one in stamps if (number := one.partition(".")[0]).isdecimal()]
    with editing(author, "", Topic.RULES) as editor:
        rows = list(CategoryPair.objects.filter(pk__in=ids).select_related("a", "b"))
        if changed := [row for row in rows if stamp(row) not in stamps]:
            raise Conflict(f"Someone else came first, and {_standing(changed[0])}. Nothing was changed.")
        for row in rows:
            row.state = State.ACTIVE if keep else State.REMOVED
            if keep and row.origin == Origin.STARTER and not row.is_hint:  # a kept hint must not become an exception
                row.origin = Origin.LIBRARIAN
        editor.save(*rows, fields=["state", "origin"])
        editor.edit.summary = _summary(rows)
    return editor.edit


def attributes_in_common(shelf: Shelf, ours: Iterable[Category], theirs: Iterable[Category]) -> list[str]:
    return sorted(attribute_names(shelf, branch(*ours)) & attribute_names(shelf, branch(*theirs)), key=str.casefold)


def _check_attributes(rows: list[CategoryPair]) -> None:
    for name in {row.attribute for row in rows if row.state == State.ACTIVE} - {""}:
        asking = [row for row in rows if row.attribute == name]
        if not all(any_has(branch(*side), name) for side in ({row.a for row in asking}, {row.b for row in asking})):
            raise Refused(f"{asking[0].a} and {asking[0].b} do not both have products with the attribute “{name}”.")


def _standing(pair: CategoryPair) -> str:
    said = "removed" if pair.state == State.REMOVED else f"“{pair.rule}”"
    return f"{pair.a.name} × {pair.b.name} is now {said}" + (f" ({pair.reason})" if pair.reason else "")


def _summary(rows: list[CategoryPair]) -> str:
    if not rows:
        return ""
    which = f"{rows[0].a} × {rows[0].b}" if len(rows) == 1 else f"{len(rows):,} category pairs"
    if rows[0].state == State.REMOVED:
        return f"Removed {which}"
    return f"Set {which} to “{rows[0].rule}”" if len({row.rule for row in rows}) == 1 else f"Kept {which}"
