"""The project's settings on a data folder of the test run's own, so that tests can never reach a real shop."""

import os
import tempfile

from apps.project.startup import spare_the_collector

spare_the_collector()
for name in ("DATABASE_URL", "CELERY_BROKER_URL", "GOESWITH_DEMO", "GOESWITH_STORAGE"):
    os.environ.pop(name, None)
_home = tempfile.TemporaryDirectory(prefix="goeswith-tests-", ignore_cleanup_errors=True)
os.environ["GOESWITH_HOME"] = _home.name
os.environ["GOESWITH_TEXT_ENCODER"] = os.environ["GOESWITH_PICTURE_ENCODER"] = ""

from apps.project.postgres import cluster  # noqa: E402
from apps.project.settings import *  # noqa: E402, F403

cluster.SERVER_SETTINGS["fsync"] = "off"  # Emptying the tables after a test would wait for the disk at each one.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
