"""A small file system in memory that only a test's own processes see, so that it can be filled without harm."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

MEGABYTES = 200


class SmallDisk:
    """Processes started `under` see it at `folder`. The test itself sees it at `view`."""

    def __init__(self, folder, *, inside=None):
        if not shutil.which("unshare"):
            pytest.skip("A small disk needs Linux's namespaces.")
        (inside.view / folder.name if inside else folder).mkdir()
        is_root = os.geteuid() == 0
        mount = f'mount -t tmpfs -o size={MEGABYTES}m tmpfs "$0" && echo mounted && read until_closed'
        unshare = ["unshare", "--mount", *([] if is_root else ["--map-current-user", "--keep-caps"])]
        command = [*(inside.under if inside else []), *unshare, "sh", "-c", mount, folder]
        self._holder = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if not self._holder.stdout.readline():
            self.close()
            pytest.skip("This machine does not let a test mount a file system of its own.")
        user = [] if is_root else ["--user", "--preserve-credentials"]
        self.under = ["nsenter", f"--target={self._holder.pid}", "--mount", *user]
        self.view = Path(f"/proc/{self._holder.pid}/root{folder}")

    @contextmanager
    def full(self, *, but=0):
        usage, filler = shutil.disk_usage(self.view), self.view / "filler"
        assert usage.total == MEGABYTES << 20
        with filler.open("wb") as file:
            os.posix_fallocate(file.fileno(), 0, usage.free - but)
        try:
            yield
        finally:
            filler.unlink()

    def close(self):
        self._holder.communicate()
