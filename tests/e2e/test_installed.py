# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The install space needs nothing from the checkout."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from command_line import CHECKOUT, PATIENCE_S, Results


@pytest.fixture
def install():
    """colcon's install space, in which each package has a prefix."""
    command = shutil.which("cipherlane")
    folder = Path(command).parents[2] if command else None
    if folder is None or not (folder / "local_setup.bash").exists():
        pytest.skip("no install space with the `cipherlane` command is sourced")
    if folder.resolve().is_relative_to(CHECKOUT):
        pytest.skip("the install space is inside the checkout")
    return folder


@pytest.fixture
def host(install, network):
    """One on which the checkout is an empty folder."""
    host = network.add_host()
    host.run("mount", "-t", "tmpfs", "-o", "ro", "tmpfs", CHECKOUT)
    return host


def test_no_link_or_text_file_leads_into_the_checkout(install):
    files = [path for path in install.rglob("*") if not path.is_dir() or path.is_symlink()]
    assert [path for path in files if path.resolve().is_relative_to(CHECKOUT)] == []
    search = ["grep", "-rlIF", f"{CHECKOUT}/", install]
    assert subprocess.run(search, capture_output=True, text=True).stdout == ""


def test_the_command_offers_the_studies_too(install):
    usage = subprocess.check_output(["cipherlane", "--help"], text=True)
    listed = {line.split()[0] for line in usage.splitlines() if line.strip()}
    assert listed >= {"run", "report", "keys", "sweep", "study", "bench"}


def test_a_named_scenario_runs_and_is_reported_in_the_working_folder(host, tmp_path):
    command = ["cipherlane", "run", "trace", "--runtime", "sim"]
    environment = os.environ | {"CIPHERLANE_RUNS": ""}
    subprocess.run(
        host.command(*command, cwd=tmp_path), env=environment, timeout=PATIENCE_S, check=True
    )
    (folder,) = (path.parent for path in tmp_path.glob("runs/*/report.html"))
    assert Results(folder).zones


def test_a_named_scenario_is_launched(ros, host):
    ros.launch(host, scenario="trace").succeed()
    assert (ros.out / "report.html").exists()
    assert Results(ros.out).zones
