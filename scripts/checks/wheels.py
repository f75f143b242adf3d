# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Builds the wheel into the checkout's dist/, and tests it as a user installs it."""

from __future__ import annotations

import platform
import shutil
from pathlib import Path

from ctest import new_report
from project import CHECKOUT, JOBS, run, run_logged
from tally import Tally

_NEEDED = ("config", "requirements", "scripts", "src", "LICENSE", "pyproject.toml")


def wheel(workspace: Path) -> Tally:
    # Its path is the same each time, so that ccache knows the files.
    folder, dist = workspace / "wheel", CHECKOUT / "dist"
    shutil.rmtree(folder, ignore_errors=True)
    for old in dist.glob("cipherlane-*.whl"):
        old.unlink()
    source, built, adapter = folder / "source", folder / "built", folder / "adapter"
    source.mkdir(parents=True)
    made = (
        run("cp", "--archive", *_NEEDED, source)
        and _pip_wheel(workspace, source, built)
        and run_logged(
            workspace,
            workspace / "log/auditwheel.log",
            "auditwheel",
            "repair",
            "--wheel-dir",
            dist,
            *built.iterdir(),
        )
        and (
            platform.machine() != "x86_64"
            or _pip_wheel(workspace, source / "src/cipherlane_ns3", adapter)
        )
    )
    shutil.rmtree(source)  # with the builds in it, so the wheel cannot lean on either
    if not made:
        return Tally(failed=1)
    (repaired,) = dist.glob("cipherlane-*.whl")
    print(f"Built {repaired.relative_to(CHECKOUT)}")

    report = new_report(workspace, "wheel")
    command = ["pytest", "--quiet", "-p", "no:cacheprovider", "scripts/wheel/test"]
    places = {"CIPHERLANE_WHEEL": str(repaired), "CIPHERLANE_ADAPTER_WHEELS": str(adapter)}
    return Tally.from_junit(report, run(*command, "--junit-xml", report, **places))


def _pip_wheel(workspace: Path, source: Path, out: Path) -> bool:
    launcher = "ccache" if shutil.which("ccache") else ""
    return run_logged(
        workspace,
        workspace / "log/wheel.log",
        "env",
        "CIPHERLANE_PORTABLE_WHEEL=1",
        f"CMAKE_BUILD_PARALLEL_LEVEL={JOBS}",
        *(f"CMAKE_{language}_COMPILER_LAUNCHER={launcher}" for language in ("C", "CXX")),
        f"SKBUILD_BUILD_DIR={source / 'build'}",
        *("python", "-m", "pip", "wheel", "--no-deps", "--wheel-dir", out, source),
    )
