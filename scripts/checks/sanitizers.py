# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The C++ unit tests under ASan, LSan and UBSan, and whatever starts threads under TSan."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from ctest import new_report, run_ctest
from instrumented import FIXED_ADDRESSES, Build, address_build, find_clang
from project import CHECKOUT, run_installed
from tally import Tally

_THREADED_UNIT_TESTS = {"core": "he_test", "stations": "stations_test"}
"""Of these programs, the tests that have `Threads` in their name."""
_THREADED_SIM_TEST = "tests/e2e/test_threads.py"
_THREADED_NODE_TESTS = (
    "tests/ros/test_nodes.py::test_a_bridge_carries_exactly_the_bytes_of_a_fragment",
    "tests/ros/test_nodes.py::test_a_node_that_is_stopped_while_it_starts_leaves_cleanly",
)


def sanitizers(options: list[str]) -> Callable[[Path], Tally]:
    """The options are `address` and `thread`; none means both."""
    parts = {"address": _address, "thread": _thread}
    if unknown := [option for option in options if option not in parts]:
        print(f"error: sanitizers takes address and thread, not {unknown[0]!r}", file=sys.stderr)
        raise SystemExit(2)

    def stage(workspace: Path) -> Tally:
        if (clang := find_clang()) is None:
            print("error: the sanitizers need Clang 14 or later, and there is no clang++")
            return Tally(failed=1)
        return sum((parts[name](workspace, clang) for name in options or parts), Tally())

    return stage


def _address(workspace: Path, clang: str) -> Tally:
    build, tally = address_build(workspace, clang), Tally()
    for package in ("core", "stations", "hosts", "nodes", "studies"):
        ordinary = workspace / "build" / f"cipherlane_{package}"
        tests = [program.name for program in ordinary.rglob("*_test") if program.is_file()]
        # Nothing builds on the last two, and their tests need little of them.
        if targets := ["install"] if package in ("core", "stations", "hosts") else tests:
            if not build.make(package, *targets):
                return tally + Tally(failed=1)
            tally += _test(build, package)
    return tally


def _thread(workspace: Path, clang: str) -> Tally:
    build, tally = Build(workspace, "tsan", "thread", clang, "-O0 -gline-tables-only"), Tally()
    for package, program in _THREADED_UNIT_TESTS.items():
        libraries = build.make(package, "install", options=("-DBUILD_TESTING=OFF",))
        if not (libraries and build.make(package, program)):
            return tally + Tally(failed=1)
        tally += _test(build, package, "--tests-regex", "Threads")
    packages, tests = ["hosts"], [_THREADED_SIM_TEST]
    if (workspace / "build" / "cipherlane_nodes").exists():
        packages, tests = [*packages, "nodes"], [*tests, *_THREADED_NODE_TESTS]
    else:
        print("Skipped the nodes under TSan: ROS 2 Humble is absent.")
        tally += Tally(skipped=1)
    for package in packages:
        if not build.make(package, "install", options=("-DBUILD_TESTING=OFF",)):
            return tally + Tally(failed=1)
    return tally + _test_programs(build, tests)


def _test(build: Build, package: str, *options: str) -> Tally:
    folder, name = build.folder(package), f"{build.name}-{package}"
    options = (*options, "--no-tests=error")
    return run_ctest(build.workspace, folder, name, *options, wrapper=FIXED_ADDRESSES)


def _test_programs(build: Build, tests: list[str]) -> Tally:
    """Reports go to files, since a test may expect its program to fail or never read its output."""
    findings = build.workspace / "log" / "tsan-findings"
    shutil.rmtree(findings, ignore_errors=True)
    findings.mkdir()
    suppressions = CHECKOUT / "scripts" / "checks" / "tsan.supp"
    options = f"TSAN_OPTIONS=log_path='{findings / 'program'}' suppressions='{suppressions}'"
    ours_first = (
        "AMENT_PREFIX_PATH=$0:$AMENT_PREFIX_PATH LD_LIBRARY_PATH=$0/lib:$LD_LIBRARY_PATH "
        'PATH=$0/bin:$PATH exec "$@"'
    )
    report = new_report(build.workspace, "tsan-programs")
    command = ["bash", "-c", ours_first, str(build.folder("install")), "env", options]
    command += [*FIXED_ADDRESSES, "pytest", "--quiet", "-p", "no:cacheprovider"]
    passed = run_installed(build.workspace, *command, "--junit-xml", report, *tests)
    found = sorted(findings.iterdir())
    for file in found:
        print(file.read_text(errors="replace"))
    return Tally.from_junit(report, passed and not found)
