# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The study of "Beyond Computation: A Fragmentation-Aware Performance Analysis of Cryptographic
Schemes for Real-Time C-V2X Cooperative Perception"."""

import argparse
import json
from collections.abc import Sequence
from typing import Any

from cipherlane_scenario import Scenario
from cipherlane_studies.congestion import grid, kpis, radios
from cipherlane_studies.congestion.report import write_report
from cipherlane_studies.rows import RowLog, in_turn, program_rows
from cipherlane_tools import host, ns3, terminal
from cipherlane_tools.commands import add_selection, add_set_option, whole_number
from cipherlane_tools.experiments.outputs import announce
from cipherlane_tools.folders import make_folder

SUMMARY = "five ciphers on a congested channel, and the fragmentation cascade"
PROGRAM = "cipherlane_congestion"

_LOADS = (1, 2, 5, 10, 20, 50, 100, 200)
_QUICK_NS3_LOADS = (1, 5, 10)
_PARITY_FOR_LOSS = 0.1


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--full", action="store_true", help="all ten payloads at every load, and ten listeners"
    )
    add_selection(parser, "--schemes", tuple(grid.SCHEMES))
    parser.add_argument(
        "--payloads",
        nargs="+",
        type=whole_number(4, 4096),
        metavar="BYTES",
        help="default: 100 400 700 1000",
    )
    parser.add_argument(
        "--senders",
        nargs="+",
        type=whole_number(1, grid.NODES),
        metavar="N",
        help=f"nodes that send their burst at once (default: {' '.join(map(str, _LOADS))}; "
        f"on ns-3 without --full, {' '.join(map(str, _QUICK_NS3_LOADS))})",
    )
    add_set_option(parser)


def run(arguments: argparse.Namespace) -> list[str]:
    scenario = radios.settings(arguments.overrides)
    radio = scenario.link.radio
    host.program(PROGRAM)
    ns3.provide(radio)
    payloads = arguments.payloads or range(100, 1001, 100 if arguments.full else 300)
    schemes = [scheme for scheme in grid.SCHEMES if scheme in arguments.schemes]
    quick = radio == "80211p" and not arguments.full
    loads = sorted(set(arguments.senders or (_QUICK_NS3_LOADS if quick else _LOADS)))
    losses = grid.LOSSES if radio == "queue" else ()
    cases = grid.cases(schemes, sorted(set(payloads)), loads, losses, arguments.full)
    listeners = grid.listeners(arguments.full)

    out = make_folder(arguments.out, "congestion")
    terminal.say(f"The radio is {radios.NAMES[radio]}.")
    log, database = RowLog(out / "congestion.csv", list(kpis.COLUMNS)), out / "kpis.sqlite"
    try:
        for case in in_turn(cases):
            senders = grid.senders(case.senders, listeners, scenario.seed)
            outcome = _broadcast(case, senders, listeners, scenario)
            expected = grid.MESSAGES * sum(len(sender["heard_by"]) for sender in senders)
            row = kpis.figures(case, expected, outcome) | {"radio": radio}
            kpis.store(database, row, outcome["arrivals"], listeners)
            log.add(row)
    finally:
        if log.rows:
            complete = len(log.rows) == len(cases)
            page = write_report(out, log.rows, payloads, scenario.link, len(listeners), complete)
            announce([page, log.file, database])
    wrong = sum(row["wrong"] for row in log.rows)
    return [f"{wrong} messages did not decrypt to what was sent"] if wrong else []


def _broadcast(
    case: grid.Case, senders: Sequence[Any], listeners: Sequence[int], scenario: Scenario
) -> Any:
    row = {
        "scheme": case.scheme,
        "payload_bytes": case.payload_bytes,
        "recovery": case.recovery,
        "expected_loss": case.loss or _PARITY_FOR_LOSS,
        "link": scenario.link.document() | {"loss": case.loss},
        "seed": scenario.seed,
        "nodes": grid.NODES,
        "senders": senders,
        "listeners": [grid.position(node) for node in listeners],
        "range_m": grid.RANGE_M,
        "messages": grid.MESSAGES,
        "interval_ns": grid.INTERVAL_NS,
        "published": grid.PUBLISHED,
    }
    (outcome,) = program_rows(PROGRAM, json.dumps(row))
    return outcome
