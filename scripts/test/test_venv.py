# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Which runs of scripts/venv.sh ask pip for CARLA's client, and that the user's own stays."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
# An environment that is up to date, whose Python has no packages and whose pip only takes notes.
SCRIPT = """
set -eu
source "$checkout/scripts/common.sh"
source "$checkout/scripts/venv.sh"
venv_identity | tee "$venv/run.installed" >"$venv/test.installed"
install_python_packages "$1"
"""
PYTHON = f"""#!/bin/bash
if [[ $2 == pip ]]; then echo "$*"; exit 1; fi
exec '{sys.executable}' -S "$@"
"""


@pytest.mark.parametrize(
    ("mode", "present", "asked"),
    [
        ("test", "other.py", True),
        ("test", "carla/README.md", True),
        ("test", "carla/__init__.py", False),
        ("run", "other.py", False),
    ],
)
def test_the_client_is_installed_only_for_tests_and_never_over_the_user_s(
    tmp_path, mode, present, asked
):
    files = {"bin/python": PYTHON, "log/pip.log": "", f"own/{present}": ""}
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text(text)
    (tmp_path / "bin/python").chmod(0o755)
    places = {"checkout": CHECKOUT, "venv": tmp_path, "workspace": tmp_path}
    environment = {"PATH": "/usr/bin:/bin", "PYTHONPATH": tmp_path / "own", **places}
    subprocess.run(["bash", "-c", SCRIPT, "-", mode], cwd=tmp_path, env=environment, check=True)
    assert ("requirements/carla.txt" in (tmp_path / "log/pip.log").read_text()) == asked


def remake(venv):
    script = """
set -eu
source "$checkout/scripts/venv.sh"
python() { "$real" "$@" --without-pip; }
system_python=python
remake_venv
"""
    places = {"checkout": CHECKOUT, "venv": venv, "workspace": venv.parent, "real": sys.executable}
    subprocess.run(["bash", "-c", script], env={"PATH": "/usr/bin:/bin", **places}, check=True)


def test_a_new_environment_keeps_only_the_client_of_the_same_python(tmp_path):
    venv = tmp_path / "a venv"
    here = venv / f"lib/python3.{sys.version_info.minor}/site-packages"
    client = {"carla", "carla.libs", "carla-0.9.15.dist-info"}
    for name in (*client, "numpy", "../../python3.1/site-packages/carla-0.9.9.dist-info"):
        (here / name).mkdir(parents=True)
    remake(venv)
    assert set(venv.glob("lib/*/site-packages/*")) == {here / name for name in client}
    assert list(tmp_path.iterdir()) == [venv]


@pytest.mark.parametrize(("minor", "kept"), [(sys.version_info.minor, True), (1, False)])
def test_cmake_looks_anew_at_another_version_of_python(tmp_path, minor, kept):
    (tmp_path / f"venv/lib/python3.{minor}").mkdir(parents=True)
    cache = tmp_path / "build/cipherlane_studies/CMakeCache.txt"
    cache.parent.mkdir(parents=True)
    cache.touch()
    remake(tmp_path / "venv")
    assert cache.exists() == kept
