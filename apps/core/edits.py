"""Every change that a person makes goes through here, which gives it an author, a history and a way back."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from django.apps import apps
from django.core.serializers.json import DjangoJSONEncoder
from django.db import IntegrityError, connection, transaction
from django.db.models import Field, Func, IntegerField, Model, ProtectedError, QuerySet
from django.utils.module_loading import autodiscover_modules

from apps.core.bulk import update_rows
from apps.core.changes import announce
from apps.core.errors import Conflict, Refused
from apps.core.locks import Lock, hold_unless_importing, hold_until_commit
from apps.core.models import Edit, Role, Topic, User

Columns = dict[str, Any]
UndoHook = Callable[[Edit, list[Any]], None]

WHILE_WAITING = 300  # rows; a step of more is taken by a job
IMPORT_WAIT_SECONDS = 2
DEPENDED_ON = "That cannot be undone, because later changes depend on it."
ROLE_OF_TOPIC: dict[str, str] = {
    Topic.CATALOG: Role.LIBRARIAN,
    Topic.RULES: Role.LIBRARIAN,
    Topic.CURATION: Role.MERCHANDISER,
    Topic.RELEASE: Role.MERCHANDISER,
    Topic.ACCESS: Role.ADMIN,
}
_ENCODER = DjangoJSONEncoder()
_undo_hooks: dict[type[Model], list[UndoHook]] = defaultdict(list)


class Editor:
    """Saves and deletes rows, and remembers how they were. Delete what depends on a row before the row.

    A model of which every process holds rows by product names that product's id in `concerns`.
    """

    def __init__(self, edit: Edit) -> None:
        self.edit = edit
        self.products: set[int] = set()

    def save(self, *rows: Model, fields: Iterable[str] | None = None) -> None:
        """Store rows of one model. With `fields`, only those are written, and only they are reverted."""
        if not rows:
            return
        model = type(rows[0])
        names = list(fields or (field.name for field in _stored_fields(model) if not field.primary_key))
        stored = model._default_manager.only(*names).in_bulk([row.pk for row in rows if row.pk is not None])
        new, old = [row for row in rows if row.pk not in stored], [row for row in rows if row.pk in stored]
        update_rows(old, names)
        model._default_manager.bulk_create(new, batch_size=2000)
        for row in new:
            self._note(row, None, _columns(row))
        for row in old:
            before, after = _columns(stored[row.pk], names), _columns(row, names)
            if before != after:
                self._note(row, before, after)

    def delete(self, *rows: Model) -> None:
        """Delete rows of one model."""
        for row in rows:
            self._note(row, _columns(row), None)
        if rows:
            type(rows[0])._default_manager.filter(pk__in=[row.pk for row in rows]).delete()

    def _note(self, row: Model, before: Columns | None, after: Columns | None) -> None:
        self.edit.rows.append([row._meta.label_lower, row.pk, before, after])
        if product := getattr(row, "concerns", None):
            self.products.add(product)


@contextmanager
def editing(author: User | None, summary: str, *topics: str, role: str = "") -> Iterator[Editor]:
    """One step of the history, in one transaction. Steps run one at a time, so what a step reads stays true.

    `role` is who may take the step and undo it, by default the role of its first topic. The author is looked up again,
    because a job may run after they have lost the role.
    """
    role = role or ROLE_OF_TOPIC[topics[0]]
    with transaction.atomic():
        if Topic.CATALOG in topics:
            hold_unless_importing(Lock.CATALOG, seconds=IMPORT_WAIT_SECONDS)
        hold_until_commit(Lock.EDITS)
        if author and not any(person.acts_as(role) for person in User.objects.filter(pk=author.pk, is_active=True)):
            raise Refused(f"{author} may no longer make this change.")
        editor = Editor(Edit(author=author, summary=summary, topics=list(topics), role=role, rows=[]))
        yield editor
        if editor.edit.rows:
            editor.edit.save()
            announce(*topics, products=editor.products)


def version(row: Model | None) -> str:
    """What a form carries so that `expect` can tell that someone else came first."""
    return "" if row is None else json.dumps(_columns(row), sort_keys=True)


def expect(row: Model | None, seen: str) -> None:
    if version(row) != seen:
        raise Conflict("Someone else changed this while you had it open.")


def sized(edits: QuerySet[Edit]) -> QuerySet[Any]:
    """With the number of their rows as `size`, and without the rows, which may be a hundred thousand."""
    return edits.defer("rows").annotate(size=Func("rows", function="jsonb_array_length", output_field=IntegerField()))


def after_undo(model: type[Model]) -> Callable[[UndoHook], UndoHook]:
    """Declares, in an app's undo.py, a function that holds an undo or a redo to the rules of the model's actions.

    It runs before the commit, with the reverted step and the rows of this model that were restored or deleted.
    Raising `Refused` rolls the undo back.
    """

    def declare(hook: UndoHook) -> UndoHook:
        _undo_hooks[model].append(hook)
        return hook

    return declare


def revert(edit: Edit, author: User) -> Edit:
    """Undo a step as a new step, unless something it wrote has been changed since."""
    verb, _, step = edit.summary.partition(": ")
    summary = f"{'Redid' if verb == 'Undid' else 'Undid'}: {step if edit.reverts_id else edit.summary}"
    autodiscover_modules("undo")
    try:
        with editing(author, summary, *edit.topics, role=edit.role) as editor:
            if Edit.objects.filter(reverts=edit).exists():
                raise Conflict("That has been undone already.")
            editor.edit.reverts = edit
            changed: dict[type[Model], list[Model]] = defaultdict(list)
            for model, steps in _runs(reversed(edit.rows)):
                changed[model] += _put_back(editor, model, steps)
            connection.check_constraints()  # Postgres would check foreign keys only when the caller commits.
            for model, rows in changed.items():
                for hook in _undo_hooks[model]:
                    hook(edit, rows)
    except (IntegrityError, ProtectedError) as error:
        raise Conflict(DEPENDED_ON) from error
    return editor.edit


def _runs(rows: Iterable[list[Any]]) -> Iterator[tuple[type[Model], dict[Any, tuple[Any, Any]]]]:
    """Neighbouring notes on distinct rows of one model, which can be put back together."""
    label, steps = "", dict[Any, tuple[Any, Any]]()
    for row_label, pk, before, after in rows:
        if steps and (row_label != label or pk in steps):
            yield apps.get_model(label), steps
            steps = {}
        label, steps[pk] = row_label, (before, after)
    if steps:
        yield apps.get_model(label), steps


def _put_back(editor: Editor, model: type[Model], steps: dict[Any, tuple[Any, Any]]) -> list[Model]:
    """Returns the rows that it deleted or restored."""
    stored = model._default_manager.in_bulk(list(steps))
    gone, restored = [], defaultdict(list)
    for pk, (before, after) in steps.items():
        row = stored.get(pk)
        if (row and _columns(row, after)) != after:
            raise Conflict("That cannot be undone, because it has been changed again since.")
        row = row or model(pk=pk)
        if before is None:
            gone.append(row)
            continue
        for field in _stored_fields(model):
            if field.name in before:
                setattr(row, field.attname, field.to_python(before[field.name]))
        restored[tuple(name for name in before if name != model._meta.pk.name)].append(row)
    if gone and _has_dependents(model, gone):
        raise Conflict(DEPENDED_ON)
    editor.delete(*gone)
    for names, rows in restored.items():
        editor.save(*rows, fields=names)
    return [*gone, *(row for rows in restored.values() for row in rows)]


def _has_dependents(model: type[Model], rows: list[Model]) -> bool:
    return any(
        relation.field.model._default_manager.filter(**{f"{relation.field.name}__in": rows}).exists()
        for relation in model._meta.get_fields(include_hidden=True)
        if relation.auto_created and not relation.concrete and hasattr(relation, "field")
    )


@cache
def _stored_fields(model: type[Model]) -> list[Field[Any, Any]]:
    return [field for field in model._meta.fields if not field.generated]


def _columns(row: Model, names: Iterable[str] | None = None) -> Columns:
    """The row as it reads back from JSON, so that it compares with a stored note."""
    fields = [field for field in _stored_fields(type(row)) if names is None or field.name in names]
    return json.loads(_ENCODER.encode({field.name: getattr(row, field.attname) for field in fields}))
