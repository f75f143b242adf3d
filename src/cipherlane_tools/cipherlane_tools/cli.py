# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The `cipherlane` command."""

import argparse
import signal
from collections.abc import Sequence
from types import ModuleType

from cipherlane_tools import terminal
from cipherlane_tools.commands import keys, report, run
from cipherlane_tools.errors import RunError, UserError

COMMANDS = (run, report, keys)
"""To add a subcommand, write a module like these and list it here."""


def main(arguments: Sequence[str] | None = None, commands: Sequence[ModuleType] = COMMANDS) -> int:
    parser = argparse.ArgumentParser(
        prog="cipherlane",
        description="Encrypted vehicle counts and speeds, from traffic to rosbag and report.",
    )
    subcommands = parser.add_subparsers(required=True, metavar="COMMAND")
    for command in commands:
        command.add_to(subcommands)
    parsed = parser.parse_args(arguments)

    previous = signal.signal(signal.SIGTERM, _exit_in_order)
    try:
        status: int = parsed.action(parsed)
        return status
    except UserError as error:
        terminal.fail(str(error))
        return 2
    except (RunError, OSError) as error:
        terminal.fail(str(error))
        return 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        signal.signal(signal.SIGTERM, previous)


def _exit_in_order(number: int, _: object) -> None:
    """Unwinds the stack, which removes temporary keys."""
    raise SystemExit(128 + number)
