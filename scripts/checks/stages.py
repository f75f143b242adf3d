# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The stages of `./cipherlane test`. Each takes the workspace and prints its own findings."""

from __future__ import annotations

import re
import shutil
from collections.abc import Callable
from pathlib import Path
from xml.etree import ElementTree

from project import CHECKOUT, JOBS, run, run_installed, sources
from tally import Tally
from tidy import clang_tidy


def build(_: Path) -> Tally:
    return Tally.of(run(CHECKOUT / "cipherlane", "setup", "--tests"))


def clang_format(_: Path) -> Tally:
    return Tally.of(run("clang-format", "--dry-run", "--Werror", *sources(".c", ".cpp", ".hpp")))


def ruff(workspace: Path) -> Tally:
    files, cache = sources(".py"), str(workspace / "ruff")
    linted = run("ruff", "check", "--quiet", *files, RUFF_CACHE_DIR=cache)
    formatted = run("ruff", "format", "--diff", "--quiet", *files, RUFF_CACHE_DIR=cache)
    return Tally.of(linted) + Tally.of(formatted)


def mypy(workspace: Path) -> Tally:
    files = [
        file
        for file in sources(".py")
        if file.name != "setup.py" and not {"test", "tests"} & set(file.parts)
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
        report = _new_report(workspace, folder.name)
        log = report.with_suffix(".log")
        command = ["ctest", "--parallel", str(JOBS), "--timeout", "600", "--output-on-failure"]
        outputs = ["--quiet", "--output-log", str(log), "--output-junit", str(report)]
        succeeded = run_installed(workspace, *command, *outputs, "--test-dir", folder)
        result = Tally.from_junit(report, succeeded)
        if result.failed:
            _print_all_but_passes(log)
        if result.skipped:
            _print_skips(report)
        if result != Tally():
            print(f"{folder.name}: {result}")
        tally += result
    if tally == Tally():
        print("No C++ test has been built.")
        return Tally(failed=1)
    return tally


def pytest(workspace: Path) -> Tally:
    report = _new_report(workspace, "pytest")
    command = ["pytest", "--quiet", "--durations=5", "-o", f"cache_dir={workspace / 'pytest'}"]
    # Most tests wait for processes. A file stays with one worker, since its tests share runs.
    command += ["--numprocesses", str(min(JOBS, 4)), "--dist", "loadfile"]
    return Tally.from_junit(report, run_installed(workspace, *command, "--junit-xml", report))


def _new_report(workspace: Path, name: str) -> Path:
    report = workspace / "log" / f"{name}.xml"
    report.unlink(missing_ok=True)
    return report


def _print_all_but_passes(log: Path) -> None:
    for line in log.read_text(errors="replace").splitlines() if log.exists() else ():
        if " Passed " not in line and not line.lstrip().startswith("Start "):
            print(line)


def _print_skips(report: Path) -> None:
    """CTest keeps GoogleTest's reason only in the test's output."""
    for case in ElementTree.parse(report).iterfind("testcase[skipped]"):
        reason = re.search(r": Skipped\n(.*)", case.findtext("system-out", ""))
        print(f"SKIPPED {case.get('name')}: {reason[1] if reason else 'it did not run'}")


# In order of running: the quick ones tell first.
STAGES: dict[str, Callable[[Path], Tally]] = {
    "clang-format": clang_format,
    "ruff": ruff,
    "mypy": mypy,
    "shellcheck": shellcheck,
    "build": build,
    "ctest": ctest,
    "pytest": pytest,
    "clang-tidy": clang_tidy,
}
NEED_A_BUILD = {"ctest", "pytest", "clang-tidy"}
