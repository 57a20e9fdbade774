"""Starts the services, replaces any that dies or hangs, and stops them all."""

import logging
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import ExitStack, suppress
from functools import partial

from django.conf import settings

from apps.core.errors import Refused
from apps.core.locks import Lock, held
from apps.jobs import machines
from apps.jobs.kinds import Queue
from apps.jobs.scheduler import run_chores
from apps.project import agreement
from apps.project.serving.address import Address
from apps.project.serving.runtime_folder import FOLDER_VARIABLE, runtime_folder
from apps.project.serving.service import grace_seconds
from apps.project.serving.watchdog import Watchdog, timeout_seconds

log = logging.getLogger(__name__)

# A request is too small to share out, and idle maths threads spin on the cores that other requests need.
ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


class Service:
    def __init__(self, *arguments: str, environment: dict[str, str] | None = None) -> None:
        self.arguments = arguments
        path = os.pathsep.join(filter(None, [str(settings.BASE_DIR), os.environ.get("PYTHONPATH")]))
        self.environment = os.environ | {"PYTHONPATH": path} | (environment or {})
        self.start()

    def start(self) -> None:
        # A group of its own, but this session: Linux weighs niceness only within a session.
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "apps.project.serving.service", *self.arguments],
            stdin=subprocess.PIPE,
            stdout=sys.stderr,
            env=self.environment,
            process_group=0,
        )

    def has_ended(self) -> bool:
        return self.process.poll() is not None

    def stop(self) -> None:
        with suppress(subprocess.TimeoutExpired):
            self.process.communicate(timeout=grace_seconds(self.arguments[0]))
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def _introduce(queues: Sequence[Queue]) -> None:
    agreement.declare()
    for queue in queues:
        machines.offer(queue)


def supervise(address: Address | None, queues: Sequence[Queue], ready: Callable[[], None]) -> None:
    """Run until told to stop. Without an address there is no web server."""
    with held(Lock.MIGRATE):
        agreement.check()
        _introduce(queues)
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup keeps its meaning
            signal.signal(number, lambda *_: threading.Thread(target=stop.set).start())
    services: list[Service] = []
    with ExitStack() as stack:
        if address:
            folder = stack.enter_context(runtime_folder())
            watchdog = Watchdog(folder, timeout_seconds())
            environment = ONE_THREAD | dict.fromkeys([FOLDER_VARIABLE, "PROMETHEUS_MULTIPROC_DIR"], str(folder))
            services.append(web := Service("web", address.host, str(address.port), environment=environment))
            stack.callback(web.stop)
            while not address.answers():
                if web.has_ended():
                    raise Refused("The web server did not start. The lines above say why.")
                if stop.wait(0.05):
                    return
        for queue in queues:
            services.append(worker := Service("worker", queue.value))
            stack.callback(worker.stop)
        threading.Thread(target=run_chores, args=[stop, partial(_introduce, queues)], daemon=True).start()
        ready()
        while not stop.wait(1):
            for service in filter(Service.has_ended, services):
                log.error("The %s service ended, and starts again.", " ".join(service.arguments))
                service.stop()
                service.start()
            if address:
                watchdog.check(web.process.pid)
