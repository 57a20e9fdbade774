import pytest
from click.testing import CliRunner

from apps.jobs import courtesy
from apps.jobs.models import Job
from apps.jobs.queue import enqueue
from apps.jobs.running import run_waiting
from apps.project.commands import evaluating
from apps.refresh import evaluation
from apps.releases.models import Release
from ml.evaluation import Cell, PaperTable, Row

TABLES = [
    PaperTable(
        "Session models",
        "On the last day.",
        ["Recall@5", "Order Recall@5"],
        [
            Row("zsf-c", [Cell(0.4, 0.35, 0.45), Cell(unavailable="It needs orders.")]),
            Row("stamp + categories", unavailable="The shop has no categories."),
        ],
    ),
    PaperTable("The twins", unavailable="It needs add-on links."),
]


@pytest.fixture
def instant(monkeypatch):
    """The tables themselves are tested in tests/ml. Here they are given, after one step of progress."""
    asked = []

    def tables(snapshot, seconds, progress):
        asked.append((snapshot.size, seconds))
        progress(0.5, "Training")
        return TABLES

    monkeypatch.setattr(evaluation, "paper_tables", tables)
    return asked


def test_the_command_prints_the_tables_and_says_when_the_shop_is_simulated(tiny_shop, instant, settings, monkeypatch):
    monkeypatch.setattr(evaluating, "open_shop", lambda: None)
    real = CliRunner().invoke(evaluating.evaluate, ["--seconds", "7"]).stdout
    assert "| zsf-c | 0.400 (0.350 to 0.450) | – |" in real
    assert "Unavailable. It needs add-on links." in real
    assert "simulated" not in real
    assert instant == [(80, 7)]
    settings.DEMO = True
    assert CliRunner().invoke(evaluating.evaluate).stdout.startswith("This shop is simulated.")


def test_an_evaluation_started_on_screen_shows_its_charts_and_what_is_missing(tiny_shop, instant, client_as):
    client = client_as("merchandiser")
    assert "No evaluation yet" in client.get("/evaluation/").text
    assert "Waiting for its turn" in client.post("/evaluation/start/", {"seconds": "5"}, follow=True).text
    run_waiting(Job.objects.get(kind="evaluate").pk)
    page = client.get("/evaluation/").text
    for shown in ("0.350 to 0.450", "Order Recall@5: It needs orders.", "Not measured. It needs add-on links."):
        assert shown in page


def test_a_time_that_is_not_on_the_list_is_refused(db, client_as):
    client_as("merchandiser").post("/evaluation/start/", {"seconds": "-1"})
    assert not Job.objects.exists()


def test_a_running_evaluation_gives_way_to_a_refresh_and_starts_again_after_it(tiny_shop, hasty, monkeypatch):
    sent = []

    def tables(snapshot, seconds, progress):
        if not Release.objects.exists():
            enqueue("refresh", quick=True)
        progress(0.5, "Training")
        return TABLES

    monkeypatch.setattr(evaluation, "paper_tables", tables)
    monkeypatch.setattr(courtesy, "LOOK_SECONDS", 0)
    monkeypatch.setattr(courtesy, "nudge", sent.append)
    run_waiting(enqueue("evaluate", seconds=5).pk)
    assert [job.kind for job in sent] == ["refresh", "evaluate"]
    assert set(Job.objects.values_list("state", flat=True)) == {"waiting"}

    for job in sent:
        run_waiting(job.pk)
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}
    assert len(Job.objects.get(kind="evaluate").result["tables"]) == 2
