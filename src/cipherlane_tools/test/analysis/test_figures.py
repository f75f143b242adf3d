# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Each figure against a value worked out on paper."""

import math
import re
import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cipherlane_tools.analysis import (
    analyse,
    handshake_table,
    headline,
    read_run,
    report_table,
    summarize,
)
from cipherlane_tools.analysis.figures.latency import running_jitter
from cipherlane_tools.analysis.page.series import Series
from cipherlane_tools.analysis.stats import distribution

MS = 1_000_000
ESTABLISHED, RESUMED, FAILED, LOST, JOINED, ABANDONED = 1, 2, 3, 4, 5, 7


def test_latency_runs_from_each_sample_to_the_result(recording, summary_of):
    recording.round(0, latency_ms=10)  # 10, 9, 8
    recording.round(1, latency_ms=26)  # 26, 25, 24
    recording.round(2, latency_ms=10)
    summary = summary_of(recording.write())
    assert summary["latency_ms"] == pytest.approx(
        {"p50": 10, "p99": 25.92, "max": 26, "mean": 43 / 3}
    )
    # The rounds' means are 9, 25 and 9, so J is 1 and then 1 + 15/16.
    assert summary["jitter_ms"] == pytest.approx(1.46875)
    assert summary["jitter_max_ms"] == pytest.approx(1.9375)
    assert summary["latency_stddev_ms"] == pytest.approx(7.542472)


def test_the_stages_on_a_reports_path_add_up_to_its_latency(recording, summary_of):
    recording.round(0)
    stages = summary_of(recording.write())["stages_ms"]
    path = {
        "encrypt": 0.2,
        "serialize": 0.1,
        "transit": 2.7,
        "wait": 1,
        "backhaul": 4.5,
        "decrypt": 0.5,
    }
    within = {"fragment": 0, "reassemble": 0, "deserialize": 0, "add": 0.002}
    assert stages == pytest.approx(path | within)


def test_reports_are_joined_by_link_and_only_if_counted(recording):
    recording.round(4, counted="ac")
    table = report_table(read_run([recording.write()]))
    assert table["link"].tolist() == [5, 7]
    assert table["latency_ns"].tolist() == [8 * MS, 10 * MS]
    assert table["rsu"].tolist() == ["main", "main"]
    assert table["round"].tolist() == [4, 4]


def test_latency_and_coverage_leave_out_the_first_join(recording, summary_of):
    recording.round(0, sent="")
    recording.round(1, sent="ab", latency_ms=70)
    recording.round(2)
    recording.round(3, counted="ab")
    summary = summary_of(recording.write())
    assert summary["first_join"] == {"duration_s": 0.2, "complete": True, "left_unjoined": 0}
    assert summary["latency_ms"]["max"] == 10
    assert summary["coverage"] == 5 / 6
    assert summary["rounds"]["total"] == 3


def test_the_first_join_counts_from_the_first_handshake_ahead_of_the_rounds(recording, summary_of):
    def event(kind, link, at_ms, **fields):
        fields |= {"event": kind, "rsu": "main", "link": link, "time_ns": at_ms * MS}
        recording.add("LinkEvent", 0, dialer=True, **fields)

    recording.scenario["reporting"]["join_ahead_s"] = 2.0
    event(FAILED, 0, 1500, duration_ns=500 * MS)
    for link, at_ms in ((7, 1600), (3, 1700), (5, 2250), (11, 2900)):  # 11 is not in range yet
        event(JOINED, link, at_ms)
    recording.round(0)
    summary = summary_of(recording.write())
    assert summary["first_join"] == {"duration_s": 1.25, "complete": True, "left_unjoined": 0}
    assert summary["coverage"] == 1
    assert "start to join 2 s before" in " ".join(summary["notes"])


def test_a_radio_that_was_late_or_had_stale_packets_gets_notes(recording, summary_of):
    recording.round(0)
    recording.status("radio", 500, {"late_packets": 3}, {"channel_stale": 4}, name="main")
    notes = " ".join(summary_of(recording.write())["notes"])
    assert "handed 3 packets over late" in notes
    assert "4 packets that waited too long" in notes


def test_reused_pseudonyms_get_a_note(recording, summary_of):
    recording.round(0)
    recording.status("fleet", 500, {"pseudonyms_reused": 3})
    assert "3 visits reused a pseudonym" in " ".join(summary_of(recording.write())["notes"])


