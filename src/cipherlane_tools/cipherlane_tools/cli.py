# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The `cipherlane` command. It imports only the subcommand that is asked for.

Another package adds a subcommand with an entry point in the group `cipherlane.commands`, which
names a module like those in `commands`.
"""

import sys
from collections.abc import Sequence
from importlib import import_module

from cipherlane_tools import terminal
from cipherlane_tools.commands import dispatch

_ABOUT = "Encrypted vehicle counts and speeds, from traffic to rosbag and results."
_OWN = {
    name: f"cipherlane_tools.commands.{name}"
    for name in ("run", "report", "upgrade", "keys", "sweep")
}


def main(arguments: Sequence[str] | None = None) -> int:
    words = sys.argv[1:] if arguments is None else arguments
    asked = words[0] if words else ""
    modules = _OWN if asked in _OWN else _OWN | _registered()
    if asked.isalpha() and asked not in modules:
        terminal.fail(
            f"no command '{asked}' is installed; there are {', '.join(modules)}. If a package of "
            f"the checkout adds it, `./cipherlane {asked}` builds that package first"
        )
        return 2
    needed = [modules[asked]] if asked in modules else modules.values()
    return dispatch(_ABOUT, [import_module(name) for name in needed], words)


def _registered() -> dict[str, str]:
    from importlib.metadata import entry_points  # slow to import, and a run does without

    return {each.name: each.module for each in entry_points(group="cipherlane.commands")}
