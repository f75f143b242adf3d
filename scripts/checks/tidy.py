# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""clang-tidy over every C++ file that was built and has changed since it was last clean."""

from __future__ import annotations

import hashlib
import json
import shlex
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from project import CHECKOUT, JOBS, sources
from tally import Tally


@dataclass(frozen=True)
class Unit:
    """An entry of compile_commands.json."""

    file: str
    directory: str
    command: str


def clang_tidy(workspace: Path) -> Tally:
    ours = {str(CHECKOUT / file) for file in sources(".cpp")}
    # One command for each file: clang-tidy would repeat itself for every target that has it.
    units = {
        entry["file"]: Unit(entry["file"], entry["directory"], entry["command"])
        for database in sorted(workspace.glob("build/*/compile_commands.json"))
        for entry in json.loads(database.read_bytes())
        if entry["file"] in ours
    }
    if not units:
        print("No C++ file has been built.")
        return Tally(failed=1)
    folder = workspace / "clang-tidy"
    folder.mkdir(exist_ok=True)
    (folder / "compile_commands.json").write_text(json.dumps([vars(u) for u in units.values()]))

    largest_first = sorted(units.values(), key=lambda unit: -Path(unit.file).stat().st_size)
    with ThreadPoolExecutor(JOBS) as pool:
        clean = list(pool.map(lambda unit: _check(unit, folder), largest_first))
    print(f"{sum(clean)} of {len(clean)} files are clean.")
    unbuilt = sorted(str(Path(file).relative_to(CHECKOUT)) for file in ours - set(units))
    if unbuilt:
        print("Skipped, because this machine does not build them:", *unbuilt)
    return Tally.of(all(clean)) + Tally(skipped=bool(unbuilt))


def _check(unit: Unit, folder: Path) -> bool:
    key = _key(unit)
    if key and (folder / key).exists():
        return True
    # The compiler's own warnings are the build's business.
    extra = ["-w", *_standard_library(shlex.split(unit.command)[0])]
    command = ["clang-tidy", "--quiet", "-p", str(folder), *(f"--extra-arg={a}" for a in extra)]
    done = subprocess.run([*command, unit.file], capture_output=True, text=True, errors="replace")
    if done.returncode != 0:
        print(done.stdout + done.stderr)
    elif key:
        (folder / key).touch()
    return done.returncode == 0


def _key(unit: Unit) -> str | None:
    """A hash of all that the verdict depends on; None if the build does not know the includes."""
    arguments = shlex.split(unit.command)
    target = arguments[arguments.index("-o") + 1]
    head, *includes = _output("ninja", "-C", unit.directory, "-t", "deps", target).split("\n")
    if not head.endswith("(VALID)"):
        return None
    files = [Path(unit.directory, line.strip()) for line in includes if line]
    files += [Path(__file__), *(folder / ".clang-tidy" for folder in Path(unit.file).parents)]
    parts = [_output("clang-tidy", "--version"), unit.command, *map(_hash, files)]
    return hashlib.sha256("\n".join(parts).encode()).hexdigest()


def _standard_library(compiler: str) -> list[str]:
    """Left alone, clang takes the newest GCC, which on Ubuntu 22.04 may have no C++ headers."""
    folder = Path(_output(compiler, "-print-libgcc-file-name")).parent
    return [f"--gcc-install-dir={folder}"] if (folder / "crtbegin.o").exists() else []


@cache
def _hash(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest() if file.exists() else ""


@cache
def _output(*command: str) -> str:
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()
