from django.db import models

from apps.jobs.models import Job


class Part(models.Model):
    """A piece of a refresh that another worker may take. At most one does; if it falls short, the refresh redoes it."""

    class State(models.TextChoices):
        OFFERED = "offered"
        TAKEN = "taken"
        DONE = "done"
        KEPT = "kept"  # by the refresh itself

    job = models.ForeignKey(Job, models.CASCADE, related_name="parts")
    attempt = models.PositiveSmallIntegerField()
    title = models.TextField()
    work = models.TextField()  # a name in ml.crew.PARTS
    arguments = models.JSONField()  # packed, as the result is

    state = models.TextField(choices=State, default=State.OFFERED)
    helper = models.ForeignKey(Job, models.CASCADE, null=True, related_name="+")
    helper_attempt = models.PositiveSmallIntegerField(default=0)
    worker = models.TextField(default="")
    result = models.JSONField(null=True)
    seconds = models.FloatField(default=0)

    def __str__(self) -> str:
        return f"{self.title} (part {self.pk})"
