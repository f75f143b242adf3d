# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The `cipherlane` command of a colcon install space."""

import importlib
import importlib.util
import sys

from cipherlane_tools import cli


def main() -> int:
    """Offers the commands of cipherlane_studies too, where that package is installed."""
    commands = list(cli.COMMANDS)
    asked = f"cipherlane_tools.commands.{sys.argv[1]}" if sys.argv[1:] else ""
    is_ours = any(command.__name__ == asked for command in commands)
    # The studies load matplotlib, which a run should not wait for.
    if not is_ours and importlib.util.find_spec("cipherlane_studies"):
        commands += importlib.import_module("cipherlane_studies.commands").COMMANDS
    return cli.main(commands=commands)
