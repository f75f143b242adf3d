# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The wheel in a new environment, which is not active and has no other program on its PATH.

`./cipherlane test wheel` builds the wheels and runs this.
"""

import ast
import json
import os
import platform
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[3]
WHEEL = Path(os.environ["CIPHERLANE_WHEEL"])
SHORT = ["--set", "duration_s=3", "--set", "traffic.vehicles=8"]
# The extras, ROS, and what is there only in some versions of Python.
OPTIONAL = re.compile(r"carla|distributed|rclpy|.*_(msgs|interfaces)|backports|compression")


class User:
    def __init__(self, home):
        self.home, self.venv = home, home / "my venv"
        subprocess.run([sys.executable, "-m", "venv", self.venv], check=True)
        self.install(WHEEL)
        (self.site,) = self.venv.glob("lib/*/site-packages")

    def install(self, *arguments):
        pip = [self.venv / "bin/python", "-I", "-m", "pip", "install", "--quiet", "--no-compile"]
        subprocess.run([*pip, "--only-binary", ":all:", *arguments], check=True)

    def run(self, program, *arguments, status=0):
        done = subprocess.run(
            [self.venv / "bin" / program, *arguments],
            cwd=self.home,
            env={"HOME": str(self.home), "PATH": str(self.home / "nothing")},
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def summary(self, folder):
        assert (self.home / folder / "report.html").exists()
        return json.loads((self.home / folder / "summary.json").read_text())


@pytest.fixture(scope="module")
def user(tmp_path_factory):
    user = User(tmp_path_factory.mktemp("home"))
    yield user
    subprocess.run(["rm", "-r", user.venv], check=True)  # it is over 1 GB


@pytest.mark.parametrize("runtime", ["udp", "sim"])
def test_the_demo_runs(user, runtime):
    chosen = ["--runtime", runtime] if runtime != "udp" else []
    user.run("cipherlane", "run", "demo", *chosen, "--out", runtime)
    summary = user.summary(runtime)
    assert (summary["runtime"], summary["complete"]) == (runtime, True)
    assert summary["rounds"]["checked"] > 1000
    assert summary["rounds"]["wrong"] == 0


def test_a_stored_bag_is_upgraded_and_reported(user):
    user.run("cipherlane", "upgrade", CHECKOUT / "bags/four_cars", "--out", "upgraded")
    user.run("cipherlane", "report", "upgraded", "--out", "reported")
    assert user.summary("reported")["rounds"]["checked"] > 0


def test_keys_are_made_and_inspected(user):
    user.run("cipherlane", "keys", "make", "trace", "--out", "keys")
    assert "falcon" in user.run("cipherlane", "keys", "inspect", "keys/trust.pub").lower()


def test_a_sweep_needs_no_dask(user):
    assert not list(user.site.glob("distributed*"))
    settings = "set: {duration_s: 3, traffic.vehicles: 8}"
    (user.home / "two.yaml").write_text(
        f"scenario: synthetic\n{settings}\ngrid: {{link.loss: [0, 0.1]}}\nrepeats: 1\n"
    )
    user.run("cipherlane", "sweep", "two.yaml", "--out", "swept")
    assert len((user.home / "swept/runs.csv").read_text().splitlines()) == 3


def test_python_runs_a_scenario_and_the_program_describes_it(user):
    script = """
from cipherlane_tools import run
results = []
done = run("trace", out="api", on_result=lambda result, tmc: results.append(result))
assert results and len(done.zones) >= len(results)
"""
    user.run("python", "-c", script)
    assert "report_bytes" in user.run("cipherlane_host", "describe", "api/scenario.yaml")


def test_the_adapter_to_ns3_is_named_and_then_found(user):
    if platform.machine() != "x86_64":
        pytest.skip("ns-3 comes built only for x86-64")
    command = ["run", "synthetic", "--runtime", "sim", "--set", "link.radio=80211p", *SHORT]
    assert "[ns3]" in user.run("cipherlane", *command, status=2)
    wheels = os.environ["CIPHERLANE_ADAPTER_WHEELS"]
    user.install("--no-index", "--find-links", wheels, f"{WHEEL}[ns3]")
    user.run("cipherlane", *command, "--out", "ns3")
    assert user.summary("ns3")["rounds"]["checked"] > 0


def test_every_imported_package_is_installed_or_optional(user):
    imported = set()
    for file in user.site.glob("cipherlane_*/**/*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and not node.level:
                imported.add(node.module.partition(".")[0])
    needed = [name for name in imported - {"_typeshed"} if not OPTIONAL.fullmatch(name)]
    assert "libsumo" in needed
    script = (
        "import sys, importlib.util as u; print(*(n for n in sys.argv[1:] if not u.find_spec(n)))"
    )
    assert user.run("python", "-c", script, *needed).split() == []


def test_the_program_loads_only_its_own_libraries_and_the_compiler_s(user):
    program = user.site / "cipherlane_tools/bundle/bin/cipherlane_host"
    loaded = subprocess.check_output(["/usr/bin/ldd", program], env={}, text=True)
    places = dict(re.findall(r"lib(\w[\w+]*)\S* => (.*) \(", loaded))
    assert "not found" not in loaded
    outside = {name for name, path in places.items() if not Path(path).is_relative_to(user.venv)}
    assert "c" in outside
    assert outside <= {"c", "gcc_s", "m", "stdc++", "z"}


def test_each_library_comes_with_its_licence_and_none_with_the_gpl():
    with zipfile.ZipFile(WHEEL) as archive:
        names = archive.namelist()
        sources = [archive.read(name) for name in names if name.endswith(".py")]
    licences = " ".join(name.partition("/licenses/")[2] for name in names)
    bundled = set(re.findall(r"\.libs/lib([a-z0-9]+)", " ".join(names)))
    assert {"crypto", "sqlite3", "yaml"} <= bundled
    compiled_in = {"cereal", "cli11", "oqs", "openfhe", "saber"}
    for library in bundled | compiled_in:
        assert {"crypto": "ssl"}.get(library, library) in licences
    assert not any("cipherlane_ns3" in name for name in names)
    assert not any(b"SPDX-License-Identifier: GPL" in source for source in sources)
