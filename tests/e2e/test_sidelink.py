# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The real roles on the C-V2X sidelink."""

import pytest

LOAD = {"duration_s": 15, "traffic.vehicles": 12, "link.radio": "sidelink"}
CASES = {
    "quiet": {},
    "assigned": {"link.sidelink.resources": "assigned"},
    "busy": {"link.background.rate_hz": 50, "link.background.bytes": 800},
}


@pytest.fixture(scope="module")
def runs(module_cli):
    started = {name: module_cli.start_run("synthetic", LOAD | c) for name, c in CASES.items()}
    return {name: run.wait() for name, run in started.items()}


def test_most_reports_count_and_no_round_is_wrong(runs):
    summary = runs["quiet"].summary
    assert summary["rounds"]["checked"] > 100
    assert summary["rounds"]["wrong"] == 0
    assert summary["coverage"] > 0.99
    assert 0 < summary["air"]["busy_share"] < 0.2


def test_assigned_resources_are_quicker_than_sensed_ones(runs):
    assigned, sensed = runs["assigned"].summary, runs["quiet"].summary
    assert assigned["coverage"] == 1
    assert assigned["latency_ms"]["p99"] < 10 < sensed["latency_ms"]["p50"]


def test_the_results_page_names_it(runs):
    assert "link sidelink" in (runs["quiet"].folder / "report.html").read_text()


def test_background_costs_coverage_and_never_a_sum(runs):
    quiet, busy = runs["quiet"].summary, runs["busy"].summary
    assert busy["rounds"]["wrong"] == 0
    assert busy["coverage"] < quiet["coverage"]


def test_the_resolved_scenario_repeats_the_run_exactly(runs, cli):
    first = runs["busy"]
    assert cli.run(first.folder / "scenario.yaml").summary == first.summary


def test_it_runs_in_real_time(cli):
    load = {"link.radio": "sidelink", "traffic.vehicles": 4, "duration_s": 12}
    summary = cli.start_run("synthetic", load, runtime="udp").wait().summary
    assert summary["rounds"]["checked"] > 0
    assert summary["rounds"]["wrong"] == 0


def test_more_vehicles_than_it_can_carry_are_warned_of(cli):
    load = {"link.radio": "sidelink", "traffic.vehicles": 400, "duration_s": 0.1}
    plain = {"handshake.suite": "none", "encryption.profile": "none"}
    run = cli.start_run("synthetic", load | plain)
    run.wait_until(lambda: "in the link's airtime (sidelink" in run.stderr)
