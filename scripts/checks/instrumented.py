# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Builds of the C++ packages with sanitizers, each in a folder of its own in the workspace.

The vendor packages and the messages are those of the ordinary build, and are not instrumented.
"""

from __future__ import annotations

import platform
import shutil
from dataclasses import dataclass
from pathlib import Path

from project import CHECKOUT, JOBS, run_logged

# Before Clang 18, a sanitizer may crash at its start if the kernel randomises addresses widely.
FIXED_ADDRESSES = ("setarch", platform.machine(), "--addr-no-randomize")


def find_clang() -> str | None:
    """The C++ compiler. Debian's and Ubuntu's `clang` package gives it the plain name."""
    names = ("clang++", *(f"clang++-{version}" for version in range(21, 13, -1)))
    return next(filter(shutil.which, names), None)


@dataclass(frozen=True)
class Build:
    workspace: Path
    name: str
    sanitizers: str
    """As for -fsanitize."""
    compiler: str
    flags: str = "-O1 -gline-tables-only"

    def folder(self, package: str) -> Path:
        """`package` is `core`, `hosts` and so on."""
        return self.workspace / self.name / package

    def make(self, package: str, *targets: str, options: tuple[str, ...] = ()) -> bool:
        """A package needs the target `install` of those below it. `options` are CMake's."""
        print(f"  building {package} with {self.sanitizers}")
        folder, install = self.folder(package), self.folder("install")
        folder.mkdir(parents=True, exist_ok=True)
        python = self.workspace / "venv" / "bin" / "python"
        settings = {
            "BUILD_TESTING": "ON",
            "CIPHERLANE_SANITIZE": self.sanitizers,
            "CMAKE_BUILD_TYPE": "None",
            "CMAKE_CXX_COMPILER": self.compiler,
            "CMAKE_CXX_COMPILER_LAUNCHER": "ccache" if shutil.which("ccache") else "",
            "CMAKE_CXX_FLAGS": self.flags,
            "CMAKE_INSTALL_PREFIX": install,
            "CMAKE_PREFIX_PATH": install,  # searched before the ordinary build's
            "PYTHON_EXECUTABLE": python,
            "Python3_EXECUTABLE": python,
        }
        source = CHECKOUT / "src" / f"cipherlane_{package}"
        configure = ["cmake", "-G", "Ninja", "--no-warn-unused-cli", "-S", str(source), "-B"]
        defines = [*(f"-D{key}={value}" for key, value in settings.items()), *options]
        steps = (
            [*configure, str(folder), *defines],
            ["ninja", "-C", str(folder), f"-j{JOBS}", *targets],
        )
        log = self.workspace / "log" / f"{self.name}-{package}-build.log"
        return all(run_logged(self.workspace, log, *step) for step in steps)


def address_build(workspace: Path, clang: str) -> Build:
    """With libFuzzer's coverage too, so that the unit tests and the fuzzers share one build."""
    return Build(workspace, "san", "address,undefined,fuzzer-no-link", clang)
