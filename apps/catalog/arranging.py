"""Adding, renaming and moving categories. Each old path stays as an alias, so the shop's next file still finds it."""

from apps.catalog.models import SEPARATOR, Category, CategoryAlias
from apps.catalog.search import branch
from apps.core.edits import Editor, editing, expect
from apps.core.errors import Refused
from apps.core.models import Edit, Topic, User

LONGEST_PATH = 1000  # bytes


def as_it_is(category_id: int) -> Category:
    if category := Category.objects.filter(pk=category_id).select_related("parent").first():
        return category
    raise Refused("That category is gone: someone has merged it into another.")


def add_category(author: User, *, name: str, parent: Category | None) -> Edit:
    with editing(author, "", Topic.CATALOG) as editor:
        parent = parent and as_it_is(parent.pk)
        category = Category(name=name, parent=parent, path=_free_path(parent, name))
        editor.save(category)
        editor.edit.summary = f"Added the category {category}"
    return editor.edit


def rename(author: User, category_id: int, *, name: str, seen: str) -> Edit:
    with editing(author, "", Topic.CATALOG) as editor:
        expect(category := as_it_is(category_id), seen)
        editor.edit.summary = f"Renamed {category} to {name}"
        relocate(editor, category, category.parent, name)
    return editor.edit


def move(author: User, category_id: int, *, parent: Category | None, seen: str) -> Edit:
    with editing(author, "", Topic.CATALOG) as editor:
        expect(category := as_it_is(category_id), seen)
        parent = parent and as_it_is(parent.pk)
        if parent and branch(category).contains(parent):
            raise Refused("A category cannot move into itself, or into one below it.")
        editor.edit.summary = f"Moved {category} to {parent or 'the top'}"
        relocate(editor, category, parent, category.name)
    return editor.edit


def relocate(editor: Editor, category: Category, parent: Category | None, name: str) -> None:
    if (category.parent_id, category.name) == (parent and parent.pk, name):
        return
    path, moved = _free_path(parent, name), list(branch(category))
    keep_paths(editor, {each.path: each for each in moved})
    for each in moved:
        each.path = _within_limit(path + each.path.removeprefix(category.path))
        if each == category:
            each.name, each.parent = name, parent
    editor.save(*moved, fields=["name", "parent", "path"])


def keep_paths(editor: Editor, categories: dict[str, Category]) -> None:
    """A path that is an alias already was the shop's name for another category first, and stays so."""
    taken = set(CategoryAlias.objects.filter(path__in=categories).values_list("path", flat=True))
    editor.save(*(CategoryAlias(path=path, category=each) for path, each in categories.items() if path not in taken))


def _free_path(parent: Category | None, name: str) -> str:
    if ">" in name:
        raise Refused("A name cannot hold “>”, which parts the levels of a path.")
    path = _within_limit(parent.path + SEPARATOR + name if parent else name)
    if Category.objects.filter(path=path).exists():
        raise Refused(f"There is a category {path} already. Merge the two, or choose another name.")
    return path


def _within_limit(path: str) -> str:
    if len(path.encode()) > LONGEST_PATH:
        raise Refused(f"That would make a path of more than {LONGEST_PATH:,} bytes.")
    return path
