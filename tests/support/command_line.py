# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Drives the command line and the built `cipherlane_host` from outside, as a user does.

Nothing here or in tests/e2e imports Cipherlane. Figures are compared exactly only on `sim`; tests
on `udp` use slow rates and long deadlines, and assert nothing that depends on speed.
"""

import contextlib
import csv
import functools
import itertools
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import pytest
import yaml
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Reader

CHECKOUT = Path(__file__).parents[2]
PACKAGES = [setup.parent for setup in sorted(CHECKOUT.glob("src/*/setup.py"))]
PATIENCE_S = 180
CIPHERLANE = (sys.executable, "-m", "cipherlane_tools")
LAUNCH = ("ros2", "launch", "cipherlane_bringup", "scenario.launch.py")


class Results:
    """An output folder."""

    def __init__(self, folder):
        self.folder = folder

    @functools.cached_property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @functools.cached_property
    def zones(self):
        with (self.folder / "zones.csv").open(encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    @functools.cached_property
    def topics(self):
        """The type of each of the bag's topics."""
        with Reader(self.folder / "bag") as bag:
            return {connection.topic: connection.msgtype for connection in bag.connections}

    @functools.cached_property
    def messages(self):
        """The messages of each topic, decoded with the definitions that the bag brings."""
        messages = defaultdict(list)
        with AnyReader([self.folder / "bag"]) as bag:
            for connection, _, data in bag.messages():
                messages[connection.topic].append(bag.deserialize(data, connection.msgtype))
        return messages


class Command(Results):
    """One command, which leads a process group as one typed into a terminal does.

    `host` is one of a `Network`.
    """

    def __init__(self, arguments, cwd, env, name, out, host=None, stdin=subprocess.DEVNULL):
        super().__init__(out)
        self._logs = cwd / f"{name}.stdout", cwd / f"{name}.stderr"
        path = os.pathsep.join(filter(None, [*map(str, PACKAGES), os.environ.get("PYTHONPATH")]))
        command = list(map(str, arguments))
        with self._logs[0].open("w") as stdout, self._logs[1].open("w") as stderr:
            self.process = subprocess.Popen(
                host.command(*command, cwd=cwd) if host else command,
                cwd=cwd,
                env=os.environ | env | {"PYTHONPATH": path, "PYTHONUTF8": "1"},
                stdin=stdin,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                # A shell starts a background job, such as a test run, with Ctrl-C ignored.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    @property
    def stdout(self):
        return self._logs[0].read_text(encoding="utf-8", errors="replace")

    @property
    def stderr(self):
        return self._logs[1].read_text(encoding="utf-8", errors="replace")

    def wait(self, status=0):
        self.process.wait(PATIENCE_S)
        assert self.process.returncode == status, self.stdout + self.stderr
        assert "Traceback" not in self.stderr
        return self

    def wait_until(self, condition):
        give_up = time.monotonic() + PATIENCE_S
        while True:
            running = self.process.poll() is None
            if condition():
                return self
            assert running and time.monotonic() < give_up, self.stdout + self.stderr
            time.sleep(0.05)

    def wait_for_results(self, count=1):
        """Waits until the TMC has printed so many lines of results."""
        return self.wait_until(lambda: self.results_printed >= count)

    @property
    def results_printed(self):
        return self.stdout.count(" m/s\n")

    def refusal(self):
        """The one message of a command that ends over bad input."""
        lines = self.wait(status=2).stderr.splitlines()
        (message,) = (line for line in lines if not line.startswith("warning: "))
        assert message.startswith("error: ")
        return message

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return self

    def descendants(self):
        """The /proc folders of the processes that it has started, directly or not."""
        children = defaultdict(list)
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                parent = (folder / "stat").read_text().rpartition(")")[2].split()[1]
                children[parent].append(folder)
        found = list(children[str(self.process.pid)])
        for folder in found:
            found += children[folder.name]
        return found


class Cli:
    """Starts commands in one working folder, with a temporary folder of their own."""

    def __init__(self, folder, temp):
        self.folder = folder
        self.temp = Path(temp)
        self.env = {"TMPDIR": temp}
        self._commands = []
        self._numbers = itertools.count()

    def start(self, *arguments, settings=None, out=None, **options):
        """`settings` become `--set` options, and `out` `--out`. The `options` are `Command`'s."""
        for key, value in (settings or {}).items():
            text = value if isinstance(value, str) else json.dumps(value)
            arguments += ("--set", f"{key}={text}")
        if out is not None:
            out = self.folder / out
            arguments += ("--out", out)
        return self.start_program(*CIPHERLANE, *arguments, out=out, **options)

    def start_program(self, *command, out=None, **options):
        name = f"command-{len(self._commands)}"
        self._commands.append(Command(command, self.folder, self.env, name, out, **options))
        return self._commands[-1]

    def use_ros(self, ros):
        """Puts the commands in the domain of a `Ros`."""
        self.env = ros.env | self.env

    def start_run(self, scenario, settings=None, *, runtime="sim", role=None, out=None, **options):
        """The runtime `launch` is `ros2 launch` by itself, and takes no `settings`."""
        out = self.folder / (out or f"run-{next(self._numbers)}")
        if runtime == "launch":
            assert not settings
            given = [f"scenario:={scenario}", f"out:={out}", *([f"role:={role}"] if role else [])]
            return self.start_program(*LAUNCH, *given, out=out, **options)
        flags = ["--runtime", runtime, *(["--role", role] if role else [])]
        return self.start("run", scenario, *flags, settings=settings, out=out, **options)

    def run(self, scenario, settings=None, **options):
        return self.start_run(scenario, settings, **options).wait()

    def write(self, scenario, name="scenario.yaml"):
        file = self.folder / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(yaml.safe_dump(scenario, allow_unicode=True), encoding="utf-8")
        return file

    def processes(self):
        """The command line of all that its commands started and that still runs, by process id."""
        found = {}
        for folder in Path("/proc").glob("[0-9]*"):
            with contextlib.suppress(OSError):
                if f"TMPDIR={self.temp}".encode() in (folder / "environ").read_bytes().split(b"\0"):
                    found[int(folder.name)] = (folder / "cmdline").read_text().replace("\0", " ")
        return found

    def wait_until_all_have_left(self):
        give_up = time.monotonic() + PATIENCE_S
        while left := self.processes():
            assert time.monotonic() < give_up, left
            time.sleep(0.05)

    def close(self):
        for command in self._commands:
            command.process.kill()  # Its children follow.
            command.process.wait()


@contextlib.contextmanager
def open_cli(folder):
    if shutil.which("cipherlane_host") is None:
        pytest.fail("cipherlane_host is not on PATH; use ./cipherlane test", pytrace=False)
    with tempfile.TemporaryDirectory() as temp, contextlib.closing(Cli(folder, temp)) as cli:
        yield cli
