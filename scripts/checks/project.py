# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The checkout's files, and how to run a program on them."""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).resolve().parents[2]
JOBS = int(os.environ.get("CIPHERLANE_JOBS") or len(os.sched_getaffinity(0)))

_LOG_LINES = 60
_SOURCE_FOLDERS = ("config", "examples", "launch", "scripts", "src", "tests")


def sources(*suffixes: str) -> list[Path]:
    """Relative to the checkout. It need not be a git repository."""
    files = (file for name in _SOURCE_FOLDERS for file in (CHECKOUT / name).rglob("*"))
    relative = (file.relative_to(CHECKOUT) for file in files if file.suffix in suffixes)
    return sorted(file for file in relative if not any(part[0] == "." for part in file.parts))


def run(*command: str | Path, **variables: str) -> bool:
    """Runs it in the checkout, with these additions to the environment. True if it succeeds."""
    environment = {**os.environ, **variables}
    done = subprocess.run(command, cwd=CHECKOUT, env=environment, stdin=subprocess.DEVNULL)
    return done.returncode == 0


def run_logged(workspace: Path, log: Path, *command: str | Path) -> bool:
    """Like `run_installed`, but its output goes to the log, whose end is shown if it fails."""
    if run_installed(workspace, "bash", "-c", '"$@" >"$0" 2>&1', log, *command):
        return True
    print(*log.read_text(errors="replace").splitlines()[-_LOG_LINES:], sep="\n")
    print(f"error: the build failed; the whole log is {log}")
    return False


def run_installed(workspace: Path, *command: str | Path) -> bool:
    """Like `run`, with ROS and the build sourced, and DDS kept to this machine."""
    script = 'source "$0" && exec "$@"'
    environment = workspace / "environment.bash"
    # The tests start Python hundreds of times, so its bytecode is kept, outside the checkout.
    bytecode = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": str(workspace / "bytecode")}
    return run("bash", "-c", script, environment, *command, ROS_LOCALHOST_ONLY="1", **bytecode)
