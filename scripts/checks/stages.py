# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The stages of `./cipherlane test`. Each takes the workspace and prints its own findings."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from ctest import new_report, run_ctest
from fuzz import fuzz
from layers import layers
from project import CHECKOUT, JOBS, run, run_installed, sources
from sanitizers import sanitizers
from tally import Tally
from tidy import clang_tidy
from wheels import wheel

Stage = Callable[[Path], Tally]


def build(_: Path) -> Tally:
    return Tally.of(run(CHECKOUT / "cipherlane", "setup", "--tests"))


def clang_format(_: Path) -> Tally:
    return Tally.of(run("clang-format", "--dry-run", "--Werror", *sources(".c", ".cpp", ".hpp")))


def ruff(workspace: Path) -> Tally:
    files, cache = sources(".py", ".ipynb"), str(workspace / "ruff")
    linted = run("ruff", "check", "--quiet", *files, RUFF_CACHE_DIR=cache)
    formatted = run("ruff", "format", "--diff", "--quiet", *files, RUFF_CACHE_DIR=cache)
    return Tally.of(linted) + Tally.of(formatted)


def mypy(workspace: Path) -> Tally:
    files = [
        file
        for file in sources(".py")
        if file.name not in ("setup.py", "conftest.py") and not {"test", "tests"} & set(file.parts)
    ]
    # Without PYTHONPATH, the verdict is the same whether ROS is sourced or not.
    return Tally.of(run("mypy", "--cache-dir", workspace / "mypy", *files, PYTHONPATH=""))


def shellcheck(_: Path) -> Tally:
    if shutil.which("shellcheck") is None:
        print("Skipped: PyPI has no shellcheck for this processor; `apt install shellcheck` does.")
        return Tally(skipped=1)
    return Tally.of(
        run("shellcheck", "--external-sources", "cipherlane", ".ci/run", *sources(".sh"))
    )


def ctest(workspace: Path) -> Tally:
    tally = Tally()
    for folder in sorted(file.parent for file in workspace.glob("build/*/CTestTestfile.cmake")):
        tally += run_ctest(workspace, folder, folder.name)
    if tally == Tally():
        print("No C++ test has been built.")
        return Tally(failed=1)
    return tally


def pytest(workspace: Path) -> Tally:
    report = new_report(workspace, "pytest")
    command = ["pytest", "--quiet", "--durations=5", "-o", f"cache_dir={workspace / 'pytest'}"]
    # Most tests wait for processes. A file stays with one worker, since its tests share runs.
    command += ["--numprocesses", str(min(JOBS + 1, 4)), "--dist", "loadfile"]
    return Tally.from_junit(report, run_installed(workspace, *command, "--junit-xml", report))


# In order of running: the quick ones tell first.
STAGES: dict[str, Stage] = {
    "clang-format": clang_format,
    "layers": layers,
    "ruff": ruff,
    "mypy": mypy,
    "shellcheck": shellcheck,
    "build": build,
    "ctest": ctest,
    "pytest": pytest,
    "wheel": wheel,
    "clang-tidy": clang_tidy,
}
# Too slow for every change, so they run only when named. Each makes its stage from its options.
NAMED_ONLY: dict[str, Callable[[list[str]], Stage]] = {"sanitizers": sanitizers, "fuzz": fuzz}
NEED_A_BUILD = {"ctest", "pytest", "clang-tidy", *NAMED_ONLY}


def choose(words: list[str]) -> dict[str, Stage]:
    """The stages that a command line asks for, in order of running. Exits if it is wrong."""
    names = [*STAGES, *NAMED_ONLY]
    options: dict[str, list[str]] = {}
    last = ""
    for word in words or STAGES:
        if word in names:
            options.setdefault(last := word, [])
        elif last in NAMED_ONLY:
            options[last].append(word)
        else:
            print(f"error: no stage {word!r}; there are {', '.join(names)}", file=sys.stderr)
            raise SystemExit(2)
    if NEED_A_BUILD & set(options):
        options["build"] = []
    return {
        name: STAGES.get(name) or NAMED_ONLY[name](options[name])
        for name in names
        if name in options
    }
