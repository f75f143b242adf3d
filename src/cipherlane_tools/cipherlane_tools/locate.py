# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Finds the project's programs, its `config` folder, and the named scenarios and sweeps in it."""

import os
import shutil
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path

from cipherlane_tools.errors import UserError

DEFAULT_SCENARIO = "demo"

_PREFIX_VARIABLES = ("AMENT_PREFIX_PATH", "COLCON_PREFIX_PATH", "CMAKE_PREFIX_PATH")
_BUNDLE = Path(__file__).with_name("bundle")  # only in a wheel

COMMAND = "cipherlane" if _BUNDLE.exists() else "./cipherlane"
"""As the user types it."""


def prefixes(package: str) -> Iterator[Path]:
    """The install prefixes that may hold a package, of merged and of isolated installs."""
    for variable in _PREFIX_VARIABLES:
        for entry in filter(None, os.environ.get(variable, "").split(os.pathsep)):
            yield Path(entry)
            yield Path(entry, package)


def find_program(name: str) -> str | None:
    """A wheel's own comes first: its environment need not be active, and another one may be."""
    return shutil.which(_BUNDLE / "bin" / name) or shutil.which(name)


def become_host() -> None:
    """A wheel's command `cipherlane_host`. The program starts `python3` and the ns-3 adapter."""
    os.environ["PATH"] = os.pathsep.join([str(Path(sys.argv[0]).parent), *os.get_exec_path()])
    os.execv(_BUNDLE / "bin" / "cipherlane_host", sys.argv)


def config_dir() -> Path:
    """The wheel's or colcon's `config` folder, else that of the checkout which holds this file."""
    installed = (p / "share/cipherlane_bringup/config" for p in prefixes("cipherlane_bringup"))
    beside = (parent / "config" for parent in Path(__file__).resolve().parents)
    for folder in (_BUNDLE / "config", *installed, *beside):
        if (folder / "scenarios").is_dir():
            return folder
    raise UserError("cannot find Cipherlane's config folder; source the install's setup.bash")


def ready_scenario(name: str) -> Path:
    """One of config/scenarios, whatever files the working directory has."""
    return config_dir() / "scenarios" / f"{name}.yaml"


def find_scenario(name_or_file: str) -> Path:
    return find_file(name_or_file, "scenario")


def find_file(name_or_file: str, kind: str) -> Path:
    """A file of that name, else the one of that name in config/scenarios or config/sweeps.

    A run's folder stands for its scenario.
    """
    # os.path answers "no" where pathlib raises: for a name too long, or a folder that is closed.
    file = Path(os.path.expanduser(name_or_file))  # noqa: PTH111
    is_folder = os.path.isdir(file)  # noqa: PTH112
    if os.path.lexists(file) and not is_folder:
        return file
    if os.sep not in name_or_file:
        named = {path.stem: path for path in sorted(config_dir().glob(f"{kind}s/*.yaml"))}
        if name_or_file in named:
            return named[name_or_file]
        if not is_folder:
            near = get_close_matches(file.stem, named, n=1)
            hint = f"did you mean {near[0]}?" if near else f"there are {', '.join(named)}"
            raise UserError(f"{name_or_file}: no such file or named {kind}; {hint}")
    if kind == "scenario" and os.path.isfile(within := file / "scenario.yaml"):  # noqa: PTH113
        return within
    fault = f"is a folder, not a {kind}" if is_folder else "no such file"
    raise UserError(f"{file}: {fault}")
