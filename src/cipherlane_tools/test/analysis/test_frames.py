# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A bag as pandas frames."""

import pandas as pd
import pytest

from cipherlane_tools.analysis import load

FRAMES = ("rounds", "zones", "reports", "handshakes", "drops", "traffic", "accuracy", "trips")


def rows(frame, *columns):
    """With None for every kind of missing value."""
    return [
        tuple(None if pd.isna(cell) else cell for cell in row)
        for row in frame[list(columns)].itertuples(index=False)
    ]


@pytest.fixture
def bag(recording):
    recording.round(0, sent="ab")
    recording.round(1, counted="ac", latency_ms=20)
    recording.round(2, counted="a")
    recording.status("rsu", 300, drops={"late_report": 3, "stale": 0}, name="main")
    return recording.write()


def test_every_report_has_a_row_with_its_fate(bag):
    reports = load(str(bag / "bag.db3")).reports
    assert rows(reports, "time_s", "vehicle", "counted", "first_join", "latency_ms") == [
        (50.0, "a", True, True, 10),
        (50.0, "b", True, True, 9),
        (50.1, "a", True, False, 20),
        (50.1, "b", False, False, None),
        (50.1, "c", True, False, 18),
        (50.2, "a", True, False, None),
        (50.2, "b", False, False, None),
        (50.2, "c", False, False, None),
    ]
    assert reports["arrived_ns"][2] == 946_684_800_104_000_000  # no float holds the nanoseconds
    assert reports["arrived_ns"].dtype == "Int64"


def test_rounds_zones_drops_and_traffic(bag):
    run = load(bag)
    columns = ("in_range", "sent", "counted", "withheld", "published", "right", "latency_mean_ms")
    assert rows(run.rounds, *columns) == [
        (3, 2, 2, False, True, True, 9.5),
        (3, 3, 2, False, True, True, 19),
        (3, 3, 1, True, False, None, None),
    ]
    assert rows(run.zones, "time_s", "zone", "count", "mean_speed_mps")[2:] == [
        (50.1, "all", 2, 8),
        (50.1, "east", 1, None),
    ]
    assert rows(run.drops, "role", "name", "reason", "count") == [("rsu", "main", "late_report", 3)]
    assert rows(run.traffic, "time_s", "vehicle", "x", "y", "speed_mps")[5] == (
        50.1,
        "b",
        -20,
        5,
        20,
    )
    assert (run.summary["coverage"], run.missing, run.applications) == (0.5, [], {})


def test_what_two_hosts_both_recorded_has_one_row(recording, bag):
    merged, single = load(bag, recording.write("other", started_ms=-3000)), load(bag)
    for name in FRAMES:
        pd.testing.assert_frame_equal(getattr(merged, name), getattr(single, name))


def test_an_empty_run_has_the_same_columns(recording, bag):
    recording.records.clear()
    empty, full = load(recording.write("empty")), load(bag)
    for name in FRAMES:
        assert list(getattr(empty, name)) == list(getattr(full, name))
        assert getattr(empty, name).empty


def test_without_ground_truth_reports_have_no_vehicle(recording, bag):
    recording.remove("TrafficFrame", "ReportsTruth", "SumTruth")
    assert rows(load(recording.write("blind")).reports, "vehicle", "latency_ms")[0] == (None, 10)


def test_each_application_has_a_row_for_each_zone(recording):
    recording.round(2)
    recording.applications(2)
    key = {"rsu": "main", "round": 2, "zones": ["all", "east"]}
    recording.add("FieldResults", 210, **key, fields=["p", "q"], sums=[1, 2, 3, 4], sums_sd=[0] * 4)
    frames = load(recording.write()).applications
    assert rows(frames["queues"], "time_s", "rsu", "zone", "length_m") == [
        (50.2, "main", "all", 15),
        (50.2, "main", "east", None),
    ]
    assert rows(frames["fields"], "zone", "field", "sum")[1:3] == [
        ("all", "q", 2),
        ("east", "p", 3),
    ]
    assert frames["regions"]["rsus"].tolist() == [("main",)]
    assert frames["regions"]["right"].tolist() == [True]


def test_an_incomplete_bag_loads_with_a_warning(bag):
    (bag / "metadata.yaml").unlink()
    with pytest.warns(UserWarning, match=r"incomplete: metadata\.yaml is missing"):
        assert len(load(bag).reports) == 8
