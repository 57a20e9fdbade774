import os
import signal
import subprocess
import sys
import time

import pytest

from apps.core.errors import Refused
from apps.project.serving.watchdog import Watchdog, timeout_seconds
from tests.installations import ROOT, eventually

PROCESS = """
import hashlib, itertools, pathlib, sys, threading
from apps.project.serving import watchdog
watchdog.BEAT_SECONDS, watchdog.BUSY = 0.1, 0.05
watchdog.start_heartbeat(pathlib.Path(sys.argv[1]), lock := threading.Lock())
print(flush=True)
"""
WAITS = "with lock: sys.stdin.read()"
COMPUTES = "while True: hashlib.sha256(bytes(10**6))"
HOLDS_THE_GIL = "any(itertools.repeat(0))"
LOOPS_WITH_THE_LOCK = "lock.acquire()\nwhile True: pass"


@pytest.fixture
def start(tmp_path):
    """Starts a process with a heartbeat. All are in the process group of the first."""
    started = []

    def one(code):
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        command, group = [sys.executable, "-c", PROCESS + code, tmp_path], started[0].pid if started else 0
        started.append(process := subprocess.Popen(command, cwd=ROOT, text=True, process_group=group, **pipes))
        assert process.stdout.readline()
        return process

    yield one
    for process in started:
        process.kill()
        process.communicate()


def test_only_the_processes_that_hang_are_killed_and_they_say_where(start, tmp_path):
    sound, hanging = [start(WAITS), start(COMPUTES)], [start(HOLDS_THE_GIL), start(LOOPS_WITH_THE_LOCK)]
    watchdog = Watchdog(tmp_path, 15)
    eventually(lambda: watchdog.check(sound[0].pid) or all(process.poll() for process in hanging))
    assert [process.poll() for process in sound + hanging] == [None, None, -signal.SIGKILL, -signal.SIGKILL]
    assert all("most recent call first" in process.stderr.read() for process in hanging)


def test_the_time_for_which_a_machine_was_paused_does_not_count(start, tmp_path):
    process, watchdog = start(WAITS), Watchdog(tmp_path, 3)
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    os.utime(next(tmp_path.glob("*.heartbeat")), (0, time.time() - 3600))
    for _ in range(3):
        watchdog.check(process.pid)
    assert process.poll() is None
    watchdog.check(process.pid)
    assert process.wait(30) == -signal.SIGKILL


def test_a_process_that_has_taken_over_the_number_of_a_web_process_is_left_alone(start, tmp_path):
    process, watchdog = start(HOLDS_THE_GIL), Watchdog(tmp_path, 1)
    for _ in range(3):
        watchdog.check(group=-1)
    assert process.poll() is None
    assert not list(tmp_path.glob("*.heartbeat"))


@pytest.mark.parametrize("given", ["0", "-5", "half a minute"])
def test_a_timeout_that_would_not_work_is_refused(monkeypatch, given):
    monkeypatch.setenv("GOESWITH_WEB_TIMEOUT", given)
    with pytest.raises(Refused, match="whole number of seconds"):
        timeout_seconds()
