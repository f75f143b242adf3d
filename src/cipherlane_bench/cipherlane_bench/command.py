# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`cipherlane bench`. docs/performance.md gives the method."""

import argparse
import os

from cipherlane_bench.figures import Figure
from cipherlane_bench.kept import Kept
from cipherlane_bench.products import RELEASE, NoHistoryError, Product, first_release
from cipherlane_bench.report import write_results
from cipherlane_bench.rows import ROWS
from cipherlane_bench.session import Session
from cipherlane_bench.speed_rows import BESIDE_RELEASE
from cipherlane_tools import host, terminal
from cipherlane_tools.commands import Subcommands, add_selection, path, whole_number
from cipherlane_tools.folders import check_free, make_folder


def add_to(subcommands: Subcommands) -> None:
    parser = subcommands.add_parser("bench", help="measure the kernels and the performance targets")
    parser.add_argument("--out", type=path, metavar="DIR", help="a new or empty folder")
    add_selection(parser, "--only", tuple(ROWS))
    parser.add_argument(
        "--quick", action="store_true", help="try it with small, short runs, and judge no target"
    )
    parser.add_argument(
        "--keep",
        type=path,
        metavar="DIR",
        help="keep each finished run in this folder, and repeat none that is already there",
    )
    parser.add_argument(
        "--jobs",
        type=whole_number(1, 1024),
        default=len(os.sched_getaffinity(0)),
        metavar="N",
        help="how many of a row's seeds to simulate at once (default: one for each core)",
    )
    parser.add_argument(
        "--release",
        type=path,
        metavar="DIR",
        help=f"a checkout of the first release (default: take {RELEASE} from git, and build it)",
    )
    parser.set_defaults(action=run)


def run(arguments: argparse.Namespace) -> int:
    host.program()
    wanted = [name for name in ROWS if name in arguments.only]
    if arguments.out:
        check_free(arguments.out)  # before a build of some minutes
    release = lacking = None
    if not set(wanted).isdisjoint(BESIDE_RELEASE):
        release, lacking = _release(arguments)
    out = make_folder(arguments.out, "bench")
    session = Session(out, quick=arguments.quick, jobs=arguments.jobs, kept=Kept(arguments.keep))
    session.release = release
    if lacking:
        session.omit(f"the first release, and the targets that name it: {lacking}")
    figures: dict[str, list[Figure]] = {}
    try:
        for name in wanted:
            figures[name] = list(ROWS[name](session))
    finally:
        write_results(session, figures, complete=len(figures) == len(wanted))
    return 1 if session.faults else 0


def _release(arguments: argparse.Namespace) -> tuple[Product | None, str | None]:
    """Or why there is none."""
    if arguments.quick and not arguments.release:
        return None, "--quick does not build it"
    try:
        return first_release(arguments.release), None
    except NoHistoryError as error:
        terminal.warn(f"the benchmark goes on without the first release: {error}")
        return None, str(error)
