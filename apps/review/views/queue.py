from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from apps.catalog.search import brands
from apps.core.access import Request, for_roles
from apps.core.edits import WHILE_WAITING
from apps.core.errors import Conflict
from apps.core.models import Role
from apps.core.screens import done, page_of
from apps.jobs.queue import enqueue
from apps.merchandising import decisions
from apps.merchandising.forms import valid
from apps.merchandising.models import Collection
from apps.recommend.engine import engine
from apps.review.board import Board
from apps.review.forms import AnchorForm, BulkForm, QueueForm
from apps.review.looks import collections_of, looks_of
from apps.review.proposals import approve_all, proposed
from apps.review.queue import CONFIDENCE, Queue

SAMPLE = 5


def queue_of(request: Request, board: Board) -> Queue:
    return Queue(board, **{name: value for name, value in valid(QueueForm(request.GET)).items() if value})


def filters_of(request: Request, queue: Queue) -> str:
    """The query string that keeps a merchandiser in this queue."""
    kept = request.GET.copy()
    for name in [name for name in kept if name not in QueueForm.base_fields or not kept[name]]:
        del kept[name]
    kept["status"] = queue.status
    return f"?{kept.urlencode()}"


@for_roles(Role.MERCHANDISER)
def collections(request: Request) -> HttpResponse:
    board = Board(engine())
    queue = queue_of(request, board)
    page = page_of(request, queue.anchors, 20)
    context = {
        "queue": queue,
        "filters": filters_of(request, queue),
        "counts": queue.counts(),
        "page": page,
        "looks": looks_of(board, collections_of(board, queue.anchors[page.start_index() - 1 : page.end_index()])),
        "brands": brands(board.engine.shelf),
        "confidences": list(CONFIDENCE),
        "has_release": board.engine.release is not None,
    }
    return render(request, "review/collections.html", context)


@for_roles(Role.MERCHANDISER)
def bulk(request: Request) -> HttpResponse:
    board = Board(engine())
    queue, release = queue_of(request, board), board.engine.release
    anchors = queue.anchors[board.undecided[queue.anchors]]
    if request.method != "POST":
        spread = anchors[:: max(len(anchors) // SAMPLE, 1)][:SAMPLE]
        sample = looks_of(board, proposed(board, spread))
        drafts = len(queue.anchors) - len(anchors)
        context = {"count": len(anchors), "drafts": drafts, "sample": sample, "release": release}
        return render(request, "review/bulk.html", context)
    seen = valid(BulkForm(request.POST))
    if not release or release.id != seen["release"] or len(anchors) > seen["count"]:
        raise Conflict("The proposals have changed since they were counted. Close this and look at them again.")
    if len(anchors) <= WHILE_WAITING:
        done(request, approve_all(request.user, proposed(board, anchors)))
    else:
        ids = board.engine.shelf.ids[anchors].tolist()
        enqueue("approve", author=request.user, anchor_ids=ids, release_id=release.id)
        messages.warning(
            request, f"Approving {len(ids):,} collections. Jobs shows the progress, and History undoes it."
        )
    return HttpResponseClientRefresh()


@require_POST
@for_roles(Role.MERCHANDISER)
def start(request: Request) -> HttpResponse:
    """An empty draft, unless someone has decided on this anchor already."""
    anchor = valid(AnchorForm(request.POST))["anchor"]
    empty = Collection(anchor=anchor, state=Collection.State.DRAFT)
    try:
        done(request, decisions.decide(request.user, empty, seen="", summary=f"Started a collection for {anchor}"))
    except Conflict:
        messages.info(request, f"{anchor} has a collection already.")
    return redirect(reverse("look", args=[anchor.pk]))
