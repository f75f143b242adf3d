# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Runs ROS in child processes, so that pytest itself needs no ROS and each test picks its RMW."""

import contextlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

HERE = Path(__file__).parent
PATIENCE_S = 120


def prefix_of(package):
    for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep):
        if Path(prefix, "share/ament_index/resource_index/packages", package).exists():
            return Path(prefix)
    return None


class Command:
    """A command that leads a process group, as one typed into a terminal does."""

    def __init__(self, arguments, env, log):
        self._log = log
        with log.open("w") as output:
            self.process = subprocess.Popen(
                [str(argument) for argument in arguments],
                env=env,
                cwd=log.parent,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait(self):
        self.wait_until(lambda: self.process.poll() is not None)
        return self.process.returncode

    def succeed(self):
        assert self.wait() == 0, self.output
        return self.output

    def wait_until(self, condition):
        give_up = time.monotonic() + PATIENCE_S
        while True:
            gone = not self.members()
            if condition():
                return
            assert not gone and time.monotonic() < give_up, self.output
            time.sleep(0.05)

    def members(self):
        """The command line of each live process in the group, by its id."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                state, _, group = (folder / "stat").read_text().rpartition(")")[2].split()[:3]
                if int(group) == self.process.pid and state != "Z":
                    found[int(folder.name)] = (folder / "cmdline").read_text().replace("\0", " ")
        return found

    def signal_group(self, number):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, number)


class Ros:
    """A domain of its own on loopback, and a folder to work in."""

    scenario = HERE / "scenario.yaml"

    def __init__(self, folder):
        if not shutil.which("ros2"):
            pytest.skip("ROS 2 Humble is not installed, or not sourced")
        if not prefix_of("cipherlane_nodes"):
            pytest.skip("the workspace was built without ROS 2, or is not sourced")
        self.folder = folder
        self.out = folder / "out"
        self.env = {
            **os.environ,
            "ROS_DOMAIN_ID": str(60 + os.getpid() % 40),
            "ROS_LOCALHOST_ONLY": "1",
            "ROS_LOG_DIR": str(folder / "log"),
            "PYTHONPATH": os.pathsep.join([os.environ["PYTHONPATH"], str(HERE / "launch_tests")]),
            "PYTHONUNBUFFERED": "1",
        }
        self._commands = []

    def use_rmw(self, rmw):
        if not prefix_of(rmw):
            pytest.skip(f"{rmw} is not installed")
        self.env["RMW_IMPLEMENTATION"] = rmw

    def start(self, *arguments):
        log = self.folder / f"command{len(self._commands)}.log"
        self._commands.append(Command(arguments, self.env, log))
        return self._commands[-1]

    def node(self, executable, *arguments):
        folder = prefix_of("cipherlane_nodes") / "lib/cipherlane_nodes"
        return self.start(folder / executable, *arguments)

    def launch(self, **arguments):
        arguments = {"scenario": self.scenario, "out": self.out, **arguments}
        pairs = [f"{name}:={value}" for name, value in arguments.items()]
        return self.start("ros2", "launch", "cipherlane_bringup", "scenario.launch.py", *pairs)

    def launch_test(self, name, **settings):
        """Runs a file of launch_tests/, which finds `settings` in $CIPHERLANE_TEST."""
        settings = {"scenario": self.scenario, "out": self.out, **settings}
        self.env["CIPHERLANE_TEST"] = json.dumps(settings, default=str)
        self.start(
            sys.executable, "-m", "launch_testing.launch_test", HERE / "launch_tests" / name
        ).succeed()

    def cli(self, *arguments):
        return self.start(sys.executable, "-m", "cipherlane_tools", *arguments)

    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def close(self):
        # Politely first: a killed process leaves Fast DDS's shared memory behind.
        for command in self._commands:
            if command.members():
                command.signal_group(signal.SIGINT)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    command.process.wait(15)
                command.signal_group(signal.SIGKILL)
            command.process.wait()


@pytest.fixture
def ros(tmp_path):
    with contextlib.closing(Ros(tmp_path)) as domain:
        yield domain


@pytest.fixture(params=["rmw_fastrtps_cpp", "rmw_cyclonedds_cpp"])
def each_rmw(request, ros):
    ros.use_rmw(request.param)
