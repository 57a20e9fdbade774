"""One refresh: snapshot, training, the digest, the gate and publishing."""

import time
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from django.db import transaction
from django.utils import timezone

from apps.catalog.shelf import Shelf
from apps.core.errors import Refused
from apps.core.locks import Lock, held
from apps.core.models import Shop
from apps.jobs.courtesy import Courteous
from apps.jobs.kinds import Result
from apps.jobs.progress import Progress
from apps.jobs.queue import enqueue
from apps.refresh import gate
from apps.refresh.effort import ENCODING_SECONDS, full_effort, quick_effort
from apps.refresh.encoding import encode
from apps.refresh.insights import insights
from apps.refresh.sharing import crew_for
from apps.refresh.snapshot import read_snapshot
from apps.releases import folders, live
from apps.releases.models import Release
from apps.releases.pruning import prune
from apps.rules.ruleset import load_rules
from apps.rules.starter import learn_rules
from apps.validation.gate import open_release_study
from ml.answers import Answers
from ml.crew import Crew
from ml.curation import Curation
from ml.digest import Digest
from ml.snapshot import Snapshot
from ml.stages import Stage
from ml.training import Effort, train

QUICK_ANCHORS = 10_000  # a large shop's first release digests its best sellers only, and answers for all


def refresh(progress: Progress, *, quick: bool = False, seconds: int | None = None, epochs: int = 0) -> Result:
    """A shop without a release gets a quick one first. With `quick` that is all."""
    wait = partial(Courteous(progress, to="help"), 0, "Waiting for another refresh")
    with held(Lock.REFRESH, meanwhile=wait), crew_for(progress.job) as crew:
        progress(0, "Reading the shop")
        prune()  # What a refresh that died left behind may take the room that this one needs.
        read_at = timezone.now().isoformat()
        shelf, snapshot = read_snapshot()
        if not len(shelf):
            raise Refused("There are no products yet. Import a products file first.")
        if learn_rules(snapshot, shelf):
            shelf, snapshot = _with_new_rules(shelf, snapshot)
        make = partial(_release, crew, shelf, {"snapshot_at": read_at, "insights": insights(snapshot)})

        first = quick or not live.serving(shelf)
        early, encoding, full = Stage(progress, 0.02).parts([1, 0, 0] if quick else [first, 1.5, 7])
        if first:
            result = _enter(make(snapshot, quick_effort(snapshot), early, []), shelf, progress, last=quick)
        if not quick:
            encoded = encode(shelf, snapshot.content, ENCODING_SECONDS, encoding, crew)
            snapshot = replace(snapshot, content=encoded.content)
            effort = full_effort(snapshot, stamp=Shop.get().train_stamp, most_seconds=seconds, epochs=epochs)
            result = _enter(make(snapshot, effort, full, encoded.notes), shelf, progress, last=True)
            if encoded.unfinished and not progress.job.by_command:
                enqueue("encode")
        prune()
    return result


def _with_new_rules(shelf: Shelf, snapshot: Snapshot) -> tuple[Shelf, Snapshot]:
    if Shelf.load().categories.equals(shelf.categories):
        return shelf, replace(snapshot, rules=load_rules(shelf))
    return read_snapshot()


def _release(
    crew: Crew,
    shelf: Shelf,
    report: dict[str, Any],
    snapshot: Snapshot,
    effort: Effort,
    stage: Stage,
    notes: list[str],
) -> Release:
    began, quick = time.monotonic(), not effort.seconds
    training, digesting, storing = stage.parts([8, 2, 0.3])
    recommender, learned = train(snapshot, effort, training, crew)

    events = snapshot.events
    sales = np.bincount(events.product[events.purchase], minlength=snapshot.size).astype(np.float32)
    anchors = np.flatnonzero(snapshot.catalog.for_sale)
    if quick:
        anchors = anchors[np.argsort(-sales[anchors], kind="stable")[:QUICK_ANCHORS]]
    answers = Answers(snapshot.rules, Curation(), recommender, str)
    digest = Digest.make(answers, anchors, sales, digesting.step("Making lists and collections"), crew)

    storing.step("Storing the release")
    contents = folders.Contents(shelf.products["sku"], recommender, digest)
    folder = folders.write(contents, partial(gate.probe, rules=snapshot.rules))
    report = report | learned | {"data": _counts(snapshot), "reach": digest.reach(anchors, snapshot.catalog.for_sale)}
    report |= {"notes": notes, "parts": crew.who_did_what(), "seconds": round(time.monotonic() - began, 1)}
    return Release(folder=folder, quick=quick, report=report)


@transaction.atomic
def _enter(release: Release, shelf: Shelf, progress: Progress, *, last: bool) -> Result:
    _decide(release, shelf)
    summary = f"{release} is live." if release.state == Release.State.LIVE else f"{release} is not live. {release.note}"
    result = {"summary": summary, "url": f"/releases/{release.pk}/", "release": release.pk}
    return progress.confirm(result if last else {})


def _decide(release: Release, shelf: Shelf) -> None:
    """People's settings hold back no release of a shop that has nothing else to serve."""
    shop, serving = Shop.get(), live.serving(shelf)
    release.state = Release.State.WAITING
    if serving and (loss := gate.clear_loss(release.report, serving.report)):
        release.state, release.note = Release.State.HELD, loss
    elif serving and shop.releases_need_study:
        release.note = "It waits for a study to find it no worse than the live release."
    elif serving and shop.releases_wait:
        release.note = "It waits for a merchandiser."
    release.save()
    if not release.note:
        live.publish(release, None)
    elif release.state == Release.State.WAITING and shop.releases_need_study:
        open_release_study(release)


def _counts(snapshot: Snapshot) -> dict[str, int]:
    events = snapshot.events
    return {
        "products": snapshot.size,
        "collections": len(np.unique(snapshot.collections.collection)),
        "add-on links": len(snapshot.addons),
        "orders": len(np.unique(events.order[events.purchase])),
        "views": int((~events.purchase).sum()),
        "labels": len(snapshot.labels),
    }