@pytest.mark.parametrize(
    ("last", "join", "note"),
    [
        ("ab", {"duration_s": 15.1, "complete": False}, "Not all vehicles had joined after 15.1 s"),
        ("ac", {"duration_s": 15, "complete": True}, "The first join took 15.0 s"),
    ],
)
def test_only_10_s_of_a_long_first_join_are_left_out(recording, summary_of, last, join, note):
    for number in (0, 99, 100, 101):
        recording.round(number, sent="ab")
    recording.round(150, sent=last)
    summary = summary_of(recording.write())
    assert summary["first_join"] == join | {"left_unjoined": 0}
    assert summary["deadline"]["left_out_s"] == 10
    assert summary["losses"]["in_range"] == 9
    assert note in " ".join(summary["notes"])


def test_the_first_join_waits_neither_for_those_that_left_nor_for_newcomers(recording, summary_of):
    for number in range(4):
        recording.round(number, sent="ab")
        if number >= 2:
            recording.edit("TrafficFrame", ids=["a", "b", "newcomer", "far"])
    summary = summary_of(recording.write())
    assert summary["first_join"] == {"duration_s": 0.2, "complete": True, "left_unjoined": 1}
    assert summary["coverage"] == 2 / 3


def test_a_second_record_of_a_fleets_round_adds_its_reports_and_no_vehicles(recording, summary_of):
    recording.round(0)
    recording.round(1, sent="ab", counted="abc")
    late = {"rsu": "main", "round": 1, "link": [5]}
    recording.add("ReportsSent", 103, **late, in_range=0, sampled_ns=[946_684_800_100 * MS])
    recording.add("ReportsTruth", 103, **late, vehicle="c", values=[1, 60, 0, 0])
    summary = summary_of(recording.write())
    assert summary["losses"] == {"in_range": 6, "counted": 6, "not_sent": 0, "not_counted": 0}
    assert summary["sums"] == {"checked": 2, "wrong": 0}
    assert summary["latency_ms"]["max"] == 10


def test_a_run_that_ends_during_the_first_join_says_so(recording, summary_of):
    recording.round(0, sent="ab")
    summary = summary_of(recording.write())
    assert (summary["coverage"], summary["latency_ms"]["p50"]) == (None, None)
    assert "No round was published after the first join" in headline(summary)


def test_a_round_that_never_closed_costs_coverage_unless_the_bag_ended_first(recording, summary_of):
    recording.round(0)
    recording.frame(1)
    recording.frame(5)
    recording.status("rsu", 550, name="main")
    assert summary_of(recording.write())["coverage"] == 3 / 6


def test_guests_are_in_range_too(recording, summary_of):
    recording.round(0, guest=True, counted="abg")
    summary = summary_of(recording.write())
    assert summary["coverage"] == 3 / 4
    assert (summary["rounds"]["checked"], summary["rounds"]["wrong"]) == (1, 0)


@pytest.mark.parametrize(
    ("tolerance", "speed_steps", "wrong"), [(0, 360, 0), (0, 361, 1), (2, 358, 0), (2, 363, 1)]
)
def test_a_sum_is_wrong_beyond_the_tolerance(recording, summary_of, tolerance, speed_steps, wrong):
    recording.encryption["tolerance"] = tolerance
    recording.round(0)
    recording.edit("SumTruth", values=np.array([3, speed_steps, 1, 100]))
    assert summary_of(recording.write())["rounds"]["wrong"] == wrong


@pytest.mark.parametrize(
    ("zone", "field", "value"),
    [
        (0, "count", 4),
        (0, "mean_speed_mps", 12.01),
        (0, "mean_speed_mps", math.nan),
        (0, "name", "east"),
        (1, "mean_speed_mps", 10.0),  # true, but of one vehicle, so it had to be withheld
    ],
)
def test_a_result_that_departs_from_a_right_sum_is_wrong(recording, summary_of, zone, field, value):
    recording.round(0)
    setattr(recording.records[-1][2].zones[zone], field, value)
    summary = summary_of(recording.write())
    assert summary["rounds"]["first_wrong"] == [{"rsu": "main", "round": 0}]
    assert "WRONG: 1 of 1" in headline(summary)


