"""Brings .venv and the machine to what `run` or `check` needs. The standard library alone, as nothing else is there."""

import fcntl
import hashlib
import importlib.util
import os
import runpy
import shutil
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / "bin" / "python"
POSTGRES = "17"
IS_ROOT = os.geteuid() == 0


def main(purpose: str) -> None:
    fcntl.flock(os.open(__file__, os.O_RDONLY), fcntl.LOCK_EX)  # A second command waits for the first one's set-up.
    checking = purpose == "check"
    lists = ["requirements.txt", "requirements-dev.txt"] if checking else ["requirements.txt"]
    with ThreadPoolExecutor() as beside:  # pip keeps to one core, so the machine's programs come meanwhile
        installing = None
        if not all(map(is_installed, lists)):
            make_venv()
            installing = beside.submit(install, lists, byte_compile=not checking)
        if checking or not os.environ.get("DATABASE_URL"):
            postgres()
        if checking:
            servers()
        needs_browser = checking and not system_browser()
        if installing:
            installing.result()
    if needs_browser:
        call(PYTHON, "-m", "playwright", "install", "chromium")


def stamp(requirements: str) -> tuple[Path, str]:
    """The file that says that these requirements are installed, and what it holds if they are today's."""
    inputs = [(ROOT / name).read_text() for name in ("pyproject.toml", "requirements.txt", requirements)]
    digest = hashlib.sha256(repr([str(ROOT), sys.version_info[:2], *inputs]).encode()).hexdigest()
    return VENV / f"{requirements}.installed", digest


def is_installed(requirements: str) -> bool:
    file, digest = stamp(requirements)
    return file.exists() and file.read_text() == digest


def make_venv() -> None:
    build_tools()
    if not (PYTHON.exists() and (VENV / "bin" / "pip").exists()):
        call(sys.executable, "-m", "venv", VENV)


def install(lists: list[str], *, byte_compile: bool) -> None:
    """The last list includes the others. Compiling every module takes longer than compiling those that tests import."""
    print(f"Installing the packages of {lists[-1]} into {VENV}. The first time takes a few minutes.", flush=True)
    options = [
        "--quiet",
        "--disable-pip-version-check",
        "--use-pep517",
        "--compile" if byte_compile else "--no-compile",
    ]
    # Annoy would be compiled for this processor alone, but .venv and pip's cache of wheels can move to another.
    portable = {"ANNOY_COMPILER_ARGS": (ROOT / "scripts" / "annoy-compiler-args").read_text().strip()}
    call(PYTHON, "-m", "pip", "install", *options, "-r", ROOT / lists[-1], "-e", ROOT, env=portable | dict(os.environ))
    for file, digest in map(stamp, lists):
        file.write_text(digest)


def build_tools() -> None:
    """Annoy comes as source, and Debian's Python comes without venv."""
    present = {
        "g++": shutil.which("c++"),
        "python3-dev": Path(sysconfig.get_path("include"), "Python.h").exists(),
        "python3-venv": importlib.util.find_spec("ensurepip"),
    }
    missing = [package for package, found in present.items() if not found]
    if missing and not apt(*missing):
        sys.exit(f"Installing the packages needs what Debian calls {', '.join(missing)}. Install that, then try again.")


def postgres() -> None:
    installed = runpy.run_path(str(ROOT / "apps/project/postgres/programs.py"))["installed"]
    if installed(VENV):
        return
    # Under root, Postgres runs as another user, who may not be let into the folder where conda would put it.
    ways = [
        lambda: conda("postgres", f"postgresql={POSTGRES}"),
        lambda: apt("postgresql"),
        lambda: brew(f"postgresql@{POSTGRES}"),
    ]
    if not ((IS_ROOT and apt("postgresql")) or any(way() for way in ways)):
        sys.exit("Postgres is missing, and so are conda, apt and Homebrew. Install Postgres, or set DATABASE_URL.")


def system_browser() -> bool:
    return any(map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])) or (IS_ROOT and apt("chromium"))


def servers() -> None:
    """Redis and an S3-compatible store, for the tests of several machines. Debian has no such store."""
    if all((VENV / "servers" / "bin" / name).exists() or shutil.which(name) for name in ("redis-server", "weed")):
        return
    if not (conda("servers", "redis-server", "seaweedfs") or (brew("redis") and brew("seaweedfs"))):
        sys.exit("The tests need redis-server and SeaweedFS's weed. Install them, or micromamba, then try again.")


def apt(*names: str) -> bool:
    if not shutil.which("apt-get") or not (IS_ROOT or shutil.which("sudo")):
        return False
    print(f"Installing {', '.join(names)} on this machine with apt{'' if IS_ROOT else ', through sudo'}.", flush=True)
    apt_get = [*([] if IS_ROOT else ["sudo"]), "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "-qq"]
    call(*apt_get, "update")
    call(*apt_get, "install", "--yes", "--no-install-recommends", *names)
    return True


def conda(place: str, *names: str) -> bool:
    program = next(filter(None, map(shutil.which, ["micromamba", "mamba", "conda"])), None)
    if program:
        folder = VENV / place
        print(f"Installing {', '.join(names)} from conda-forge into {folder}.", flush=True)
        call(
            program,
            "create",
            "--yes",
            "--quiet",
            "--prefix",
            folder,
            "--override-channels",
            "-c",
            "conda-forge",
            *names,
        )
    return bool(program)


def brew(name: str) -> bool:
    if program := shutil.which("brew"):
        print(f"Installing {name} on this machine with Homebrew.", flush=True)
        call(program, "install", name)
    return bool(program)


def call(*command: str | Path, env: dict[str, str] | None = None) -> None:
    if subprocess.run(command, env=env).returncode:
        sys.exit(f"Set-up stopped, because this failed: {' '.join(map(str, command))}")


if __name__ == "__main__":
    main(sys.argv[1])
