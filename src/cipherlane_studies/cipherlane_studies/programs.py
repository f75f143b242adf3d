# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Calls this package's C++ programs, which answer in JSON."""

import json
import shutil
import subprocess
from typing import Any

from cipherlane_tools.errors import RunError, UserError
from cipherlane_tools.processes import ending, spawn


def find(name: str) -> str:
    if (path := shutil.which(name)) is None:
        raise UserError(
            f"{name} is not on PATH; start through ./cipherlane, or source install/setup.bash"
        )
    return path


def call(name: str, *arguments: str) -> Any:
    with spawn([find(name), *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        try:
            stdout, stderr = process.communicate()
        finally:
            process.kill()
    if process.returncode == 0:
        return json.loads(stdout)
    message = stderr.decode(errors="replace").strip().removeprefix("error: ")
    if process.returncode == 2:
        raise UserError(message)
    raise RunError(f"{name} {ending(process.returncode)}: {message}")
