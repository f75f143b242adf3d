# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Builds with colcon, for build.sh. Arguments: WORKSPACE on|off changes|ns3

The second says whether ROS is used. `changes` builds what differs between the workspace's `stamp`
and its `stamp.new`.
"""

import os
import re
import shutil
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from build_progress import Progress

SOURCES = Path(__file__).resolve().parents[1] / "src"

# These are installed by copying, which would leave deleted files behind.
_COPIED = ("bringup", "records", "scenario", "tools", "traffic", "viz")
_COPIES = (
    *(f"{space}/cipherlane_{name}" for space in ("build", "install") for name in _COPIED),
    *(f"install/cipherlane_{name}" for name in ("bench", "studies")),
    *(f"install/cipherlane_{name}/include" for name in ("core", "stations", "hosts", "nodes")),
)
_COMPILER_BYTES = 1500 * 2**20  # for one that reads OpenFHE's or rclcpp's headers
_LOG_LINES = 40


class Workspace:
    def __init__(self, folder: Path, ros: bool) -> None:
        self._folder = folder
        self._ros = ros
        self._stamp = folder / "stamp"
        self._log = folder / "log/build.log"
        self._has_ns3 = (folder / "install/cipherlane_ns3/bin/cipherlane_ns3").exists()

    def build_changes(self) -> None:
        wanted = self._folder / "stamp.new"
        new, old = _lines(wanted), []
        if (self._folder / "install/local_setup.bash").exists():
            old = _lines(self._stamp)
        self._stamp.unlink(missing_ok=True)

        selection = []
        if old[:2] != new[:2]:
            _say(f"Building. The first build takes a few minutes; its log is {self._log}")
        elif changed := {_package(path) for path in _paths(set(old) ^ set(new))} - {""}:
            selection = ["--packages-above", *sorted(changed)]
        if not old or _paths(set(old)) - _paths(set(new)):
            for copy in _COPIES:
                shutil.rmtree(self._folder / copy, ignore_errors=True)
            selection = []
        # It is skipped and not ignored, so that an edit of its sources may still select it.
        skipped = [] if new[0] == "test" or self._has_ns3 else ["cipherlane_ns3"]
        self._colcon(new[0], selection, skipped)
        wanted.replace(self._stamp)

    def build_ns3(self) -> None:
        """Only the tests and a run on ns-3 ask for it. From then on, it is kept up to date."""
        if not self._has_ns3:
            _say("Building the adapter to ns-3, once. It downloads 69 MB and takes about a minute.")
            self._colcon(_lines(self._stamp)[0], ["--packages-select", "cipherlane_ns3"], [])

    def _colcon(self, mode: str, selection: Sequence[str], skipped: Sequence[str]) -> None:
        ignored = ["cipherlane_bench", "cipherlane_studies"] if mode == "run" else []
        ignored += [] if self._ros else ["cipherlane_nodes", "cipherlane_example"]
        venv = self._folder / "venv"
        python = str(venv / "bin/python")
        testing = "ON" if mode == "test" else "OFF"
        launcher = "ccache" if shutil.which("ccache") else ""
        workers, jobs = _workers_and_jobs()
        command = [
            *(python, "-m", "colcon", "--log-base", str(self._log.parent), "build"),
            *("--base-paths", str(SOURCES), "--parallel-workers", str(workers)),
            *("--event-handlers", "console_direct+", "--packages-ignore", *ignored),
            *(["--packages-skip", *skipped] if skipped else []),
            *selection,
            *("--cmake-args", "-G", "Ninja", "--no-warn-unused-cli", "-DCMAKE_BUILD_TYPE=Release"),
            *(f"-D{name}={testing}" for name in ("BUILD_TESTING", "CIPHERLANE_WERROR")),
            *(f"-DCMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in ("C", "CXX")),
            *(f"-D{name}_EXECUTABLE={python}" for name in ("Python3", "PYTHON")),
        ]
        environment = os.environ | {
            "CMAKE_BUILD_PARALLEL_LEVEL": str(jobs),
            "COLCON_EXTENSION_BLOCKLIST": "colcon_core.event_handler.desktop_notification",
            "COLCON_HOME": str(self._folder),
            "MAKEFLAGS": f"-j{jobs}",
            "PATH": os.pathsep.join([str(venv / "bin"), *os.get_exec_path()]),
            "PYTHONUNBUFFERED": "1",
            "VIRTUAL_ENV": str(venv),
        }
        packages = {file.parent.name for file in SOURCES.glob("*/package.xml")}
        planned = set() if selection else packages - {*ignored, *skipped}
        with (
            self._log.open("wb", buffering=0) as log,
            Progress(planned, ros=self._ros) as progress,
            subprocess.Popen(
                command,
                cwd=self._folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
            ) as colcon,
        ):
            for line in colcon.stdout or ():
                log.write(line)
                progress.read(line.decode(errors="replace"))
        if colcon.returncode:
            sys.exit(self._failure())

    def _failure(self) -> str:
        found = re.search(r"^Failed +<<< (\S+)", self._log.read_text(errors="replace"), re.M)
        failed = found[1] if found else "colcon"
        own = self._log.parent / "latest_build" / failed / "stdout_stderr.log"
        log = own if _lines(own) else self._log
        verdict = f"error: {failed} failed to build; the whole log is {log}"
        return "\n".join([*_lines(log)[-_LOG_LINES:], verdict])


def _workers_and_jobs() -> tuple[int, int]:
    """How many packages to build at once, and how many compilers each may run."""
    if asked := os.environ.get("CIPHERLANE_JOBS"):
        return 1, int(asked)
    memory = dict(line.split()[:2] for line in _lines(Path("/proc/meminfo")))
    free = int(memory["MemAvailable:"]) * 1024
    with suppress(OSError, ValueError):  # there is no such limit, or it is "max"
        free = min(free, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    fit, cores = max(free // _COMPILER_BYTES, 1), len(os.sched_getaffinity(0))
    # A second package at a time keeps the cores busy while the first configures or links.
    return 2 if fit >= 2 * cores else 1, min(fit, cores)


def _lines(file: Path) -> list[str]:
    return file.read_text(errors="replace").splitlines() if file.exists() else []


def _paths(stamp: set[str]) -> set[str]:
    return {line.split("  ", 1)[1] for line in stamp if "  " in line}


def _package(path: str) -> str:
    """The one that holds or installs the file, or "" if none does."""
    top, name, *rest = path.split("/")
    return "cipherlane_bringup" if top != "src" else name if rest else ""


def _say(text: str) -> None:
    print(text, file=sys.stderr)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, lambda *_: sys.exit(128 + signal.SIGINT))  # colcon gets it too
    workspace = Workspace(Path(sys.argv[1]), ros=sys.argv[2] == "on")
    {"changes": workspace.build_changes, "ns3": workspace.build_ns3}[sys.argv[3]]()