def test_a_sum_of_honest_reports_that_the_tmc_refused_is_wrong(recording, summary_of):
    recording.round(0)
    recording.edit("SumTruth", published=False, values=np.array([], np.int64))
    recording.remove("ZoneResults")
    rounds = summary_of(recording.write())["rounds"]
    assert (rounds["implausible"], rounds["wrong"]) == (1, 1)


def test_a_round_with_a_counted_report_of_unknown_plaintext_is_not_checked(recording, summary_of):
    recording.round(0)
    recording.round(1)
    recording.edit("ReportsTruth", link=np.array([7, 3, 99], np.uint32))
    rounds = summary_of(recording.write())["rounds"]
    assert (rounds["total"], rounds["checked"], rounds["wrong"]) == (2, 1, 0)


def test_without_ground_truth_wrong_and_coverage_are_unknown(recording, summary_of):
    recording.round(0)
    recording.remove("TrafficFrame", "ReportsTruth", "SumTruth")
    summary = summary_of(recording.write())
    assert (summary["rounds"]["wrong"], summary["coverage"]) == (None, None)
    assert summary["latency_ms"]["p50"] == 9
    assert "record.truth" in headline(summary)


@pytest.mark.parametrize("truth", [True, False])
def test_every_closed_round_has_one_fate(recording, summary_of, truth):
    recording.round(0)
    recording.round(1, counted="a")
    recording.round(2)
    recording.edit("SumTruth", published=False)
    del recording.records[-1]
    for number in (3, 30):
        recording.round(number)
        del recording.records[-2:]
    recording.status("tmc", 3050, {"sums_decrypted": 2, "results_published": 1})
    if not truth:
        recording.remove("SumTruth")
    rounds = summary_of(recording.write())["rounds"]
    fates = ("total", "published", "withheld", "implausible", "lost", "pending")
    assert [rounds[fate] for fate in fates] == [5, 1, 1, 1, 1, 1]


def test_uplink_and_drops_come_from_each_roles_last_status(recording, summary_of):
    recording.round(0)
    recording.status("fleet", 0, {"uplink_packets": 1, "reports_sent": 1}, {"replay": 1})
    counters = {"uplink_packets": 100, "uplink_bytes": 9000, "reports_sent": 90}
    recording.status("fleet", 500, counters, {"replay": 2})
    counters = {"uplink_packets": 20, "uplink_bytes": 1000, "reports_sent": 10}
    recording.status("vehicle", 500, counters, name="ego")
    recording.status("rsu", 500, {"uplink_packets": 77}, {"late": 4, "stale": 0}, name="main")
    summary = summary_of(recording.write())
    assert summary["uplink"]["packets_per_report"] == 1.2
    assert summary["uplink"]["bytes_per_report"] == 100
    assert summary["uplink"]["first_transmission"] == {"packets": 1, "bytes": 60}
    assert summary["drops"] == {"fleet": {"replay": 2}, "rsu": {"late": 4}}


def test_handshakes_are_counted_at_the_vehicle_and_costed_at_both_ends(recording, summary_of):
    def event(kind, link, dialer=True, **fields):
        recording.add("LinkEvent", 0, event=kind, rsu="main", link=link, dialer=dialer, **fields)

    event(ESTABLISHED, 1, duration_ns=4 * MS, bytes=4000, packets=4, sign_ns=300_000)
    event(ESTABLISHED, 2, duration_ns=8 * MS, bytes=8000, packets=7, sign_ns=500_000, retries=1)
    event(ESTABLISHED, 2, dialer=False, decapsulate_ns=50_000, verify_ns=100_000)
    event(JOINED, 1)
    event(LOST, 1)
    event(LOST, 1, dialer=False)
    event(LOST, 2)
    event(RESUMED, 1, duration_ns=MS, bytes=200, outage_ns=1500 * MS)
    event(FAILED, 0, retries=5)
    event(ABANDONED, 0)
    event(FAILED, 0, backhaul=True)
    bag = recording.write()

    found = summary_of(bag)["handshakes"]
    assert (found["attempts"], found["success_rate"], found["abandoned"]) == (5, 0.6, 1)
    assert (found["time_ms"]["p50"], found["bytes"], found["packets"]) == (6, 6000, 5.5)
    assert (found["retries"], found["resumed"], found["resumption"]["bytes"]) == (6, 1, 200)
    assert found["compute_ms"]["vehicle"]["sign"] == pytest.approx(0.4)
    assert found["compute_ms"]["rsu"]["total"] == pytest.approx(0.15)
    assert (found["recovery_rate"], found["recovery_delay_ms"]["max"]) == (0.5, 1500)
    outcomes = handshake_table(read_run([bag]))["outcome"].tolist()
    assert outcomes == ["established", "established", "resumed", "failed", "abandoned"]


