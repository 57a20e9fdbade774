from datetime import timedelta

from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils import timezone

from apps.core.models import User


class Job(models.Model):
    """The truth about one piece of long work. A Celery message only points at it."""

    class State(models.TextChoices):
        WAITING = "waiting"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    OPEN = (State.WAITING, State.RUNNING)

    kind = models.TextField()
    title = models.TextField()
    params = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="jobs")
    by_command = models.BooleanField(default=False)  # runs in a terminal, so no worker takes it over

    state = models.TextField(choices=State, default=State.WAITING, db_index=True)
    attempt = models.PositiveSmallIntegerField(default=0)
    cut_off = models.PositiveSmallIntegerField(default=0, db_default=0)  # of those attempts; the others gave way
    stopping = models.BooleanField(default=False)  # someone cancelled it, and it has not noticed yet
    share = models.FloatField(default=0)
    step = models.TextField(default="")
    result = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    error = models.TextField(default="")

    created = models.DateTimeField(default=timezone.now)
    started = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    heard = models.DateTimeField(default=timezone.now)  # its last message while it waits, then its last heartbeat

    def __str__(self) -> str:
        return f"{self.title} (job {self.pk})"

    @property
    def is_open(self) -> bool:
        return self.state in self.OPEN

    @property
    def duration(self) -> timedelta | None:
        return (self.finished or timezone.now()) - self.started if self.started else None

    @property
    def time_left(self) -> timedelta | None:
        """At the pace so far, once there is enough of it to go by."""
        if self.state != self.State.RUNNING or self.share < 0.03 or not self.duration:
            return None
        return self.duration * (1 - self.share) / self.share


class Pulse(models.Model):
    """When something that should keep happening last did, so that the status page can tell that it stopped."""

    name = models.TextField(primary_key=True)
    at = models.DateTimeField()
    within = models.DurationField()  # how long a silence is normal

    def __str__(self) -> str:
        return self.name

    @classmethod
    def mark(cls, name: str, *, within: timedelta) -> None:
        pulse = cls(name=name, at=timezone.now(), within=within)
        Pulse.objects.bulk_create(
            [pulse], update_conflicts=True, unique_fields=["name"], update_fields=["at", "within"]
        )

    @property
    def has_stopped(self) -> bool:
        return timezone.now() - self.at > self.within
