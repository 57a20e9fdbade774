"""Merging one category into another, with its products, subcategories, old names, rules and all else that names it."""

from apps.catalog.arranging import as_it_is, keep_paths, relocate
from apps.catalog.models import Category
from apps.catalog.search import branch
from apps.core.edits import Editor, editing, expect
from apps.core.errors import Refused
from apps.core.models import Edit, Topic, User
from apps.rules.models import CategoryPair, CollectionConstraints
from apps.rules.pairs import naming


def merge(author: User, category_id: int, *, into: Category, seen: str) -> Edit:
    with editing(author, "", Topic.CATALOG) as editor:
        expect(source := as_it_is(category_id), seen)
        if branch(source).contains(target := as_it_is(into.pk)):
            raise Refused("A category cannot be merged into itself, or into one below it.")
        editor.edit.summary = f"Merged {source} into {target}"
        _merge(editor, source, target, set())
    return editor.edit


def _merge(editor: Editor, source: Category, target: Category, leaving: set[Category]) -> None:
    leaving = leaving | {source}
    for child in list(source.children.all()):
        if twin := target.children.filter(name=child.name).first():
            _merge(editor, child, target if twin in leaving else twin, leaving)
        else:
            relocate(editor, child, target, child.name)
    _carry_pairs(editor, source, target)
    _carry_constraints(editor, source, target)
    _carry_the_rest(editor, source, target)
    keep_paths(editor, {source.path: target})
    editor.delete(source)


def _carry_pairs(editor: Editor, source: Category, target: Category) -> None:
    """Where both have a pair with one category, the firmer stays. Learned pairs are left to the next refresh."""
    theirs = {(pair.a_id, pair.b_id): pair for pair in naming([target.pk])}
    gone, carried = [], []
    for pair in naming([source.pk]):
        a, b = sorted(target.pk if end == source.pk else end for end in (pair.a_id, pair.b_id))
        rival = theirs.get((a, b))
        between_the_two = {pair.a_id, pair.b_id} == {source.pk, target.pk}
        if pair.is_learned or between_the_two or (rival and _firmness(rival) >= _firmness(pair)):
            gone.append(pair)
            continue
        gone += [rival] if rival else []
        pair.a_id, pair.b_id = a, b
        carried.append(pair)
    editor.delete(*gone)
    editor.save(*carried, fields=["a", "b"])


def _firmness(pair: CategoryPair) -> tuple[bool, bool, bool]:
    return not pair.is_learned, pair.state == CategoryPair.State.ACTIVE, pair.rule == CategoryPair.Rule.NEVER


def _carry_constraints(editor: Editor, source: Category, target: Category) -> None:
    for row in CollectionConstraints.objects.filter(root=source):
        editor.delete(row)
        if not target.parent_id and not CollectionConstraints.objects.filter(root=target).exists():
            row.root = target
            editor.save(row)


def _carry_the_rest(editor: Editor, source: Category, target: Category) -> None:
    """Products, aliases, boosts: found by their keys, since some belong to apps that this one may not import."""
    for relation in Category._meta.get_fields(include_hidden=True):
        if relation.auto_created and not relation.concrete and hasattr(relation, "field"):
            key = relation.field
            rows = list(key.model._default_manager.filter(**{key.name: source}).only(key.name))
            for row in rows:
                setattr(row, key.name, target)
            editor.save(*rows, fields=[key.name])