def test_a_concave_zone_holds_its_western_and_southern_edges_and_not_its_notch(recording):
    shape = [[0, 0], [3, 0], [3, 3], [2, 3], [2, 1], [1, 1], [1, 3], [0, 3]]
    recording.scenario["rsus"][0]["zones"][1]["polygon"] = shape
    places = {(0.5, 2): 1, (1.5, 2): 0, (1.5, 0.5): 1, (2.5, 1): 1, (3.5, 1): 0}
    places |= {(0, 1): 1, (1, 0): 1, (3, 1): 0, (0.5, 3): 0, (200, 0): 0}
    for number, (x, y) in enumerate(places):
        recording.add("TrafficFrame", number, round=number, ids=["a"], x=[x], y=[y], speed=[5])
    recording.add("TrafficFrame", 99, round=99)
    rounds = read_run([recording.write()]).rounds["main"]
    assert rounds.of_all[:, 1, :2].tolist() == [
        [inside, 5 * inside] for inside in (*places.values(), 0)
    ]
    assert rounds.in_range.tolist() == [1] * 9 + [0, 0]


def test_a_guest_is_in_the_truth_of_an_rsu_with_more_zones_than_are_charted(recording):
    recording.scenario["rsus"][0]["zones"] = [{"name": f"z{n}"} for n in range(9)]
    recording.frame(0)
    recording.add("ReportsTruth", 0, rsu="main", link=[9], vehicle=["g"], values=[1, 40] * 9)
    counts, speeds = Series(analyse(read_run([recording.write()]))).zones("main")
    assert (counts[0].values.tolist(), speeds[0].values.tolist()) == ([4], [10])


def test_losses_tell_reports_never_sent_from_those_not_counted(recording, summary_of):
    recording.round(0)
    recording.round(1, sent="ab")
    recording.round(2, counted="a")
    losses = summary_of(recording.write())["losses"]
    assert losses == {"in_range": 9, "counted": 6, "not_sent": 1, "not_counted": 2}


@pytest.mark.parametrize(
    ("latency_ms", "counted", "met", "words"),
    [
        (100, "abc", True, "was met.*at most 100.0 ms.*is 100%"),  # 98, 99 and 100
        (101, "abc", False, "was missed.*at most 101 ms.*is 100%"),
        (10, "ab", False, "was missed.*at most 9.99 ms.*is 66.66%, and the target needs 99%"),
        (10, "", False, "was missed.*No latency is known.*is 0%"),
    ],
)
def test_the_target_needs_both_latency_and_coverage(
    recording, summary_of, latency_ms, counted, met, words
):
    recording.round(0, latency_ms=latency_ms, counted=counted)
    summary = summary_of(recording.write())
    assert summary["deadline"]["met"] is met
    assert re.search(f"target of 100 ms {words}", headline(summary), re.DOTALL)


def test_sums_that_never_reach_the_tmc_miss_the_target(recording, summary_of):
    recording.round(0)
    del recording.records[-2:]
    recording.round(20)
    text = headline(summary_of(recording.write()))
    assert re.search("was missed.*9.98 ms.*is 100%.*1 of 2 rounds were lost", text, re.DOTALL)


@pytest.mark.parametrize(("limit_ms", "met"), [(100, None), (5, False)])
def test_without_ground_truth_the_target_can_only_be_missed(recording, limit_ms, met):
    recording.round(0)
    recording.remove("TrafficFrame", "ReportsTruth", "SumTruth")
    assert summarize(analyse(read_run([recording.write()])), limit_ms)["deadline"]["met"] is met


