"""What each refresh adds to the rulebook: starter rules, suggested rules and the collections' usual constraints."""

from collections.abc import Iterable

from django.template.defaultfilters import pluralize

from apps.catalog.models import Category
from apps.catalog.shelf import Shelf
from apps.core.edits import Editor, editing
from apps.core.models import Topic
from apps.rules.company import Company
from apps.rules.habits import habits
from apps.rules.lookalikes import lookalikes
from apps.rules.models import CategoryPair, CollectionConstraints
from apps.rules.proposing import Proposed, Proposer, audiences_meet
from apps.rules.slots import read_slots
from ml.snapshot import Snapshot
from ml.tree import Pair, Tree

Origin, Rule, State = CategoryPair.Origin, CategoryPair.Rule, CategoryPair.State


def learn_rules(snapshot: Snapshot, shelf: Shelf) -> bool:
    """Whether it changed anything. What people have decided is left alone."""
    if not len(shelf.categories):
        return False
    names, ids = shelf.categories["name"].to_list(), shelf.categories["id"].to_list()
    slots, meet = read_slots(snapshot, names), audiences_meet(snapshot.rules)
    sets, orders = Company.in_sets(snapshot), Company.among_buyers(snapshot)
    decided = [pair for pair in CategoryPair.objects.filter(a__in=ids, b__in=ids) if not _is_ours(pair)]

    def tree_with(stored: Iterable[CategoryPair], proposed: Iterable[Proposed] = ()) -> Tree:
        nodes = [*shelf.nodes([(pair.a_id, pair.b_id) for pair in stored]).tolist(), *(one[:2] for one in proposed)]
        return Tree(snapshot.rules.tree.parent, tuple(Pair(a, b, never=True) for a, b in nodes))

    def against(rule: str) -> Tree:
        """People removed this rule from these pairs, or gave them the other."""
        return tree_with(
            pair for pair in decided if pair.state == (State.REMOVED if pair.rule == rule else State.ACTIVE)
        )

    starters = list(Proposer(slots, sets, orders, meet, against(Rule.NEVER), against(Rule.GOES_WITH)).pairs())
    visits = Company.in_visits(snapshot)
    suggested = lookalikes(tree_with(decided, starters), names, slots, meet, visits, [sets, orders])
    wanted = [_row(pair, ids, Origin.STARTER, State.ACTIVE) for pair in starters]
    wanted += [_row(pair, ids, Origin.LOOKALIKE, State.SUGGESTED) for pair in suggested]
    usual = {ids[root]: kept for root, kept in habits(snapshot).items()}

    with editing(None, "", Topic.RULES) as editor:
        there = set(Category.objects.values_list("id", flat=True))  # a librarian may have merged some meanwhile
        done = _store_pairs(editor, [pair for pair in wanted if {pair.a_id, pair.b_id} <= there])
        done += _store_habits(editor, {root: kept for root, kept in usual.items() if root in there})
        editor.edit.summary = ", ".join(done).capitalize()
    return editor.edit.pk is not None


def _is_ours(pair: CategoryPair) -> bool:
    return pair.is_learned and pair.origin != Origin.LABELS


def _row(pair: Proposed, ids: list[int], origin: str, state: str) -> CategoryPair:
    a, b = sorted([ids[pair.a], ids[pair.b]])
    rule = Rule.NEVER if pair.never else Rule.GOES_WITH
    return CategoryPair(a_id=a, b_id=b, rule=rule, reason=pair.reason, origin=origin, state=state)


def _store_pairs(editor: Editor, wanted: list[CategoryPair]) -> list[str]:
    def gist(pair: CategoryPair) -> tuple[int, int, str, str]:
        return pair.a_id, pair.b_id, pair.rule, pair.origin

    stored, gists = list(CategoryPair.objects.all()), set(map(gist, wanted))
    gone = [pair for pair in stored if _is_ours(pair) and gist(pair) not in gists]
    taken = {gist(pair)[:2] for pair in stored} - {gist(pair)[:2] for pair in gone}
    new = [pair for pair in wanted if gist(pair)[:2] not in taken]
    editor.delete(*gone)
    editor.save(*new)
    counts = {
        f"{verb} {{:,}} {noun}{{}}": sum(pair.origin == origin for pair in pairs)
        for verb, pairs in (("added", new), ("withdrew", gone))
        for origin, noun in ((Origin.STARTER, "starter rule"), (Origin.LOOKALIKE, "suggestion"))
    }
    return [words.format(count, pluralize(count)) for words, count in counts.items() if count]


def _store_habits(editor: Editor, usual: dict[int, tuple[bool, bool]]) -> list[str]:
    rows = {root: CollectionConstraints(root_id=root) for root in usual} | CollectionConstraints.objects.in_bulk()
    changed = []
    for root, row in rows.items():
        if (kept := usual.get(root, (False, False))) != (row.usually_same_color, row.usually_same_root):
            row.usually_same_color, row.usually_same_root = kept
            changed.append(row)
    editor.save(*changed, fields=["usually_same_color", "usually_same_root"])
    return ["fitted the constraints to the shop's own collections"] if changed else []
