"""What the machines of one shop must have in common, checked against those that are running."""

from urllib.parse import urlsplit

from django.conf import settings

from apps.core import locks
from apps.core.errors import Refused
from apps.project.home import secret_key

STORAGE = "GOESWITH_STORAGE"
ADVICE = {
    STORAGE: "Machines that share no data folder need one bucket, or each would miss the others' files.",
    "GOESWITH_SECRET_KEY": "Unless it is set, each data folder makes its own, and people would be signed out.",
}


def _own() -> dict[str, str]:
    return {
        STORAGE: settings.BUCKET or secret_key(settings.HOME),  # A folder is known by its key, wherever it is mounted.
        "GOESWITH_SECRET_KEY": settings.SECRET_KEY,
        "GOESWITH_TIME_ZONE": settings.TIME_ZONE,
        "GOESWITH_TEXT_ENCODER": settings.TEXT_ENCODER,
        "GOESWITH_PICTURE_ENCODER": settings.PICTURE_ENCODER,
        "CELERY_BROKER_URL": urlsplit(settings.BROKER_URL).scheme,  # One broker may go by several addresses.
    }


def declare() -> None:
    for variable, value in _own().items():
        locks.show(variable, value)


def check(*variables: str) -> None:
    """All of them, unless some are named."""
    for variable, value in _own().items():
        if (variable in variables or not variables) and locks.shown(variable, other_than=value):
            raise Refused(
                f"GoesWith is running on this database with another {variable}. "
                + ADVICE.get(variable, "Give every machine the same. To change it, stop them all first.")
            )
