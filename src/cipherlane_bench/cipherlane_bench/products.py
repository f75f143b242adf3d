# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The two Cipherlanes that the benchmark compares: this one, and the first release."""

import os
import subprocess
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from cipherlane_tools import terminal
from cipherlane_tools.errors import RunError, UserError
from cipherlane_traffic.caches import cache_folder
from cipherlane_traffic.temporary import temporary_folder

RELEASE = "d4a68a1"


@dataclass(frozen=True)
class Product:
    command: Sequence[str]
    """What a user types before a subcommand."""
    python: str
    environment: Mapping[str, str]
    """In which that Python finds its packages."""

    def with_cache(self, folder: Path) -> "Product":
        """The folder stands in for the caches of its runs, and its build stays where it is."""
        return replace(self, environment={**self.environment, "CIPHERLANE_RUN_CACHE": str(folder)})


class NoHistoryError(Exception):
    """The first release cannot be taken from git."""


def this_one() -> Product:
    script = os.environ.get("CIPHERLANE_COMMAND")
    command = [script] if script else [sys.executable, "-m", "cipherlane_tools"]
    return Product(command, sys.executable, dict(os.environ))


def first_release(checkout: Path | None) -> Product:
    """Its own script builds it, without ROS, unless it is built. Raises NoHistoryError."""
    script = (checkout or _from_history()).absolute() / "cipherlane"
    if not script.is_file():
        raise UserError(f"--release {checkout}: is no checkout of {RELEASE}: it has no cipherlane")
    if (script.parent / ".git").exists():
        head = _git(script.parent, "rev-parse", "HEAD").stdout
        if head and not head.startswith(RELEASE):
            raise UserError(f"--release {checkout}: is at commit {head[:7]}, and not at {RELEASE}")
    terminal.say(f"The first release is in {script.parent}")
    # After one tiny run, its programs are as warm as ours.
    prepare = """set -e; environment=$("$0" env); source "$environment"
        "$0" demo --runtime sim --set duration_s=1 --out "$1" >/dev/null
        env -0"""
    with temporary_folder() as folder:
        done = subprocess.run(
            ["bash", "-c", prepare, script, folder],
            env=os.environ | {"CIPHERLANE_ROS": "off"},
            stdout=subprocess.PIPE,
            check=False,
        )
    if done.returncode != 0:
        raise RunError(f"{script} could not build or run the first release")
    pairs = (each.partition("=") for each in os.fsdecode(done.stdout).split("\0") if each)
    environment = {name: value for name, _, value in pairs}
    return Product([str(script)], f"{environment['VIRTUAL_ENV']}/bin/python", environment)


def _from_history() -> Path:
    folder = cache_folder("releases") / RELEASE
    if folder.exists():
        return folder
    checkout = Path(os.environ.get("CIPHERLANE_COMMAND") or "cipherlane").absolute().parent
    with temporary_folder(parent=folder.parent) as part:
        clone = part / RELEASE
        for place, *words in (
            (checkout, "clone", "--no-checkout", ".", clone),
            (clone, "checkout", "--detach", RELEASE),
        ):
            if _git(place, *words).returncode != 0:
                raise NoHistoryError(
                    f"git cannot take {RELEASE} from {checkout}. Use a clone with its whole "
                    f"history (git fetch --unshallow), or give a checkout of it with --release DIR"
                )
        return clone.rename(folder)


def _git(folder: Path, *words: str | Path) -> "subprocess.CompletedProcess[str]":
    """`env` makes a missing git one more failure."""
    command = ["env", "git", "-C", folder, *words]
    return subprocess.run(command, capture_output=True, text=True, errors="replace", check=False)
