"""Annoy is compiled on installation, and by default for the processor of the machine that compiles it."""

import re
import subprocess

from scripts import prepare
from tests.installations import ROOT


def is_portable(arguments):
    """Whether Annoy's setup.py, given these arguments, would use only what any processor of this family has."""

    def features(*flags):
        macros = subprocess.run(["c++", *flags, "-dM", "-E", "-xc++", "/dev/null"], capture_output=True, check=True)
        return set(re.findall(rb"__(?:S?SSE|AVX|FMA|BMI|ARM_FEATURE)\w*", macros.stdout))

    return bool(arguments) and features(*arguments.split(",")) == features()


def stand_in_for_pip(path):
    """Makes a program that writes down the arguments that Annoy would get, and returns the file that it writes."""
    path.parent.mkdir(exist_ok=True)
    path.write_text('#!/bin/sh\nprintf %s "$ANNOY_COMPILER_ARGS" > "$0.seen"\n')
    path.chmod(0o755)
    return path.with_suffix(".seen")


def test_set_up_builds_annoy_for_any_processor(tmp_path, monkeypatch):
    seen = stand_in_for_pip(tmp_path / "python")
    monkeypatch.delenv("ANNOY_COMPILER_ARGS", raising=False)
    monkeypatch.setattr(prepare, "VENV", tmp_path)
    monkeypatch.setattr(prepare, "PYTHON", tmp_path / "python")
    prepare.install(["requirements.txt"], byte_compile=False)
    assert is_portable(seen.read_text())


def test_the_image_builds_annoy_for_any_processor(tmp_path):
    seen = stand_in_for_pip(tmp_path / "bin" / "pip")
    command = re.search(r"(?m)^RUN (?:.* && )?(.*/bin/pip install .*)", (ROOT / "Containerfile").read_text())[1]
    command = command.replace("/opt/goeswith", str(tmp_path)).replace("/source", str(ROOT))
    subprocess.run(command, shell=True, check=True, env={})
    assert is_portable(seen.read_text())
