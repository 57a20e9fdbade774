"""What an undo of a change to the category tree must keep to."""

from apps.catalog.models import Category
from apps.core.edits import DEPENDED_ON, after_undo
from apps.core.errors import Conflict
from apps.core.models import Edit


@after_undo(Category)
def keep_the_tree_whole(edit: Edit, rows: list[Category]) -> None:
    """This also rules out a cycle, because each path must be longer than its parent's."""
    if not Category.is_whole():
        raise Conflict(DEPENDED_ON)
