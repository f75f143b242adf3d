# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A bad radio costs coverage and time, and never a wrong sum. All on `sim`."""

import pytest

LOAD = {"duration_s": 15, "traffic.vehicles": 12}
LOSSY = {"link.loss": 0.1, "link.recovery": "none"}
HARSH = {
    "link.preset": "dsrc",
    "link.loss": 0.25,
    "link.burst_length": 3,
    "link.jitter_ms": 10,
    "link.reorder": 0.1,
}
CHANNELS = {
    "ideal": {},
    "delayed": {"link.delay_ms": 30},
    "lossy": LOSSY,
    "repaired": LOSSY | {"link.recovery": "fec+nack"},
    "harsh": HARSH,
    "harsh, another seed": HARSH | {"seed": 2},
}


@pytest.fixture(scope="module")
def runs(module_cli):
    started = {name: module_cli.start_run("synthetic", LOAD | c) for name, c in CHANNELS.items()}
    return {name: run.wait() for name, run in started.items()}


@pytest.mark.parametrize("channel", CHANNELS)
def test_no_channel_gives_a_wrong_round(runs, channel):
    rounds = runs[channel].summary["rounds"]
    assert rounds["checked"] > 100
    assert (rounds["wrong"], rounds["implausible"]) == (0, 0)


def test_an_ideal_channel_drops_nothing(runs):
    summary = runs["ideal"].summary
    assert (summary["coverage"], summary["drops"]) == (1, {})


def test_delay_adds_to_latency_and_costs_no_coverage(runs):
    ideal, delayed = runs["ideal"].summary, runs["delayed"].summary
    assert delayed["latency_ms"]["p50"] - ideal["latency_ms"]["p50"] == pytest.approx(30, abs=2)
    assert delayed["coverage"] == 1


def test_without_recovery_coverage_falls_by_the_loss(runs):
    assert runs["lossy"].summary["coverage"] == pytest.approx(0.9, abs=0.05)


def test_recovery_buys_coverage_with_packets_and_time(runs):
    ideal, repaired = runs["ideal"].summary, runs["repaired"].summary
    assert repaired["coverage"] > 0.98
    assert repaired["uplink"]["packets_per_report"] > ideal["uplink"]["packets_per_report"]
    assert repaired["latency_ms"]["p99"] > ideal["latency_ms"]["p99"]


def test_an_overloaded_channel_lowers_coverage_and_says_so(cli):
    slow = {"link.preset": "dsrc", "link.overhead_us": 9000, "link.queue_packets": 20}
    summary = cli.run("synthetic", LOAD | slow | {"duration_s": 25}).summary
    assert summary["rounds"]["wrong"] == 0
    assert summary["coverage"] < 0.9
    assert any(note.startswith("The radio was overloaded") for note in summary["notes"])


def test_the_resolved_scenario_repeats_a_lossy_run_exactly(runs, cli):
    first = runs["harsh"]
    again = cli.run(first.folder / "scenario.yaml")
    assert again.zones == first.zones
    assert again.summary == first.summary


def test_another_seed_loses_other_packets(runs):
    assert runs["harsh"].summary["drops"] != runs["harsh, another seed"].summary["drops"]
