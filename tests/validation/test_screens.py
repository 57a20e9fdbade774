import csv
import io
import re

import numpy as np
import pytest
from playwright.sync_api import expect
from scipy import stats

from apps.catalog.models import Category, Product
from apps.core.changes import announce
from apps.jobs.models import Job
from apps.jobs.running import run_waiting
from apps.merchandising.models import Hide
from apps.validation.models import Label, Study
from apps.validation.simulated import SimulatedValidator
from tests.validation.judging import NO, YES, fill

expect.set_options(timeout=30_000)


def download(client, study, table):
    return list(csv.DictReader(io.StringIO(client.get(f"/studies/{study.pk}/{table}.csv").content.decode("utf-8-sig"))))


def test_what_a_validator_is_sent_does_not_depend_on_methods_or_on_other_labels(open_study, client_as, validators):
    study, client = open_study("blend", "best-sellers", validators=2), client_as("validator")

    def lines():
        return sorted(re.split(r"\s+", client.post("/label/task/").text))

    before = lines()
    study.pairs.update(methods=[])
    [other] = validators(1)
    Label.objects.bulk_create(Label(pair=pair, validator=other, answer=NO) for pair in study.pairs.all())
    assert lines() == before
    assert not re.search("blend|best-sellers|Autumn|score", " ".join(before) + client.get("/label/").text)
    for path in ("/studies/", f"/studies/{study.pk}/", f"/studies/{study.pk}/labels.csv", "/disagreements/"):
        assert client.get(path).status_code == 403


def test_a_large_study_is_ended_by_a_job(open_study, client_as, monkeypatch):
    monkeypatch.setattr("apps.validation.views.studies.WHILE_WAITING", 10)
    study, client = open_study("blend"), client_as("merchandiser")
    assert "is being ended" in client.post(f"/studies/{study.pk}/end/", follow=True).text
    run_waiting(Job.objects.get(kind="end-study").pk)
    assert "No verdict" in client.get(f"/studies/{study.pk}/").text
    polled = client.get(f"/studies/{study.pk}/", headers={"HX-Request": "true", "HX-Trigger": "study"})
    assert polled["HX-Refresh"] == "true"


def test_home_shows_a_validator_the_open_queue_and_then_the_study(open_study, client_as):
    client = client_as("validator")
    assert "The open queue" in client.get("/").text
    open_study("blend")
    assert "Pairs to label" in (page := client.get("/").text)
    assert "The open queue" not in page


@pytest.mark.parametrize("fields", [{"answer": "maybe"}, {"answer": NO, "reason": "ugly"}, {}])
def test_an_answer_that_is_none_changes_nothing(release, client_as, fields):
    client = client_as("validator")
    url = re.search(r'data-url="(.+?)"', client.post("/label/task/").text)[1]
    client.post(url, {"answer": YES})
    assert client.post(url, fields).status_code == 400
    assert Label.objects.exclude(answer="").get().answer == YES


def test_the_form_says_what_a_size_detects_and_refuses_what_cannot_work(release, client_as):
    client = client_as("merchandiser")
    form = {"name": "A", "subject": "collections", "strategies": ["blend", "domexp-raw"], "releases": release.pk}
    assert "<strong>8 points" in client.get("/studies/new/plan/", form | {"size": 100}).text
    assert "<strong>4 points" in client.get("/studies/new/plan/", form | {"size": 400}).text
    page = client.post("/studies/new/", form | {"size": 3001, "validators": 2, "links": "without"}).text
    assert all(words in page for words in ["less than or equal to 3000", "only 1 to ask", "domexp has nothing"])
    assert not Study.objects.exists()


def test_the_results_are_those_that_scipy_finds_in_the_export(open_study, client_as, validators, made_up):
    roots = list(Category.objects.filter(path__in=["Women", "Men"]).values_list("id", flat=True))
    study, client = open_study("blend", "best-sellers", roots=roots, size=24), client_as("merchandiser")
    assert "Accuracy" not in client.get(f"/studies/{study.pk}/").text
    assert client.get(f"/studies/{study.pk}/labels.csv").status_code == 409
    Product.objects.update(title="=1+1")
    announce("catalog")
    fill(study, *validators(1), lambda pair: made_up.suits([pair.anchor.sku], [pair.product.sku])[0])

    labels, page = download(client, study, "labels"), client.get(f"/studies/{study.pk}/").text
    assert {row["title"] for row in labels} == {"'=1+1"}

    def accuracy(method, root=None):
        rows = [row for row in labels if row[method] == "true" and root in (None, row["root_category"])]
        anchors = sorted({row["anchor_sku"] for row in rows})
        return [np.mean([row["label"] == YES for row in rows if row["anchor_sku"] == sku]) for sku in anchors]

    cells = [(float(mean), float(sd)) for mean, sd in re.findall(r"(\d\.\d\d) \((\d\.\d\d)\)", page)]
    assert len(cells) == 6
    for sample in (accuracy("blend"), accuracy("best-sellers", "Men"), accuracy("blend", "Women")):
        assert pytest.approx((np.mean(sample), np.std(sample, ddof=1)), abs=0.0051) in cells
    both = accuracy("blend"), accuracy("best-sellers")
    overall = client.get(f"/studies/{study.pk}/").context["results"].comparisons[0]
    assert overall.paired_p == pytest.approx(stats.ttest_rel(*both).pvalue)
    assert overall.unpaired_p == pytest.approx(stats.ttest_ind(*both).pvalue)
    exported = [float(row["accuracy"]) for row in download(client, study, "accuracy") if row["method"] == "blend"]
    assert sorted(exported) == pytest.approx(sorted(both[0]))