@pytest.mark.parametrize(
    ("sums", "wrong"),
    [
        ([3, 3, math.nan, math.nan], 0),
        ([3, 2, math.nan, math.nan], 1),
        ([3, 3, 1, 1], 1),  # true, but of one vehicle
        ([3, 3], 1),
    ],
)
def test_the_sums_of_further_fields_are_checked(recording, summary_of, sums, wrong):
    names = ["stopped", "wipers"]
    recording.scenario["reporting"]["fields"] = [{"name": name, "max": 1} for name in names]
    recording.round(0)
    recording.add("FieldResults", 10, rsu="main", zones=["all", "east"], fields=names, sums=sums)
    rounds = summary_of(recording.write())["rounds"]
    assert (rounds["checked"], rounds["wrong"]) == (1, wrong)


@pytest.mark.parametrize(
    ("counted", "result", "wrong"),
    [
        ("bc", (4, 4, 13.0), 0),  # twice 20 and 6 m/s
        ("bc", (4, 4, 13.1), 1),
        ("bc", (4, 5, 10.4), 1),
        ("bc", (3, 4, 13.0), 1),
        ("bc", (4, 4, math.nan), 1),
        # One vehicle is alone in `east`, and the region's mean would give its speed away.
        ("abc", (5, 6, math.nan), 0),
        ("abc", (5, 6, 12.0), 1),
    ],
)
def test_a_region_is_checked_against_the_reports_of_its_rsus(
    recording, summary_of, counted, result, wrong
):
    rsus = recording.scenario["rsus"]
    recording.round(0, counted=counted)
    rsus.insert(0, rsus[0] | {"name": "side"})
    recording.round(0, counted="bc")
    fields = dict(zip(("reporters", "count", "mean_speed_mps"), result, strict=True))
    for number in (0, 1):  # of round 1 the bag has no reports
        recording.add("RegionResult", 10, region="r", round=number, rsus=["main", "side"], **fields)
    summary = summary_of(recording.write())
    assert (summary["regions"]["published"], summary["regions"]["checked"]) == (2, 1)
    assert [summary["rounds"][key] for key in ("total", "checked", "wrong")] == [2, 2, 0]
    assert summary["sums"] == {"checked": 3, "wrong": wrong}
    words = "WRONG: 1 of 1 checked regional sums" if wrong else "nor among 1 regional sums"
    assert words in headline(summary)


def test_the_data_rate_is_the_growth_of_the_roles_counters(recording):
    for at_ms, sent in ((0, 0), (500, 125_000), (1000, 187_500), (1500, 187_500)):
        recording.status("fleet", at_ms, {"uplink_bytes": sent, "downlink_bytes": 7})
        recording.status("vehicle", at_ms, {"uplink_bytes": sent})
        recording.status("rsu", at_ms, {"downlink_bytes": sent // 10, "uplink_bytes": 7})
    uplink, downlink = Series(analyse(read_run([recording.write()]))).air()
    assert uplink.values.tolist() == pytest.approx([4, 2, 0])
    assert downlink.values.tolist() == pytest.approx([0.2, 0.1, 0])


@given(st.lists(st.floats(0, 1e4), min_size=2, max_size=50))
def test_a_distribution_agrees_with_the_standard_library(values):
    cuts = statistics.quantiles(values, n=100, method="inclusive")
    expected = {"p50": cuts[49], "p99": cuts[98], "max": max(values)}
    assert distribution(values) == pytest.approx(expected | {"mean": statistics.fmean(values)})


def test_jitter_nears_a_steady_swing_as_its_closed_form_says():
    expected = [8 * (1 - (15 / 16) ** step) for step in range(1, 100)]
    assert running_jitter([10, 18] * 50) == pytest.approx(expected)


def test_an_rsu_that_holds_the_key_needs_no_bag_of_the_tmc(recording, summary_of):
    recording.scenario["encryption"]["key_holder"] = "rsu"
    recording.round(0)
    recording.round(20)
    recording.remove("SumTruth", "ZoneResults")
    recording.status("fleet", 2100)
    summary = summary_of(recording.write())
    assert (summary["rounds"]["lost"], summary["rounds"]["pending"]) == (1, 1)
    assert "Nothing was recorded" not in headline(summary)
    assert "No sum was checked" in headline(summary)

    recording.status("rsu", 2100, {"sums_decrypted": 1, "results_published": 0}, name="main")
    rounds = summary_of(recording.write("refused"))["rounds"]
    assert (rounds["lost"], rounds["implausible"]) == (0, 1)
