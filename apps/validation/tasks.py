from datetime import timedelta

from django.db import transaction
from django.urls import reverse

from apps.catalog.models import Product
from apps.core.errors import Refused
from apps.jobs.kinds import Result, chore, job
from apps.jobs.progress import Progress
from apps.validation import ending, labels, leases, sampling, suggestions
from apps.validation.models import Study
from apps.validation.simulated import QUEUE_LABELS, SimulatedValidator

chore(every=timedelta(seconds=20))(ending.end_needless)
chore(every=timedelta(minutes=1))(labels.close_unanswerable)
chore(every=timedelta(minutes=10))(suggestions.review_all)


@job("study", title="Prepare a study")
def prepare_study(progress: Progress, study_id: int) -> Result:
    study = Study.objects.get(pk=study_id)
    if study.state == Study.State.PREPARING:
        try:
            sampling.freeze(study, lambda share: progress(share, "Choosing anchors"))
        except Refused as refusal:
            ending.end(study, failure=str(refusal))
            raise
    return {"summary": f"{study.pairs.count():,} pairs to judge", "url": reverse("study", args=[study.pk])}


@job("end-study", title="End a study")
def end_study(progress: Progress, study_id: int) -> Result:
    study = Study.objects.get(pk=study_id)
    with transaction.atomic():
        ending.end(study)
        return progress.confirm({"summary": study.verdict, "url": reverse("study", args=[study.pk])})


@job("simulate-labels", title="Simulate a validator")
def simulate_labels(progress: Progress, study_id: int | None) -> Result:
    from apps.demo.shop import generate

    skus = set(Product.objects.values_list("sku", flat=True))
    shop = generate(products=len(skus), shoppers=1)
    if skus != set(shop.products["sku"]):
        raise Refused("The simulated validator knows only the made-up shop, and other products have been imported.")
    study = Study.objects.get(pk=study_id) if study_id else None
    most, turns = (study.pairs.count(), study.validators) if study else (QUEUE_LABELS, 1)
    leases.expire(study)
    given = 0

    def told(done: int) -> None:
        progress((given + done) / (most * turns), "Labelling")

    for turn in range(turns):
        given += SimulatedValidator(shop.suits, turn + 1).work(study, most, told)
    summary = f"{given:,} simulated labels. The next refresh learns from them."
    return {"summary": summary} | ({"url": reverse("study", args=[study.pk])} if study else {})
