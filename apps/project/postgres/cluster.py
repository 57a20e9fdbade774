"""Starts the private cluster and shares it between commands.

Three locks: every command holds `users` shared, and the keeper stops Postgres once it gets it exclusively;
Postgres inherits `alive`; `start` lets one command at a time start it.
"""

import fcntl
import hashlib
import json
import os
import pwd
import shutil
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import Any

from django.core.exceptions import ImproperlyConfigured

from apps.project.postgres.programs import installed

ROLE = "goeswith"
DATABASE = "postgres"
START_SECONDS = 120
SERVER_SETTINGS = {
    "listen_addresses": "",
    "shared_buffers": "256MB",
    "work_mem": "64MB",
    "max_wal_size": "4GB",
    "jit": "off",
    "timezone": "UTC",
}


class Cluster:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        folder.mkdir(mode=0o700, exist_ok=True)
        self._descriptor = os.open(folder, os.O_RDONLY)
        self._users: int | None = None
        if sys.platform == "linux":
            # Named by its descriptor, the folder has a path short enough for a socket,
            # and Postgres's own user reaches it even inside root's home.
            self._inside = self.socket_folder = Path(f"/proc/self/fd/{self._descriptor}")
        else:
            self._inside = folder
            self.socket_folder = _short_private_folder(folder)

    def attach(self) -> None:
        """Return once Postgres answers. It then runs at least as long as this process."""
        if self._users is None:
            self._users = self._open("users")
            fcntl.flock(self._users, fcntl.LOCK_SH)
        start = self._open("start")
        try:
            fcntl.flock(start, fcntl.LOCK_EX)
            if not self._becomes_ready():
                self._start(start)
                if not self._becomes_ready():
                    raise self._failure()
        finally:
            os.close(start)

    def _open(self, lock: str) -> int:
        return os.open(self.folder / f"{lock}.lock", os.O_RDONLY | os.O_CREAT, 0o600)

    def _is_alive(self) -> bool:
        alive = self._open("alive")
        try:
            fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        finally:
            os.close(alive)
        return False

    def _becomes_ready(self) -> bool:
        """Wait for a server that is starting or stopping. Return False once none is running."""
        deadline = time.monotonic() + START_SECONDS
        while self._is_alive():
            if self._says_ready():
                return True
            if time.monotonic() > deadline:
                raise self._failure()
            time.sleep(0.01)
        return False

    def _failure(self) -> ImproperlyConfigured:
        log = self.folder / "server.log"
        last = " ".join(log.read_text(errors="replace").splitlines()[-3:])
        return ImproperlyConfigured(f"The private Postgres did not start. {log} ends: {last}")

    def _says_ready(self) -> bool:
        try:
            return "ready" in (self.folder / "data" / "postmaster.pid").read_text().split()
        except FileNotFoundError:
            return False

    def _start(self, start_lock: int) -> None:
        data = self.folder / "data"
        owner = self._owner()
        programs = self._programs(owner)
        if not data.exists():
            self._initialise(programs, owner, start_lock)
        # The lock has shown that no server lives, whatever process now has the number in these files.
        (data / "postmaster.pid").unlink(missing_ok=True)
        (self.socket_folder / ".s.PGSQL.5432.lock").unlink(missing_ok=True)

        alive = self._open("alive")
        fcntl.flock(alive, fcntl.LOCK_EX)
        settings = [f"--{name}={value}" for name, value in SERVER_SETTINGS.items()]
        command = [str(programs / "postgres"), "-D", str(self._inside / "data"), "-k", str(self.socket_folder)]
        inherited = [self._descriptor, alive]
        server = json.dumps({"args": command + settings, "pass_fds": inherited, **owner})
        with (self.folder / "server.log").open("a") as log:
            subprocess.Popen(
                [sys.executable, "-I", "-S", Path(__file__).with_name("keeper.py"), self.folder, str(alive), server],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                pass_fds=inherited,
                start_new_session=True,
            )
        os.close(alive)

    def _programs(self, owner: dict[str, Any]) -> Path:
        versions = installed(Path(sys.prefix), **owner)
        if not versions:
            raise ImproperlyConfigured("Postgres is not installed. Use ./run, which installs it, or set DATABASE_URL.")
        stamp = self.folder / "data" / "PG_VERSION"
        needed = int(stamp.read_text()) if stamp.exists() else max(versions)
        if needed not in versions:
            raise ImproperlyConfigured(
                f"The database in {self.folder} needs Postgres {needed}, which is not installed."
            )
        return versions[needed]

    def _owner(self) -> dict[str, Any]:
        """Postgres refuses to run as root, so root hands the folder to an unprivileged user."""
        if os.geteuid() != 0:
            return {}
        users = {user.pw_name: user for user in pwd.getpwall()}
        user = users.get("postgres") or users["nobody"]
        for folder in (self.folder, self.socket_folder):
            os.chown(folder, user.pw_uid, user.pw_gid)
        return {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}

    def _initialise(self, programs: Path, owner: dict[str, Any], start_lock: int) -> None:
        """initdb holds the lock too, as it goes on writing if this process is killed."""
        draft = self._inside / "data.new"
        shutil.rmtree(draft, ignore_errors=True)
        locale = "C.UTF-8" if sys.platform == "linux" else "en_US.UTF-8"
        options = ["-U", ROLE, "--auth=trust", "--encoding=UTF8", "--locale=C", f"--lc-ctype={locale}"]
        made = subprocess.run(
            [programs / "initdb", "-D", draft, *options],
            capture_output=True,
            text=True,
            cwd="/",
            pass_fds=[self._descriptor, start_lock],
            **owner,
        )
        if made.returncode:
            raise ImproperlyConfigured(f"Could not make a database in {self.folder}: {made.stderr.strip()}")
        draft.rename(self._inside / "data")


def _short_private_folder(folder: Path) -> Path:
    short = Path("/tmp") / f"goeswith-{hashlib.sha256(bytes(folder)).hexdigest()[:16]}"
    short.mkdir(mode=0o700, exist_ok=True)
    status = short.lstat()
    if status.st_uid not in (os.geteuid(), folder.stat().st_uid) or status.st_mode & 0o077:
        raise ImproperlyConfigured(f"{short} is not private to this user. Remove it, or set DATABASE_URL.")
    return short


@cache
def cluster_in(home: Path) -> Cluster:
    return Cluster(home / "postgres")
