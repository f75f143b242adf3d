# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Runs ROS in child processes, so that pytest itself needs no ROS and each test picks its RMW."""

import contextlib
import fcntl
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import pytest
import yaml

TESTS = Path(__file__).parents[1] / "ros"
PATIENCE_S = 120
# Their DDS ports lie above those that Linux and Cipherlane hand out, and few people use them.
DOMAINS = range(215, 232)
FIRST_PORT, PORTS_PER_DOMAIN = 7000, 20  # below the ports of every DDS domain


def prefix_of(package):
    for prefix in os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep):
        if Path(prefix, "share/ament_index/resource_index/packages", package).exists():
            return Path(prefix)
    return None


def claim_domain():
    """A domain, and an open file that keeps every other test on the machine off it."""
    for domain in DOMAINS:
        path = Path(tempfile.gettempdir(), f"cipherlane-test-domain-{domain}.lock")
        lock = os.open(path, os.O_RDONLY | (0 if path.exists() else os.O_CREAT))
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
        else:
            return domain, lock
    pytest.fail(f"other tests hold all {len(DOMAINS)} ROS domains")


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

    scenario = TESTS / "scenario.yaml"

    def __init__(self, folder):
        if not shutil.which("ros2"):
            pytest.skip("ROS 2 Humble is not installed, or not sourced")
        if not prefix_of("cipherlane_nodes"):
            pytest.skip("the workspace was built without ROS 2, or is not sourced")
        self.folder = folder
        self.out = folder / "out"
        domain, self._lock = claim_domain()
        first_port = FIRST_PORT + DOMAINS.index(domain) * PORTS_PER_DOMAIN
        self._ports = iter(range(first_port, first_port + PORTS_PER_DOMAIN))
        self.env = {
            **os.environ,
            "ROS_DOMAIN_ID": str(domain),
            "ROS_LOCALHOST_ONLY": "1",
            "ROS_LOG_DIR": str(folder / "log"),
            "PYTHONPATH": os.pathsep.join([os.environ["PYTHONPATH"], str(TESTS / "launch_tests")]),
            "PYTHONUNBUFFERED": "1",
        }
        self._commands = []

    def use_rmw(self, rmw):
        if not prefix_of(rmw):
            pytest.skip(f"{rmw} is not installed")
        self.env["RMW_IMPLEMENTATION"] = rmw

    def require(self, package):
        if not prefix_of(package):
            pytest.skip(f"{package} is not built")

    def free_address(self):
        """On a port that belongs to this domain, so that no other test takes it meanwhile."""
        for port in self._ports:
            with socket.socket(type=socket.SOCK_DGRAM) as udp, contextlib.suppress(OSError):
                udp.bind(("127.0.0.1", port))
                return f"127.0.0.1:{port}"
        pytest.fail("no port of this domain is free")

    def write_scenario(self, **sections):
        """The usual scenario, with these sections in place of its own."""
        file = self.folder / "changed.yaml"
        file.write_text(json.dumps(yaml.safe_load(self.scenario.read_text()) | sections))
        return file

    def wait_for_message(self, topic, kind, condition, host=None):
        """`condition` is Python, about a message `m` of the type `kind`, by default one of ours."""
        kind = kind if "/" in kind else f"cipherlane_msgs/msg/{kind}"
        echo = ["ros2", "topic", "echo", "--no-daemon", "--once", "--filter", condition]
        return self.start(*echo, topic, kind, host=host).succeed()

    def start(self, *arguments, host=None):
        """On a host of a `Network`, ROS_LOCALHOST_ONLY is 0, as Humble's setup.bash leaves it."""
        log = self.folder / f"command{len(self._commands)}.log"
        if host:
            arguments = host.command("env", "ROS_LOCALHOST_ONLY=0", *arguments, cwd=self.folder)
        self._commands.append(Command(arguments, self.env, log))
        return self._commands[-1]

    def node(self, executable, *arguments, host=None):
        folder = prefix_of("cipherlane_nodes") / "lib/cipherlane_nodes"
        return self.start(folder / executable, *arguments, host=host)

    def launch(self, host=None, **arguments):
        arguments = {"scenario": self.scenario, "out": self.out, **arguments}
        pairs = [f"{name}:={value}" for name, value in arguments.items()]
        return self.start(
            "ros2", "launch", "cipherlane_bringup", "scenario.launch.py", *pairs, host=host
        )

    def launch_test(self, name, **settings):
        """Runs a file of launch_tests/, which finds `settings` in $CIPHERLANE_TEST."""
        settings = {"scenario": self.scenario, "out": self.out, **settings}
        self.env["CIPHERLANE_TEST"] = json.dumps(settings, default=str)
        self.start(
            sys.executable, "-m", "launch_testing.launch_test", TESTS / "launch_tests" / name
        ).succeed()

    def cli(self, *arguments, host=None):
        return self.start(sys.executable, "-m", "cipherlane_tools", *arguments, host=host)

    def summary(self):
        return json.loads((self.out / "summary.json").read_text())

    def recorded(self):
        """The number of messages on each topic of the run's bag."""
        metadata = yaml.safe_load((self.out / "bag/metadata.yaml").read_text())
        topics = metadata["rosbag2_bagfile_information"]["topics_with_message_count"]
        return {topic["topic_metadata"]["name"]: topic["message_count"] for topic in topics}

    def close(self):
        # Politely first: a killed process leaves Fast DDS's shared memory behind.
        for command in self._commands:
            if command.members():
                command.signal_group(signal.SIGINT)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    command.process.wait(15)
                command.signal_group(signal.SIGKILL)
            command.process.wait()
        os.close(self._lock)
