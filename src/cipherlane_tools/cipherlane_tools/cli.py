# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The `cipherlane` command."""

from collections.abc import Sequence
from types import ModuleType

from cipherlane_tools.commands import dispatch, keys, report, run

COMMANDS = (run, report, keys)
"""To add a subcommand, write a module like these and list it here."""


def main(arguments: Sequence[str] | None = None, commands: Sequence[ModuleType] = COMMANDS) -> int:
    about = "Encrypted vehicle counts and speeds, from traffic to rosbag and report."
    return dispatch(about, commands, arguments)
