# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The equipped share, and the errors against all vehicles.

The equipped are a, b and c, at 10, 20 and 6 m/s, and a alone is in `east`. Two more are not.
"""

import csv
import json
import math

import numpy as np
import pytest

from cipherlane_tools.analysis import headline, load, read_run, upgrade_summary, write_outputs
from cipherlane_tools.analysis.page.zone_map import ZoneMap

ERRORS = ("count_mae", "speed_mae_mps", "queue_mae_m")
OTHERS = {"u": (-30.0, 4.0), "v": (30.0, 30.0)}  # x and speed
ZONES = {"rsu": "main", "zones": ["all", "east"]}


@pytest.fixture
def play(recording):
    """All but v count as stopped."""
    recording.scenario["traffic"]["equipped"] = 0.5
    recording.scenario["reporting"] |= {"fields": ["stopped"], "stopped_below_mps": 25}

    def play(number, others=OTHERS, **round_):
        recording.round(number, **round_)
        frame = next(r for kind, _, r in reversed(recording.records) if kind == "TrafficFrame")
        motion = {name: getattr(frame, name) for name in ("ids", "x", "y", "speed")}
        recording.add("EquippedFrame", number * 100 - 1000, round=number, **motion)
        more = np.reshape(list(others.values()), (-1, 2))
        recording.edit(
            "TrafficFrame",
            ids=[*frame.ids, *others],
            x=np.append(frame.x, more[:, 0]),
            y=np.append(frame.y, np.zeros(len(more))),
            speed=np.append(frame.speed, more[:, 1]),
        )

    return play


@pytest.fixture
def four_rounds(recording, play):
    """One is whole, one lacks c, one has only a and is withheld, and one loses its sum.

    In truth `all` has 5 vehicles at 14 m/s and 15 m of queue, and `east` 2 at 20 m/s and 7.5 m.
    """
    recording.scenario["applications"] = {"queues": {"lanes": 2}}
    for number, counted in enumerate(("abc", "ab", "a", "abc")):
        play(number, counted=counted)
    del recording.records[-3:-1]
    for number, stopped, length_m in ((0, 6, 22.5), (1, 4, 15)):
        queues = {"stopped": [stopped, math.nan], "length_m": [length_m, math.nan]}
        recording.add("Queues", number * 100 + 11, round=number, **ZONES, **queues)
    return recording


def errors(figures):
    figures = figures.get("every_round", figures)
    return [figures[key] for key in ERRORS]


def causes(figures):
    return {cause: errors(part) for cause, part in figures["causes"].items()}


def test_reports_are_due_only_from_equipped_vehicles(recording, play, tmp_path):
    play(0)
    play(1)
    summary = write_outputs([bag := recording.write()], tmp_path)
    assert (summary["coverage"], summary["deadline"]["met"]) == (1, True)
    assert (summary["losses"]["in_range"], summary["first_join"]["complete"]) == (6, True)
    assert sum(each["in_range"] for each in summary["coverage_by_distance"]["bins"]) == 6
    zones = csv.DictReader((tmp_path / "zones.csv").read_text().splitlines())
    assert [(row["count"], row["coverage"]) for row in zones] == [("3", "1.0"), ("1", "1.0")] * 2

    assert summary["equipped"] == pytest.approx(
        {"share": 0.5, "measured_share": 4 / 7, "assumed_share": 0.5}
    )
    for text in (headline(summary), (tmp_path / "report.html").read_text()):
        assert "50% of the vehicles (57.14% of those in the zones) are equipped" in text
        assert "Applications scale counts, queues and thresholds by a share of 50%" in text

    traffic = load(bag).traffic.query("round == 0")
    assert traffic.groupby("equipped")["vehicle"].agg(list).to_dict() == {
        True: ["a", "b", "c", "far"],
        False: ["u", "v"],
    }
    data = ZoneMap(read_run([bag])).data()
    assert (len(data["vehicles"][0]) // 2, len(data["unequipped"][0]) // 2) == (4, 2)


def test_every_round_counts_towards_an_error_with_a_result_or_not(four_rounds, summary_of):
    summary = summary_of(four_rounds.write())
    whole, east = (zone["accuracy"] for zone in summary["rsus"][0]["zones"])
    # Believed in `all`: 6, 4, 0, 0 vehicles; 12, 15, 15, 15 m/s; 22.5, 15, 0, 0 m.
    assert errors(whole) == [12 / 4, 5 / 4, 37.5 / 4]
    # And in `east`, whose means are withheld: 2, 2, 0, 0 vehicles, no speed and no queue.
    assert errors(east) == [1, 20, 7.5]
    accuracy = summary["accuracy"]
    assert errors(accuracy) == [2, 10.625, 8.4375]
    assert (accuracy["availability"], accuracy["speed_availability"]) == (0.5, 0.25)
    assert [accuracy[key] for key in ERRORS] == [0.5, 1.5, 3.75]
    assert "published: 0.500 vehicles, 1.50 m/s, 3.75 m of queue." in headline(summary)


def test_the_causes_add_up_to_each_error(four_rounds, summary_of):
    # The errors of both zones' four rounds add up to 4, 48 and 30 with all the equipped, to 12, 51
    # and 37.5 with what came through, and to 16, 85 and 67.5 with what was shown.
    assert causes(summary_of(four_rounds.write())["accuracy"]) == {
        "rounding": [0, 0, 0],
        "equipped": [4 / 8, 48 / 8, 30 / 8],
        "radio": [8 / 8, 3 / 8, 7.5 / 8],
        "min_cohort": [4 / 8, 34 / 8, 30 / 8],
        "noise": [0, 0, 0],
    }


def test_what_sets_a_result_apart_from_the_counted_reports_is_noise(recording, play, summary_of):
    play(0)
    whole, east = recording.records[-2][2].zones
    whole.count, whole.mean_speed_mps, east.mean_speed_mps = 5, 11, 12
    found = causes(summary_of(recording.write())["accuracy"])
    # In `all` the errors go from 1 to 5 vehicles and from 2 to 3 m/s, in `east` from 10 to 8 m/s.
    assert (found["min_cohort"], found["noise"]) == ([0, 0, None], [2, -0.5, None])


def test_speeds_that_a_report_cannot_hold_are_a_cause_of_their_own(recording, play, summary_of):
    recording.scenario["reporting"]["max_speed_mps"] = 25
    play(0, others={"u": (-30.0, 4.04), "v": (30.0, 30.0)})
    found = causes(summary_of(recording.write())["accuracy"])
    assert found["rounding"][:2] == [0, pytest.approx((5.04 / 5 + 5 / 2) / 2)]


def test_the_frame_has_the_truth_beside_what_was_believed(four_rounds):
    frame = load(four_rounds.write()).accuracy
    assert frame.query("zone == 'all'").drop(columns=["true_congested", "congested"]).to_dict(
        "list"
    ) == {
        "time_s": [50, 50.1, 50.2, 50.3],
        "round": [0, 1, 2, 3],
        "rsu": ["main"] * 4,
        "zone": ["all"] * 4,
        "first_join": [False] * 4,
        "published": [True, True, False, False],
        "mean_published": [True, True, False, False],
        "true_count": [5] * 4,
        "count": [6, 4, 0, 0],
        "true_speed_mps": [14] * 4,
        "speed_mps": [12, 15, 15, 15],
        "true_queue_m": [15] * 4,
        "queue_m": [22.5, 15, 0, 0],
    }
    assert frame[["true_congested", "congested"]].isna().all(axis=None)


def test_the_export_has_the_errors_and_scales_the_means_of_applications(four_rounds, tmp_path):
    write_outputs([four_rounds.write()], tmp_path, export=True)

    def rows(name):
        return list(csv.DictReader((tmp_path / f"tables/{name}.csv").read_text().splitlines()))

    assert [row["Speed, m/s"] for row in rows("accuracy")] == ["1.5", "1.5", ""]
    assert [row["Count, vehicles"] for row in rows("causes")] == ["0", "0.5", "1", "0.5", "0", "2"]
    assert (rows("queues")[0]["Mean stopped"], rows("queues")[0]["Mean, m"]) == ("6", "22.5")
    (row,) = (r for r in rows("summary") if r["Figure"] == "accuracy.causes.radio.queue_mae_m")
    assert (row["Value"], row["Unit"]) == ("0.9375", "m")
    assert "Where nothing was published" in row["notes"]
    assert {"causes_queue.pdf", "worst_speed.pdf"} < {f.name for f in tmp_path.glob("figures/*")}


@pytest.mark.parametrize(
    ("hold_s", "expected"),
    [
        (0, {"time_to_detect_s": 0.1, "precision": 2 / 4, "recall": 2 / 6, "episodes": 3}),
        # The truth is then 011111111.
        (0.1, {"time_to_detect_s": 0.2, "precision": 3 / 4, "recall": 3 / 8, "episodes": 1}),
    ],
)
def test_warnings_are_judged_by_the_same_rule_on_all(recording, play, summary_of, hold_s, expected):
    keys = {"min_vehicles": 5, "below_mps": 14, "hold_s": hold_s}
    recording.scenario["applications"] = {"congestion": keys}
    for number, (true, warned) in enumerate(zip("011101101", "100110001", strict=True)):
        play(number, others=OTHERS if true == "1" else {})
        recording.add("Congestion", 0, round=number, **ZONES, congested=[int(warned), 0])
    summary = summary_of(recording.write())
    whole, east = (zone["congestion"] for zone in summary["rsus"][0]["zones"])
    detected = {"episodes_detected": 1 if hold_s else 2}
    assert summary["congestion"] == whole == pytest.approx(expected | detected)
    assert list(east.values()) == [None, None, None, 0, 0]
    assert summary["accuracy"]["wrong_warning_share"] == pytest.approx(6 / 18)
    assert f"Precision {expected['precision']:.0%}, recall 3" in headline(summary)


def test_the_first_join_is_left_out_but_not_the_time_before_it(recording, play, summary_of):
    recording.add("TrafficFrame", 0, round=0, ids=["u"], x=[-30], y=[0], speed=[4])
    recording.add("EquippedFrame", 0, round=0)
    play(1, sent="a")
    play(2)
    accuracy = summary_of(recording.write())["rsus"][0]["zones"][0]["accuracy"]
    assert (accuracy["availability"], errors(accuracy)) == (0.5, [1, (4 + 2) / 2, None])


@pytest.mark.parametrize(("outcome", "availability"), [(1, 0.5), (2, 1)])
def test_only_a_finished_run_played_its_last_frames(recording, summary_of, outcome, availability):
    recording.outcome = outcome
    recording.round(0)
    recording.add("TrafficFrame", 0, round=1)
    assert summary_of(recording.write())["accuracy"]["availability"] == availability


def test_sources_that_differ_are_scaled_by_the_measured_share(recording, play, summary_of):
    recording.scenario["traffic"] = [{"source": "synthetic", "equipped": e} for e in (0.5, 1)]
    play(0)
    summary = summary_of(recording.write())
    assert summary["equipped"] == {"share": None, "measured_share": 4 / 7, "assumed_share": 4 / 7}
    assert summary["accuracy"]["count_mae"] == 0.25  # 5.25 for 5, and 1.75 for 2


def test_a_guest_is_among_all_vehicles(recording, summary_of):
    recording.round(0, guest=True)
    summary = summary_of(recording.write())
    assert errors(summary["rsus"][0]["zones"][0]["accuracy"]) == [0, 0, None]
    assert "Equipped" not in headline(summary)


@pytest.mark.parametrize("lack", ["truth", "traffic"])
def test_without_all_vehicles_only_availability_is_known(recording, summary_of, lack):
    recording.round(0)
    recording.round(1, counted="a")
    if lack == "truth":
        recording.remove("TrafficFrame", "ReportsTruth", "SumTruth")
    else:
        recording.scenario["traffic"] = {"source": "topics", "stack": "autoware"}
    summary = summary_of(recording.write())
    assert (errors(summary["accuracy"]), summary["accuracy"]["availability"]) == ([None] * 3, 0.5)
    assert set(summary["congestion"].values()) == {None}
    assert "Accuracy" not in headline(summary)


def test_without_the_plaintexts_an_error_has_no_causes(four_rounds, summary_of):
    four_rounds.remove("ReportsTruth")
    accuracy = summary_of(four_rounds.write())["accuracy"]
    assert (errors(accuracy), causes(accuracy)["radio"]) == ([2, 10.625, 8.4375], [None] * 3)


@pytest.mark.parametrize(("count", "wrong"), [(8, 0), (9, 1), (4, 1)])
def test_a_regions_count_is_checked_as_scaled(recording, play, summary_of, count, wrong):
    play(0)
    region = {"region": "r", "rsus": ["main"], "reporters": 3, "mean_speed_mps": math.nan}
    recording.add("RegionResult", 11, **region, count=count)
    assert summary_of(recording.write())["regions"]["wrong"] == wrong


def test_a_stored_summary_without_these_figures_has_a_headline(four_rounds, summary_of):
    stored = json.loads(json.dumps(summary_of(four_rounds.write())))
    for key in ("equipped", "accuracy", "congestion", "trips"):
        del stored[key]
    summary = upgrade_summary(stored)
    assert (errors(summary["accuracy"]), summary["trips"]) == ([None] * 3, None)
    assert "Accuracy" not in headline(summary)
