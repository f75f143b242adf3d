# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`cipherlane run`."""

import argparse
import json
from contextlib import closing, suppress

from cipherlane_tools import runtimes, terminal
from cipherlane_tools.commands import Subcommands, add_set_option, path
from cipherlane_tools.errors import UserError
from cipherlane_tools.finish import HeadStart, exit_status, finish_run
from cipherlane_tools.locate import DEFAULT_SCENARIO
from cipherlane_tools.prepare import PreparedRun, prepare_run
from cipherlane_tools.processes import StopRequest


def add_to(subcommands: Subcommands) -> None:
    parser = subcommands.add_parser("run", help="run a scenario and write its bag and results")
    parser.add_argument(
        "scenario",
        nargs="?",
        default=DEFAULT_SCENARIO,
        metavar="SCENARIO",
        help="a YAML file, or the name of one in config/scenarios (default: %(default)s)",
    )
    parser.add_argument(
        "--runtime", choices=runtimes.RUNTIMES, help="default: ros where it is found, else udp"
    )
    add_set_option(parser)
    parser.add_argument(
        "--role", metavar="NAME", help="start only tmc, fleet, or the named RSU or guest"
    )
    parser.add_argument("--out", type=path, metavar="DIR", help="a new or empty folder")
    parser.set_defaults(action=run)


def run(arguments: argparse.Namespace) -> int:
    obstacle = runtimes.ros_obstacle()
    runtime = arguments.runtime or ("udp" if obstacle else "ros")
    if runtime == "ros" and obstacle:
        raise UserError(f"--runtime ros: {obstacle}; udp and sim need no ROS")
    prepared = prepare_run(
        arguments.scenario,
        runtime=runtime,
        overrides=arguments.overrides,
        out=arguments.out,
        role=arguments.role,
    )
    head_start = HeadStart(prepared)
    with StopRequest() as stop:
        with closing(prepared):
            if runtime == "ros":
                return _run_on_ros(prepared, stop)
            reason = "" if arguments.runtime else f", since {obstacle}"
            terminal.say(
                f"Running on {runtime}{reason}. Ctrl-C stops the run and keeps its results."
            )
            if runtime == "sim":
                failure = runtimes.run_sim(prepared, stop, meanwhile=head_start.begin)
            else:
                failure = runtimes.run_udp(prepared, stop)
        read = head_start.end()
        if failure is not None:
            with suppress(UserError):  # A run that failed early has nothing to report.
                finish_run(prepared, read)
            raise failure
        return finish_run(prepared, read) or _stopped_status(stop, arguments.role)


def _run_on_ros(run: PreparedRun, stop: StopRequest) -> int:
    summary = run.out / "summary.json"
    if runtimes.run_ros(run, stop) != 0 or not summary.exists():
        return _stopped_status(stop, None) or 1
    return exit_status(json.loads(summary.read_bytes())) or _stopped_status(stop, run.role)


def _stopped_status(stop: StopRequest, role: str | None) -> int:
    """The shell's status for a run that was cut short. A lone TMC or RSU has no other end."""
    return 128 + stop.signal if stop.signal and role in (None, "fleet") else 0
