# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""`cipherlane sweep`."""

import argparse
import atexit
import gc
import shlex

from cipherlane_tools import terminal
from cipherlane_tools.commands import Subcommands, path, whole_number
from cipherlane_tools.locate import COMMAND


def add_to(subcommands: Subcommands) -> None:
    parser = subcommands.add_parser("sweep", help="run a scenario over a grid of its keys")
    parser.add_argument(
        "sweep", metavar="SWEEP", help="a YAML file, or the name of one in config/sweeps"
    )
    parser.add_argument(
        "--out", type=path, metavar="DIR", help="a new or empty folder, or a sweep's to go on with"
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "--jobs", type=whole_number(1, 1024), metavar="N", help="runs at once (default: the cores)"
    )
    where.add_argument(
        "--scheduler", metavar="ADDRESS", help="a Dask scheduler, as tcp://HOST:PORT"
    )
    parser.add_argument("--bags", action="store_true", help="keep each run's bag")
    parser.set_defaults(action=run)


def run(arguments: argparse.Namespace) -> int:
    from cipherlane_tools.sweeps.grid import load_sweep
    from cipherlane_tools.sweeps.session import Options, Outcome, run_sweep  # slow to import

    def tell(outcome: Outcome) -> None:
        if outcome.wrong:
            terminal.fail(f"{outcome.wrong} sums are wrong")
        if outcome.missing:
            again = [COMMAND, "sweep", arguments.sweep, "--out", str(outcome.store.folder)]
            again += ["--scheduler", arguments.scheduler] if arguments.scheduler else []
            again += ["--bags"] if arguments.bags else []
            terminal.say(f"{outcome.missing}. To go on: {shlex.join(again)}")

    atexit.register(gc.freeze)  # or Python would take every chart apart as it exits
    options = Options(arguments.out, arguments.jobs, arguments.scheduler, arguments.bags)
    outcome = run_sweep(load_sweep(arguments.sweep), options, tell)
    return 1 if outcome.wrong or outcome.missing else 0
