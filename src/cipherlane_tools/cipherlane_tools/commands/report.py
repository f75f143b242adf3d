# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`cipherlane report`."""

import argparse

from cipherlane_tools import finish
from cipherlane_tools.commands import Subcommands, path
from cipherlane_tools.folders import check_free, unused_name


def add_to(subcommands: Subcommands) -> None:
    parser = subcommands.add_parser("report", help="write the report of a recorded run")
    parser.add_argument(
        "bags",
        nargs="+",
        type=path,
        metavar="BAG",
        help="a run's folder or its bag; one for each role of a run across machines",
    )
    parser.add_argument("--out", type=path, metavar="DIR", help="a new or empty folder")
    parser.set_defaults(action=report)


def report(arguments: argparse.Namespace) -> int:
    out = arguments.out or unused_name("report")
    check_free(out)
    return finish.exit_status(finish.report(arguments.bags, out.absolute()))
