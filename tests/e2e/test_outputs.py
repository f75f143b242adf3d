# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What a run leaves: its bag and its summary, on both runtimes."""

import statistics
from itertools import pairwise

import pytest

OUTPUTS = ("summary.json", "zones.csv", "report.html")
FIXED_FIGURES = [
    "rounds.total",
    "rounds.checked",
    "rounds.wrong",
    "coverage",
    "latency_ms.p50",
    "latency_ms.p99",
    "jitter_ms",
    "uplink.packets_per_report",
    "uplink.bytes_per_report",
    "handshakes.success_rate",
    "encryption.ring_dimension",
    "encryption.log2_q",
    "encryption.ciphertext_bytes",
]
UPLINK = "/cipherlane/rsu/crossing/uplink"
DOWNLINK = "/cipherlane/rsu/crossing/downlink"

on_both_runtimes = pytest.mark.parametrize("runtime", ["sim", "udp"])


@pytest.fixture(scope="module")
def runs(module_cli):
    """One scenario on each runtime."""
    settings = {
        "duration_s": 8,
        "reporting.deadline_ms": 2000,
        "reporting.join_ahead_s": 2,
        "link.delay_ms": 10,
        "link.jitter_ms": 3,
        "record.fragments": True,
    }
    return {name: module_cli.run("profiles", settings, runtime=name) for name in ("sim", "udp")}


@on_both_runtimes
def test_the_summary_has_every_fixed_key(runs, runtime):
    summary = runs[runtime].summary
    assert (summary["runtime"], summary["modelled"]) == (runtime, runtime == "sim")
    for key in FIXED_FIGURES:
        value = summary
        for part in key.split("."):
            value = value[part]
        assert isinstance(value, int | float), key
    assert summary["rounds"]["wrong"] == 0
    assert 0 < summary["coverage"] <= 1
    assert 0 < summary["latency_ms"]["p50"] <= summary["latency_ms"]["p99"]


def test_both_runtimes_write_the_same_topics_and_types(runs):
    sim, udp = runs["sim"], runs["udp"]
    assert sim.topics == udp.topics
    unused = ("advisories", "speed_advice", "truth/advised_speeds")  # with no guest and no advice
    with_messages = set(sim.topics) - {f"/cipherlane/{name}" for name in unused}
    for run in (sim, udp):
        assert {topic for topic, messages in run.messages.items() if messages} == with_messages


def test_both_runtimes_publish_the_same_result_for_a_whole_round(runs):
    whole = [row for row in runs["udp"].zones if row["count"] == "4"]
    assert whole
    assert [row for row in whole if row not in runs["sim"].zones] == []


@on_both_runtimes
def test_the_bag_holds_what_is_needed_to_repeat_the_run(runs, runtime):
    (info,) = runs[runtime].messages["/cipherlane/run"]
    assert info.scenario == (runs[runtime].folder / "scenario.yaml").read_text()
    assert {"cipherlane", "openfhe", "liboqs", "cpu"} <= set(runs[runtime].summary["properties"])


def test_the_recorders_live_metrics_agree_with_the_summary(runs):
    summary, metrics = runs["sim"].summary, runs["sim"].messages["/cipherlane/metrics"]
    assert [(entry.reports, entry.fragments) for entry in metrics] == [(4, 4)] * 8
    latencies = [entry.latency_ms for entry in metrics]
    jitters = [0]
    for before, after in pairwise(latencies):
        jitters.append(jitters[-1] + (abs(after - before) - jitters[-1]) / 16)

    def close_to(value):
        return pytest.approx(value, abs=1e-6)

    assert [entry.jitter_ms for entry in metrics] == close_to(jitters)
    assert 0 < summary["jitter_ms"] == close_to(statistics.mean(jitters[1:]))
    assert summary["latency_ms"]["mean"] == close_to(statistics.mean(latencies))
    assert summary["latency_ms"]["max"] == close_to(max(entry.latency_max_ms for entry in metrics))
    assert summary["latency_stddev_ms"] == close_to(metrics[-1].latency_stddev_ms)
    for stage in summary["stages_ms"].keys() - {"wait", "backhaul"}:
        live = statistics.mean(getattr(entry, f"{stage}_ms") for entry in metrics)
        assert summary["stages_ms"][stage] == close_to(live), stage


def test_the_recorded_fragments_add_up_to_the_uplink_figures(runs):
    uplink, messages = runs["sim"].summary["uplink"], runs["sim"].messages
    sizes = [len(fragment.data) for fragment in messages[UPLINK]]
    assert uplink["packets_per_report"] == pytest.approx(len(sizes) / 32)
    assert uplink["bytes_per_report"] == pytest.approx(sum(sizes) / 32)


@on_both_runtimes
def test_recorded_fragments_are_packets_within_the_mtu(runs, runtime):
    messages = runs[runtime].messages
    packets = [bytes(fragment.data) for fragment in messages[UPLINK] + messages[DOWNLINK]]
    assert {packet[:3] for packet in packets} == {b"CL\x02"}
    assert max(map(len, packets)) <= 1400


@on_both_runtimes
def test_report_writes_a_runs_own_files_again(runs, cli, runtime):
    folder = runs[runtime].folder
    again = cli.start("report", folder / "bag", out="again").wait()
    for name in OUTPUTS:
        assert (again.folder / name).read_bytes() == (folder / name).read_bytes(), name


def test_a_run_removes_the_keys_that_it_made(runs, module_cli):
    assert "Making keys" in runs["udp"].stdout
    assert list(module_cli.temp.iterdir()) == []


def test_without_ground_truth_nothing_is_checked_or_recorded_in_plaintext(runs, cli):
    run = cli.run("profiles", {"duration_s": 8, "record.truth": False})
    assert run.zones == [row | {"coverage": ""} for row in runs["sim"].zones]
    assert run.summary["rounds"]["checked"] == 0
    assert run.summary["rounds"]["wrong"] is None
    assert run.summary["coverage"] is None
    truth = {topic for topic in runs["sim"].topics if "/truth/" in topic}
    assert len(truth) == 4
    assert set(run.topics) == set(runs["sim"].topics) - truth - {UPLINK, DOWNLINK}
