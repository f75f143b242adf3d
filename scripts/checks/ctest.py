# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Runs the C++ tests of one build folder, and shows what did not pass."""

from __future__ import annotations

import re
from pathlib import Path
from xml.etree import ElementTree

from project import JOBS, run_installed
from tally import Tally


def run_ctest(
    workspace: Path, folder: Path, name: str, *options: str, wrapper: tuple[str, ...] = ()
) -> Tally:
    """`name` is for its logs and its line of output. `wrapper` is a command that starts CTest."""
    report = new_report(workspace, name)
    log = report.with_suffix(".log")
    command = [*wrapper, "ctest", "--parallel", str(JOBS), "--timeout", "600", *options]
    command += ["--label-exclude", "pytest"]  # They are for colcon, and have a stage of their own.
    outputs = ["--quiet", "--output-on-failure", "--output-log", log, "--output-junit", report]
    succeeded = run_installed(workspace, *command, *map(str, outputs), "--test-dir", folder)
    result = Tally.from_junit(report, succeeded)
    if result.failed:
        _print_all_but_passes(log)
    if result.skipped:
        _print_skips(report)
    if result != Tally():
        print(f"{name}: {result}")
    return result


def new_report(workspace: Path, name: str) -> Path:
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
