# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What `pip install ./analysis` gives."""

import json
import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[4]
# Nothing but the wheel's own dependencies can be imported, and Cipherlane only from the wheel.
SCRIPT = """
import importlib.metadata, re, sys
sys.path.insert(0, "site")
wheel = next(importlib.metadata.distributions(path=["site"]))
normal = lambda name: re.sub(r"[-_.]+", "-", name).lower()
allowed, waiting = set(), list(wheel.requires)
while waiting:
    name = normal(re.match(r"[\\w.-]+", wanted := waiting.pop())[0])
    if name not in allowed and "extra" not in wanted:
        allowed.add(name)
        for each in importlib.metadata.distributions(name=name):
            waiting += each.requires or ()
for module, names in importlib.metadata.packages_distributions().items():
    if not {"cipherlane", *allowed} & set(map(normal, names)):
        sys.modules.setdefault(module, None)

sys.argv = ["cipherlane", "report", "colleague.db3", "--out", "out"]
assert wheel.entry_points["cipherlane"].load()() == 0
from cipherlane_tools import analysis
print(len(analysis.load("colleague.db3").reports), analysis.__file__)
"""


def test_the_wheel_reads_a_lone_file_with_only_what_it_depends_on(recording, tmp_path, monkeypatch):
    backend = pytest.importorskip("scikit_build_core.build")
    monkeypatch.chdir(CHECKOUT / "analysis")
    wheel = tmp_path / backend.build_wheel(str(tmp_path))
    assert wheel.name.endswith("-py3-none-any.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
    recording.round(0)
    shutil.copy(recording.write() / "bag.db3", tmp_path / "colleague.db3")

    environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    command = [sys.executable, "-c", SCRIPT]
    done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    count, module = done.stdout.splitlines()[-1].split(maxsplit=1)
    assert count == "3"
    assert (tmp_path / module).is_relative_to(tmp_path / "site")
    assert json.loads((tmp_path / "out" / "summary.json").read_text())["rounds"]["wrong"] == 0
