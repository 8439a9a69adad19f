"""Test which Python and torch `./run` takes. The programs are scripts, so nothing is installed."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from failing_gpu import install_nvidia_smi
from packaging.specifiers import SpecifierSet

CHECKOUT = Path(__file__).parents[1]
PYTHON = """#!/bin/sh
case "$*" in
    --version) echo "Python VERSION.1" ;;
    "-m venv .venv") mkdir -p .venv/bin; cp "$0" .venv/bin/python; cp "$0" .venv/bin/pip ;;
    *whl/cpu*) mkdir -p .venv/lib/python/site-packages/torch-2+cpu.dist-info ;;
    *--editable*) echo "echo started VERSION" > .venv/bin/sd2c; chmod +x .venv/bin/sd2c ;;
esac
"""


@pytest.fixture
def run_script(tmp_path):
    for name in ("run", "pyproject.toml", "requirements.txt"):
        shutil.copy(CHECKOUT / name, tmp_path)

    def call(python3, chosen=""):
        install_python(tmp_path / "bin" / "python3", python3)
        if re.fullmatch(r"[\d.]+", chosen):
            chosen = install_python(tmp_path / "a folder" / "python", chosen)
        environment = {"PATH": f"{tmp_path / 'bin'}:{os.environ['PATH']}", "PYTHON": str(chosen)}
        result = subprocess.run([tmp_path / "run"], env=environment, capture_output=True, text=True)
        assert (result.returncode == 0) == ("started" in result.stdout)
        return result.stderr + result.stdout

    return call


def install_python(path, version):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(PYTHON.replace("VERSION", version))
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("version", ["2.7", "3.9", "3.10", "3.11", "3.13", "3.14"])
def test_it_takes_the_versions_that_the_package_declares(run_script, tmp_path, version):
    project = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    output = run_script(python3=version)
    if version in SpecifierSet(project["requires-python"]):
        assert f"started {version}" in output
    else:
        assert f"python3 is {version}" in output and "PYTHON=" in output
        assert not (tmp_path / ".venv").exists()
        assert "started 3.12" in run_script(python3=version, chosen="3.12")


@pytest.mark.parametrize("left", [{"python": "3.9", "pip": "3.9"}, {"python": "3.11"}, {}])
def test_a_venv_that_is_too_old_or_half_made_is_replaced(run_script, tmp_path, left):
    (tmp_path / ".venv").mkdir()
    for name, version in left.items():
        install_python(tmp_path / ".venv" / "bin" / name, version)
    assert "started 3.12" in run_script(python3="3.12")


def test_a_working_venv_is_kept_until_another_good_python_is_named(run_script):
    run_script(python3="3.9", chosen="3.11")
    assert "is 3.10" in run_script(python3="3.9", chosen="3.10")
    assert "pyhton could not be run" in run_script(python3="3.9", chosen="pyhton")
    assert run_script(python3="3.13") == "started 3.11\n"
    assert run_script(python3="3.9", chosen="3.11") == "started 3.11\n"
    assert "started 3.13" in run_script(python3="3.9", chosen="3.13")


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has two builds to choose from")
@pytest.mark.parametrize(
    ("answer", "is_too_old"), [("579.99.01", True), ("580.65.06", False), ("Failed: NVML", False)]
)
def test_an_old_driver_is_explained_and_spared_the_cuda_build(
    run_script, tmp_path, answer, is_too_old
):
    install_nvidia_smi(tmp_path / "bin", answer)
    output = run_script(python3="3.12")
    assert "started" in output
    assert ("driver is version 579" in output and "needs 580" in output) == is_too_old
    assert any(tmp_path.glob(".venv/lib/*/*/torch-*+cpu*")) == is_too_old
    # A later install keeps whichever torch is there, so it has nothing to explain.
    (tmp_path / ".venv" / "installed").unlink()
    assert "driver" not in run_script(python3="3.12")
