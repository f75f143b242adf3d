# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Trips, and the advice that was given and received."""

import math

import pytest

from cipherlane_tools.analysis import headline, load, write_outputs

KEYS = ("count", "travel_time_s", "time_loss_s", "stops", "fuel_g")
TRIPS = {
    "ids": ["=a", "b", "c"],
    "equipped": [1, 1, 0],
    "follows_advice": [1, 0, 0],
    "depart_s": [0, 1, 2],
    "travel_time_s": [60, 80, 100],
    "time_loss_s": [3, 12, 30],
    "stops": [0, 1, 2],
    "fuel_g": [40, math.nan, 60],
}


def figures(trips):
    return [trips[key] for key in KEYS]


def test_trips_are_averaged_over_all_the_followers_and_the_others(recording, tmp_path):
    recording.round(0)
    recording.add("Trips", 100, **TRIPS)
    summary = write_outputs([bag := recording.write()], tmp_path, export=True)
    assert figures(summary["trips"]) == [3, 80, 15, 1, 50]
    assert figures(summary["trips"]["followers"]) == [1, 60, 3, 0, 40]
    assert figures(summary["trips"]["others"]) == [2, 90, 21, 1.5, 60]
    assert "3 ended. The mean took 80 s with 15 s lost; stops 1, fuel 50 g." in headline(summary)
    assert "\nOthers,2,90,21,1.5,60," in (tmp_path / "tables/trips.csv").read_text()
    assert "\n'=a,True,True,0,60,3,0,40," in (tmp_path / "tables/each_trip.csv").read_text()

    run = load(bag)
    assert run.trips.query("equipped and not follows_advice")["vehicle"].tolist() == ["b"]
    assert run.applications == {}


@pytest.mark.parametrize(
    ("topics", "outcome", "expected"),
    [
        (["/cipherlane/trips"], 1, [0, None, None, None, None]),
        (["/cipherlane/trips"], 3, None),  # A fault may have cost the record.
        ([], 1, None),
    ],
)
def test_no_trips_are_told_from_unknown_ones(recording, summary_of, topics, outcome, expected):
    recording.topics, recording.outcome = topics, outcome
    recording.round(0)
    trips = summary_of(recording.write())["trips"]
    assert (trips and figures(trips)) == expected


def test_trips_whose_arrays_differ_are_left_out(recording, summary_of):
    recording.round(0)
    recording.add("Trips", 100, **TRIPS | {"stops": [1]})
    summary = summary_of(recording.write())
    assert summary["trips"] is None
    assert "1 left out on /cipherlane/trips" in summary["missing"][0]


def test_advice_has_the_time_at_which_it_was_given_and_received(recording, tmp_path):
    for number, speed_mps in enumerate((8, 6, math.nan)):
        recording.round(number)
        advice = {"rsu": "main", "zone": "east", "speed_mps": speed_mps}
        recording.add("SpeedAdvice", number * 100 + 10, **advice)
    recording.add("AdvisedSpeeds", 100, rsu="main", round=1, vehicle=["a"], speed_mps=[8])
    frames = load(bag := recording.write()).applications
    assert frames["speed_advice"]["time_s"].tolist() == [50, 50.1, 50.2]
    assert frames["advised_speeds"].to_dict("records") == [
        {"time_s": 50.1, "round": 1, "rsu": "main", "vehicle": "a", "speed_mps": 8}
    ]
    write_outputs([bag], tmp_path, export=True)
    assert "\nmain / east,2,1,6,7," in (tmp_path / "tables/speed_advice.csv").read_text()
