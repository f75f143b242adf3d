# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Scenario files, and an install whose programs are small stand-ins."""

import json
import os
import sys
import tempfile
from pathlib import Path

import pytest
from scenario_files import MINIMAL, write_scenario

from cipherlane_scenario.security import SCHEMES, SIGNATURES, SUITES
from cipherlane_tools.costs import WORK

__all__ = ["write_scenario"]

# Plays cipherlane_host, the conductor and ros2. It logs what happens to it, and $PLAY, a JSON map
# from role to behaviour, tells it how to misbehave.
STAND_IN = r"""
import json, os, re, signal, sys, time

signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGTERM, signal.SIGINT])
command, *arguments = sys.argv[1:]
if command == "station":
    arguments = [part for each in arguments for part in each.split("=", 1)]
role = arguments[2] if command == "station" else command
role = f"rsu {role}" if command == "station" and role not in ("tmc", "fleet") else role
play = json.loads(os.environ.get("PLAY", "{}")).get(role, {})

def log(event):
    entry = dict(role=role, event=event, pid=os.getpid(), arguments=arguments,
                 threads=os.environ.get("OMP_NUM_THREADS"))
    with open(os.environ["EVENTS"], "a") as file:
        file.write(json.dumps(entry) + "\n")

def option(name):
    return arguments[arguments.index(name) + 1]

if "--bus" in arguments and command != "recorder":
    assert os.path.exists(option("--bus")), "started before the recorder listened"
log("start")
if command == "keys":
    folder = re.search('keys_dir: "(.*)"', open(arguments[0]).read())[1]
    for name in "authority.key trust.pub tmc.key he.pub rsu-main.key fleet.key".split():
        open(os.path.join(folder, name), "w").close()
while open(os.environ["EVENTS"]).read().count('"start"') < play.get("after_starts", 0):
    time.sleep(0.01)
sys.stderr.write(play.get("stderr", ""))
sys.stderr.flush()
for path, text in play.get("writes", {}).items():
    os.makedirs(os.path.dirname(path), exist_ok=True)
    open(path, "w").write(text)
if "signal" in play:
    os.kill(os.getpid(), play["signal"])
if "exit" in play:
    print(play.get("stdout", ""), end="")
    sys.exit(play["exit"])

if command == "describe":
    print(json.dumps(dict(encryption=dict(reports_per_pad=0, pad_bytes=0), pad_packets=0,
                          radio={},
                          air=dict(slot_us=0, slots=1, handshake_us=0, pad_us=0, collides=False),
                          report_packets=play.get("packets", 1),
                          report_bytes=play.get("bytes", 60))))
elif command == "costs":
    print(json.dumps(dict.fromkeys(re.findall(r"(\w+): 0.0\n", open(arguments[0]).read()), 1.2345)))
elif command == "sim":
    os.mkdir(option("--bag"))
    open(option("--bag") + "/input", "w").write(sys.stdin.read())
elif command != "keys":
    if command == "recorder":
        os.mkdir(option("--bag"))
        open(option("--bus"), "w").close()
    while True:
        number = signal.sigwait([signal.SIGTERM, signal.SIGINT])
        if not play.get("deaf"):
            break
    log(signal.Signals(number).name)
"""


class Install:
    def __init__(self, prefix, monkeypatch):
        self.prefix = prefix
        self.temp = prefix / "tmp"
        self.config = prefix / "share/cipherlane_bringup/config"
        self.program = prefix / "bin/cipherlane_host"
        self._monkeypatch = monkeypatch
        for folder in (self.temp, self.config / "scenarios", self.program.parent):
            folder.mkdir(parents=True)
        python = Path(sys.executable).resolve()  # a venv's path may have a space, and #! cannot
        self.program.write_text(f"#!{python} -IS\n{STAND_IN}")
        self.program.chmod(0o755)
        (self.config / "scenarios/synthetic.yaml").write_text(MINIMAL)
        rows = {
            "profiles": [f"{name}/{scheme}" for name in SCHEMES for scheme in SCHEMES[name]],
            "suites": SUITES,
            "signatures": SIGNATURES,
        }
        costs = {part: dict.fromkeys(rows[part], dict.fromkeys(WORK[part], 1)) for part in WORK}
        (self.config / "costs.yaml").write_text(json.dumps(costs))
        (prefix / "events").touch()

    def add_ros(self):
        (self.prefix / "bin/ros2").symlink_to(self.program)
        index = self.prefix / "share/ament_index/resource_index/packages"
        index.mkdir(parents=True)
        (index / "cipherlane_nodes").touch()
        (index / "cipherlane_bringup").touch()

    def play(self, behaviours):
        self._monkeypatch.setenv("PLAY", json.dumps(behaviours))

    def events(self, kind=None):
        entries = map(json.loads, (self.prefix / "events").read_text().split("\n")[:-1])
        return [entry for entry in entries if kind in (None, entry["event"])]

    def roles(self, kind):
        return [entry["role"] for entry in self.events(kind)]


@pytest.fixture
def install(tmp_path_factory, monkeypatch):
    """An environment that holds the stand-in install, and neither ROS nor a real one."""
    made = Install(tmp_path_factory.mktemp("prefix"), monkeypatch)
    for name in ("OMP_NUM_THREADS", "ROS_LOCALHOST_ONLY", "CIPHERLANE_RUNS", "CMAKE_PREFIX_PATH"):
        monkeypatch.setenv(name, "")  # so that what the code under test sets is undone too
        monkeypatch.delenv(name)
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(made.prefix))
    monkeypatch.setenv("COLCON_PREFIX_PATH", str(made.prefix))
    monkeypatch.setenv("PATH", str(made.program.parent))
    monkeypatch.setenv("EVENTS", str(made.prefix / "events"))
    monkeypatch.setenv("TMPDIR", str(made.temp))
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join(filter(None, sys.path)))
    monkeypatch.setattr(tempfile, "tempdir", str(made.temp))
    return made