def test_simulated_labels_are_called_that(open_study, client_as, made_up):
    study, client = open_study("domexp", validators=2), client_as("merchandiser")
    SimulatedValidator(made_up.suits, 1, slips=0).work(study)
    SimulatedValidator(made_up.suits, 2, slips=1).work(study)
    assert "on simulated labels." in client.get("/studies/").text
    assert "Simulated labels" in (page := client.get(f"/studies/{study.pk}/").text)
    assert "α is -0.9" in page
    assert ">Simulated<" in client.get("/disagreements/").text
    for table in ("labels", "accuracy"):
        assert {row["simulated"] for row in download(client, study, table)} == {"true"}


def test_only_the_demo_has_simulated_validators_and_what_they_hide_says_so(open_study, client_as, settings):
    study, client = open_study("best-sellers"), client_as("merchandiser")
    assert client.post(f"/studies/{study.pk}/simulate/").status_code == 404
    settings.DEMO = True
    client.post(f"/studies/{study.pk}/simulate/")
    run_waiting(Job.objects.get(kind="simulate-labels").pk)
    assert "on simulated labels." in client.get(f"/studies/{study.pk}/").text
    page = client.get(f"/products/{Hide.objects.first().anchor_id}/").text
    assert "Simulated validators found it not relevant" in page
    assert "It has simulated labels too." in page


def tab_to(page, label):
    target = page.get_by_label(label, exact=True)
    for _ in range(40):
        if target.evaluate("field => field === document.activeElement"):
            return
        page.keyboard.press("Tab")
    pytest.fail(f"No Tab reaches {label}.")


@pytest.mark.django_db(transaction=True)
def test_a_study_runs_from_set_up_to_verdict_by_keyboard(release, visit):
    page = visit("/studies/", role="merchandiser")
    page.keyboard.press("n")
    expect(page.get_by_label("Name")).to_be_focused()
    page.keyboard.type("Is blend worth it?")
    tab_to(page, "best-sellers")
    page.keyboard.press("Space")
    tab_to(page, "How many anchors")
    page.keyboard.type("10")
    expect(page.get_by_text("With 10 anchors")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_text("Choosing anchors")).to_be_visible()
    run_waiting((study := Study.objects.get()).job_id)
    expect(page.get_by_text("0% judged")).to_be_visible()

    visit("/label/", role="validator")
    blends = set(
        study.pairs.filter(methods__contains=[study.methods.get(name="blend").pk]).values_list("id", flat=True)
    )
    total, count = study.pairs.count(), page.locator("#count")
    expect(count).to_have_text(f"1 of {total}")
    for key in "snuu":
        page.keyboard.press(key)
    for number in range(1, total + 1):
        expect(count).to_have_text(f"{number} of {total}")
        page.keyboard.press(
            "y" if int(page.locator("[data-pair]:visible").get_attribute("data-pair")) in blends else "3"
        )
    expect(page.get_by_role("heading", name="Open queue")).to_be_visible()
    expect(page.locator("#saved")).to_have_text("Saved")

    visit(f"/studies/{study.pk}/", role="merchandiser")
    expect(page.locator(".verdict")).to_contain_text(
        "blend (100%) gives more relevant recommendations than best-sellers"
    )
    expect(page.get_by_role("group", name="Reasons")).to_contain_text(str(total - len(blends)))


@pytest.mark.django_db(transaction=True)
def test_an_answer_given_while_the_connection_is_down_is_saved_when_it_is_back(release, visit):
    page = visit("/label/", role="validator")
    first = page.locator("[data-pair]:visible").get_attribute("data-pair")
    page.context.set_offline(True)
    page.keyboard.press("1")
    expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
    expect(page.get_by_role("button", name="Skip")).to_be_disabled()
    page.context.set_offline(False)
    expect(page.locator("#saved")).to_have_text("Saved")
    assert list(Label.objects.filter(answer=NO).values_list("pair", "reason")) == [(int(first), "substitute")]
