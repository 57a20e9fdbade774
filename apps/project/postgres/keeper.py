"""Runs Postgres for as long as a command uses it. A script of the standard library alone, so that it starts at once.

Arguments: the cluster's folder, the held `alive` lock's descriptor, and the server's command line as JSON.
"""

import ctypes
import fcntl
import json
import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

PR_SET_PDEATHSIG = 1


def stop_with_parent() -> None:
    """Have Linux shut Postgres down if this keeper is killed. A command that still needs it then starts both again."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGINT))


def keep(folder: Path, alive: int, options: dict) -> None:
    server = subprocess.Popen(**options, preexec_fn=stop_with_parent)
    os.close(alive)  # From here the lock is held by Postgres alone, and so says whether it lives.

    def stop_when_unused() -> None:
        # Never unlocked: a command that comes during the shutdown waits here until this process has ended.
        fcntl.flock(os.open(folder / "users.lock", os.O_RDONLY), fcntl.LOCK_EX)
        server.send_signal(signal.SIGINT)

    threading.Thread(target=stop_when_unused, daemon=True).start()
    server.wait()


if __name__ == "__main__":
    keep(Path(sys.argv[1]), int(sys.argv[2]), json.loads(sys.argv[3]))
