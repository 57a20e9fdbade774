"""The release's proposals under today's rules, and approving many at once."""

from collections.abc import Callable

import numpy as np

from apps.core.edits import editing
from apps.core.models import Edit, Topic, User
from apps.merchandising.models import Collection
from apps.review.board import Board
from ml.arrays import NO_ROWS, Rows
from ml.intact import intact


def proposed(board: Board, anchors: Rows, progress: Callable[[float], None] = lambda share: None) -> list[Collection]:
    """Unsaved and without a state. Where a member may no longer be shown, the next best has taken its place."""
    engine, collections = board.engine, []
    whole = intact(engine.rules, anchors, board.proposals[anchors])
    for done, anchor in enumerate(anchors.tolist()):
        progress(done / len(anchors))
        members = board.proposals[anchor][board.proposals[anchor] >= 0]
        doubted = np.isin(members, engine.curation.not_relevant.get(anchor, NO_ROWS))
        if engine.release and (not whole[done] or doubted.any() or len(members) == 0):
            members = engine.answers.proposal(anchor, kept=members[~doubted]).members
        ids = engine.shelf.ids[members].tolist()
        collection = Collection(anchor_id=int(engine.shelf.ids[anchor]), members=ids)
        note_proposal(board, collection)
        collections.append(collection)
    return collections


def note_proposal(board: Board, collection: Collection) -> None:
    """Record that today's proposal has been seen, so that it is not suggested."""
    shelf = board.engine.shelf
    anchor = int(shelf.rows(collection.pk))
    members = board.proposals[anchor]
    collection.proposed = shelf.ids[members[members >= 0]].tolist()
    collection.confidence = round(float(board.confidence[anchor]), 4)


def approve_all(author: User, collections: list[Collection]) -> Edit:
    """As one step. An anchor that someone has decided on meanwhile keeps that decision."""
    with editing(author, "", Topic.CURATION) as editor:
        decided = set(Collection.objects.filter(pk__in=[one.pk for one in collections]).values_list("pk", flat=True))
        fresh = [collection for collection in collections if collection.members and collection.pk not in decided]
        for collection in fresh:
            collection.state = Collection.State.APPROVED
        editor.save(*fresh)
        editor.edit.summary = f"Approved {len(fresh):,} collection{'' if len(fresh) == 1 else 's'} at once"
    return editor.edit
