"""One service, as the leader of its own process group: `service.py web HOST PORT` or `service.py worker QUEUE`.

Its standard input is a pipe from the supervisor. However the supervisor ends, the pipe closes and the group goes.
"""

import os
import shutil
import signal
import socket
import sys
import threading
import time
import warnings

from apps.project.serving.runtime_folder import FOLDER_VARIABLE
from apps.project.startup import spare_the_collector


def grace_seconds(role: str) -> float:
    """A web server finishes its requests. A job is safe to cut off: the next start takes it up again."""
    return 3 if role == "web" else 0


def web(host: str, port: str, application: str = "apps.project.wsgi:application") -> None:
    from granian import Granian
    from granian.constants import Interfaces
    from granian.log import LogLevels

    from apps.project import logs

    Granian(
        application,
        address=host,
        port=int(port),
        interface=Interfaces.WSGI,
        workers=int(os.environ.get("GOESWITH_WEB_PROCESSES") or min(os.cpu_count() or 1, 4)),
        blocking_threads=4,
        blocking_threads_idle_timeout=600,
        respawn_failed_workers=True,
        websockets=False,
        log_level=LogLevels.error,
        log_dictconfig=logs.CONFIG,
    ).serve()


def worker(queue: str) -> None:
    # Nothing here imports the jobs' own code: polars and torch hang in a child forked after they have run.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    import django
    from celery.exceptions import SecurityWarning

    django.setup()
    from apps.jobs.celery import app

    warnings.simplefilter("ignore", SecurityWarning)  # about root and pickles, and no message here is a pickle
    if queue == "training":
        os.nice(19)
    name = f"{queue}@{socket.gethostname()}"
    alone = {"without_gossip": True, "without_mingle": True, "without_heartbeat": True}
    app.Worker(hostname=name, queues=[queue], pool_cls="prefork", concurrency=1, quiet=True, **alone).start()


def end_with_supervisor(grace: float, folder: str | None) -> None:
    """`folder` is removed first, because a supervisor that was killed cannot do that."""
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def watch() -> None:
        os.read(lifeline, 1)
        if folder:
            shutil.rmtree(folder, ignore_errors=True)
        if grace:
            os.kill(os.getpid(), signal.SIGTERM)
            time.sleep(grace)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=watch, daemon=True).start()


if __name__ == "__main__":
    role, *arguments = sys.argv[1:]
    spare_the_collector()
    end_with_supervisor(grace_seconds(role), os.environ.get(FOLDER_VARIABLE))
    if role == "web":
        web(*arguments)
    else:
        worker(*arguments)
