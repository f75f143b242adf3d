# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`cipherlane report`."""

import argparse
import math
import sys

from cipherlane_tools import finish
from cipherlane_tools.commands import Subcommands, dispatch, number, path
from cipherlane_tools.folders import check_free, unused_name


def add_to(subcommands: Subcommands) -> None:
    about = "write the results page of a run, or compare several"
    parser = subcommands.add_parser("report", help=about)
    parser.add_argument(
        "bags",
        nargs="+",
        type=path,
        metavar="BAG",
        help="a run's folder, its bag or a bag's file; the bags of one run's machines are merged, "
        "and different runs are compared",
    )
    parser.add_argument("--out", type=path, metavar="DIR", help="a new or empty folder")
    parser.add_argument(
        "--export",
        action="store_true",
        help="also write each figure as PDF and SVG, and each table as CSV and LaTeX",
    )
    parser.add_argument(
        "--share",
        action="store_true",
        help="write a copy of the page and of the bag without vehicles' tracks, names or packets",
    )
    parser.add_argument(
        "--deadline-ms",
        type=number("above 0", lambda ms: 0 < ms < math.inf),
        metavar="MS",
        help="the latency target, which 99%% of the latencies must meet (default: 100)",
    )
    parser.set_defaults(action=report)


def report(arguments: argparse.Namespace) -> int:
    out = arguments.out or unused_name("report")
    check_free(out)
    given = {name: getattr(arguments, name) for name in ("export", "deadline_ms", "share")}
    options = {name: value for name, value in given.items() if value}
    return finish.exit_status(finish.report(arguments.bags, out.absolute(), **options))


def main() -> int:
    """The `cipherlane` of a pip install, which has none of what the other commands import."""
    about = "Results pages of recorded runs. To make a run, install all of Cipherlane."
    return dispatch(about, [sys.modules[__name__]])
