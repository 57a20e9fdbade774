from itertools import islice

from django.utils import timezone

from apps.api.models import Key
from apps.catalog.models import Product
from apps.core.models import Edit, Role, Shop, User
from apps.exchange import downloads
from apps.exchange.exports.google import TARGET
from apps.exchange.models import ColumnMatch, Feed, Upload
from apps.exchange.views.exports import PAGE
from apps.jobs.models import Job
from apps.jobs.running import run_waiting
from benchmarks.scale.tours.merchandiser import LATE
from benchmarks.scale.visitor import Visitor, at


def tour(person: Visitor) -> None:
    _manage(person)
    _bring_in(person)
    _send_out(person)
    _watch(person)


def _manage(person: Visitor) -> None:
    person.see("Own password", at("own-password"))
    person.see("People", at("people"))
    someone = User.objects.filter(role=Role.VALIDATOR).earliest("id")
    person.submit("Change a person", at("person", someone.pk), role=Role.VALIDATOR, active="on")
    person.see("Keys", at("keys"))
    person.do("Add a key", at("keys"), name="Another", stays=True)
    person.do("Revoke a key", at("revoke-key", Key.objects.latest("id").pk))
    person.see("Widget", at("widget"))
    person.see("API reference", at("api-docs"))
    person.submit("Change the settings", at("settings"), name=f"{Shop.get().name[:50]}!")
    person.undo("change the settings")
    person.do("Erase a shopper", at("erase-shopper"), shopper=f"S{Edit.objects.count()}")


def _bring_in(person: Visitor) -> None:
    rows = [f"{sku},Renamed" for sku in Product.objects.values_list("sku", flat=True)[:500]]
    person.see("Import", at("import"))
    person.do("Upload", at("receive-upload"), files={"files": ("some.csv", "\n".join(["sku,title", *rows, ",Lost"]))})
    upload = Upload.objects.latest("id")
    run_waiting(upload.job_id or 0)
    person.see("Upload's preview", at("upload", upload.pk))
    person.see("Upload's refused rows", at("refused-rows", upload.pk, 0))
    person.see("Upload's absent products", at("absent-products", upload.pk))
    person.see("Upload's changes", at("upload-changes", upload.pk))
    person.see("Upload's columns", at("match-columns", upload.pk, 0))
    person.do("Confirm an upload", at("decide-upload", upload.pk))
    person.do("Discard an upload", at("decide-upload", upload.pk), discard="")
    person.do("Fetch pictures", at("fetch-pictures"))
    feed = Feed.objects.create(url=person.site, tried=timezone.now())  # so it is not due
    person.do("Remove a feed", at("change-feed", feed.pk), remove="")
    match = ColumnMatch.objects.create(signature="", headers=[], format="products", columns={})
    person.do("Forget matched columns", at("forget-match", match.pk))


def _send_out(person: Visitor) -> None:
    """An export takes its own minute to make, so one is written down as done."""
    person.see("Export", at("export"))
    person.do("Start an export", at("export"), format="google")
    skus = list(Product.objects.values_list("sku", flat=True))
    links = iter(skus)
    lists = [[("related_product", *(list(islice(links, TARGET.length)) for _ in range(2)))] for _ in range(PAGE)]
    job = Job.objects.filter(kind="export").latest("id")
    downloads.keep_changes(job, [(sku, sku, {"lists": lists[n % PAGE], "left_out": []}) for n, sku in enumerate(skus)])
    Job.objects.filter(pk=job.pk).update(state=Job.State.DONE)
    person.see("Export, made", at("export-job", job.pk))


def _watch(person: Visitor) -> None:
    person.see("History", at("history"))
    person.see("History, searched", at("history"), q="e", author=Edit.objects.latest("id").author_id, page=LATE)
    person.see("Status", at("status"))
    person.see("Jobs", at("jobs"))
    person.do("Refresh", at("start-refresh"))
    job = Job.objects.filter(kind="refresh").latest("id")
    person.see("Job's progress", at("job-progress", job.pk))
    person.here = at("job", job.pk)
    person.do("Cancel a job", at("cancel-job", job.pk))
    person.here = at("sign-in")
    person.do("Sign out", at("sign-out"))
