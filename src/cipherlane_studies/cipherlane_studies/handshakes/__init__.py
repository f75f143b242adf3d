# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`cipherlane study handshakes`. docs/explanation/studies/handshakes.md gives the method."""

import argparse
import json
from collections.abc import Sequence
from itertools import product

from cipherlane_scenario import Scenario, read_resolved
from cipherlane_scenario.document import format_document
from cipherlane_scenario.errors import show
from cipherlane_scenario.overrides import parse_override
from cipherlane_scenario.security import SUITES
from cipherlane_studies.handshakes.figures import Row, make_row
from cipherlane_studies.handshakes.report import Setting, write_results
from cipherlane_studies.handshakes.traffic import covering_rsu, first_vehicles, read_traffic
from cipherlane_studies.options import load_stand_in
from cipherlane_studies.rows import in_turn
from cipherlane_tools import forecast, host
from cipherlane_tools.commands import add_selection, add_set_option, path, whole_number
from cipherlane_tools.errors import UserError
from cipherlane_tools.experiments.runs import execute
from cipherlane_tools.experiments.traces import write_trace
from cipherlane_tools.folders import check_free, make_folder
from cipherlane_tools.locate import config_dir

SUMMARY = "compare the handshake suites on moving vehicles"
PROBE = "cipherlane_handshake_probe"

# The paper simulates 802.11p. Reports are kept cheap and rare, since they are not the subject.
# Vehicles start to join when a round starts, so they need more than one period of lead.
_SETTINGS = (
    "link.preset=dsrc",
    "encryption.profile=none",
    "reporting.rate_hz=1",
    "reporting.join_ahead_s=1.5",
)
_MOST_VEHICLES = 10_000
_OWN_KEYS = {
    "handshake.suite": "--suites",
    "traffic": "--traffic",
    "rsus": "--traffic",
    "duration_s": "--vehicles",
}


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--traffic",
        type=path,
        metavar="PATH",
        help="a SUMO configuration, a folder with one, or a trace (default: the demo's town)",
    )
    parser.add_argument(
        "--vehicles",
        nargs="+",
        type=whole_number(1, _MOST_VEHICLES),
        default=[50, 100, 195],
        metavar="N",
        help="take the traffic's first N vehicles (default: 50 100 195)",
    )
    add_selection(parser, "--suites", SUITES)
    add_set_option(parser)


def run(arguments: argparse.Namespace) -> list[str]:
    suites, sizes = list(dict.fromkeys(arguments.suites)), sorted(set(arguments.vehicles))
    if arguments.out is not None:
        check_free(arguments.out)
    scenario = _check(suites, arguments.overrides)
    traffic = arguments.traffic or config_dir() / "towns/crossroads"
    points = read_traffic(traffic, sizes[-1], scenario.seed)
    rsu = covering_rsu(first_vehicles(points, sizes[-1]))

    out = make_folder(arguments.out, "handshakes")
    runs = out / "runs"
    runs.mkdir()
    for size in sizes:
        write_trace(runs / f"{size}.csv", first_vehicles(points, size))
        document = {"traffic": {"source": "file", "path": f"{size}.csv"}, "rsus": [rsu]}
        (runs / f"{size}.yaml").write_text(format_document(document), encoding="utf-8")

    signature, cases = scenario.handshake.signature, list(product(suites, sizes))
    rows: list[Row] = []
    try:
        for suite, size in in_turn(cases, lambda case: "{}, {} vehicles".format(*case)):
            if size == sizes[0]:
                probe = json.loads(host.call(suite, signature, name=PROBE))
            overrides, folder = _overrides(suite, arguments.overrides), runs / f"{suite}-{size}"
            outcome = execute(runs / f"{size}.yaml", overrides, "sim", folder, measure=True)
            ran = read_resolved(folder / "scenario.yaml")
            setting = Setting.of(ran, outcome.summary["properties"], traffic, arguments.overrides)
            rows.append(make_row(suite, size, outcome, probe))
    finally:
        if rows:
            write_results(out, setting, rows, complete=len(rows) == len(cases))
    wrong = sum(row.wrong_rounds for row in rows)
    return [f"{wrong} rounds have a wrong sum"] if wrong else []


def _overrides(suite: str, given: Sequence[str]) -> list[str]:
    return [*_SETTINGS, *given, f"handshake.suite={suite}"]


def _check(suites: Sequence[str], given: Sequence[str]) -> Scenario:
    """Refuses what a run would refuse, before anything is made. The traffic is a stand-in."""
    for text in given:
        key = ".".join(parse_override(text).path)
        for own, option in _OWN_KEYS.items():
            if f"{key}.".startswith(f"{own}."):
                raise UserError(f"--set {show(text)}: the study sets {own} itself, from {option}")
    host.program(PROBE)
    for suite in suites:
        scenario = load_stand_in("trace", _overrides(suite, given))
        forecast.load_of(scenario, survey_budget_s=None)
    return scenario
