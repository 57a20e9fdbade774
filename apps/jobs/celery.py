"""The Celery app and its one task."""

from celery import Celery
from django.conf import settings
from django.db import connection
from kombu.transport import TRANSPORT_ALIASES

from apps.jobs.running import run_waiting

TRANSPORT_ALIASES["sqla"] = "apps.jobs.transport:Transport"

app = Celery("goeswith")
app.conf.update(
    broker_url=settings.BROKER_URL,
    broker_connection_max_retries=None,
    # Redis and RabbitMQ would deliver a long job again if it were acknowledged late. The sweeper covers losses.
    task_acks_late=False,
    task_ignore_result=True,
    worker_cancel_long_running_tasks_on_connection_loss=True,  # It touches only those acknowledged late.
    worker_prefetch_multiplier=1,
    worker_max_tasks_per_child=1,  # gives a job's memory back
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if settings.BROKER_URL.startswith("redis"):
    app.conf.update(
        worker_disable_prefetch=True,  # or a busy worker would sit on a message that an idle one could take
        broker_transport_options={"max_retries": 0, "socket_connect_timeout": 2, "socket_timeout": 5},
    )


@app.task(name="goeswith.run_job")
def run_job(job_id: int) -> None:
    try:
        run_waiting(job_id)
    finally:
        connection.close()
