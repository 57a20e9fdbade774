from datetime import timedelta

import pytest
from django.utils import timezone

from apps.jobs.models import Job


@pytest.mark.django_db
def test_a_running_job_shows_its_time_left_and_only_its_author_or_an_admin_cancels_it(client_as, person):
    started = timezone.now() - timedelta(minutes=10)
    job = Job.objects.create(
        title="Refresh", state="running", share=0.25, started=started, author=person("merchandiser")
    )
    assert "About 30 min left" in client_as("librarian").get("/jobs/").text
    assert client_as("librarian").post(f"/jobs/{job.pk}/cancel/").status_code == 403
    author = client_as("merchandiser")
    author.post(f"/jobs/{job.pk}/cancel/")
    assert "Stopping" in author.get(f"/jobs/{job.pk}/progress/").text
    Job.objects.update(state="cancelled")
    assert author.get(f"/jobs/{job.pk}/progress/")["HX-Refresh"] == "true"


@pytest.mark.django_db
def test_a_job_without_a_summary_shows_none_and_a_preview_is_named(client_as):
    Job.objects.create(title="Export", state="done", params={"preview": True}, result={"url": "/"})
    page = client_as("admin").get("/jobs/").text
    assert ("Export preview" in page, ">None<" in page) == (True, False)
