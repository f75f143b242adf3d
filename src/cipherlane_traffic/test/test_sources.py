# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import math

import pytest

from cipherlane_traffic import TrafficError, sources
from cipherlane_traffic.survey import Survey, survey


def test_resolving_fills_in_defaults_and_can_be_repeated(tmp_path):
    (tmp_path / "a.csv").touch()
    resolved = sources.resolve({"source": "file", "path": "a.csv"}, tmp_path)
    path = str(tmp_path / "a.csv")
    assert resolved.items() >= {"path": path, "start_s": None, "max_gap_s": 5.0}.items()
    assert sources.resolve(resolved, tmp_path / "elsewhere") == resolved


@pytest.mark.parametrize(
    ("traffic", "key", "message"),
    [
        ("a.csv", "traffic", "not a mapping"),
        ({}, "traffic.source", "missing"),
        ({"source": "vissim"}, "traffic.source", "not supported.*file, .*synthetic"),
        ([], "traffic", "has 0 entries; give 1 to 16"),
        ([{"source": "synthetic"}] * 17, "traffic", "has 17 entries"),
        ([{"source": "synthetic"}, "a.csv"], "traffic.1", "not a mapping"),
        ([{"source": "synthetic"}, {"source": "file"}], "traffic.1.path", "needs this key"),
        ({"source": "SUMO"}, "traffic.source", "did you mean 'sumo'"),
        ({"source": ["file"]}, "traffic.source", "not supported"),
        ({"source": "synthetic", "vehicle": 5}, "traffic.vehicle", "did you mean 'vehicles'"),
        ({"source": "synthetic", "vehicles": 0}, "traffic.vehicles", "0 is not .* 1 to 100000"),
        ({"source": "synthetic", "vehicles": 2.5}, "traffic.vehicles", "2.5 is not a whole"),
        ({"source": "synthetic", "vehicles": True}, "traffic.vehicles", "True is not"),
        ({"source": "file"}, "traffic.path", "needs this key"),
        ({"source": "file", "path": "b.csv"}, "traffic.path", "b.csv does not exist"),
        ({"source": "file", "path": "/dev/null"}, "traffic.path", "is not a file"),
        ({"source": "file", "path": "a.csv", "start_s": math.nan}, "traffic.start_s", "nan is"),
        ({"source": "file", "path": "a.csv", "max_gap_s": -1}, "traffic.max_gap_s", "0 to 3600"),
        ({"source": "sumo", "path": "."}, "traffic.path", "holds none"),
        ({"source": "sumo", "path": "a.csv"}, "traffic.path", "use source: file"),
        ({"source": "sumo", "path": "a.net.xml", "routes": "a,b"}, "traffic.routes", "comma"),
    ],
)
def test_a_bad_section_is_refused_with_its_key(tmp_path, traffic, key, message):
    for name in ("a.csv", "a.net.xml", "a,b"):
        (tmp_path / name).touch()
    with pytest.raises(TrafficError, match=message) as refusal:
        sources.resolve(traffic, tmp_path)
    assert refusal.value.key == key


def test_synthetic_vehicles_stay_in_range_at_40_to_60_mph_for_30_s(play):
    frames = play({"source": "synthetic", "vehicles": 20})
    assert list(frames) == [tenths / 10 for tenths in range(300)]
    states = [state for frame in frames.values() for state in frame.values()]
    assert len(states) == 6000
    assert all(math.hypot(x, y) <= 100 for x, y, _ in states)
    speeds = [speed for *_, speed in states]
    assert 17.8816 <= min(speeds) < 18 and 26.7 < max(speeds) <= 26.8224


def test_the_seed_decides_synthetic_traffic(play):
    runs = [play({"source": "synthetic"}, duration_s=0.2, seed=seed) for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]


def rsu_with(*polygons):
    zones = [{"name": f"z{i}", "polygon": polygon} for i, polygon in enumerate(polygons)]
    return {"name": "main", "position": [0, 0], "range_m": 100, "zones": zones}


def test_synthetic_vehicles_are_shared_among_the_zones(play):
    rsu = rsu_with([[0, 0], [10, 0], [0, 10]], [[-500, -1], [-90, -1], [-90, 1], [-500, 1]])
    states = play({"source": "synthetic", "vehicles": 21}, duration_s=0.1, rsus=[rsu])[0].values()
    assert sum(x >= 0 and y >= 0 and x + y <= 10 for x, y, _ in states) == 11
    assert sum(-100 <= x <= -90 and abs(y) <= 1 for x, y, _ in states) == 10


def test_a_zone_out_of_range_has_no_room_for_synthetic_vehicles(play):
    with pytest.raises(TrafficError, match="zone 'z0' has no room"):
        play({"source": "synthetic"}, rsus=[rsu_with([[90, 90], [99, 90], [99, 99]])])


@pytest.mark.parametrize(
    ("rate_hz", "duration_s", "times"),
    [
        (10.0, 0.3, [0, 0.1, 0.2]),
        (10.0, 0.01, [0]),
        (3.0, 1.1, [0, 0.333333333, 0.666666667, 1]),
        (0.1, 25, [0, 10, 20]),
    ],
)
def test_frames_cover_the_duration_without_drift(play, rate_hz, duration_s, times):
    assert list(play({"source": "synthetic"}, rate_hz=rate_hz, duration_s=duration_s)) == times


def test_the_survey_counts_peaks_and_entries(make_scenario, tmp_path):
    rows = ["0,a,100,0,1", "1,a,101,0,1", "2,a,99,0,1", "1,b,0,-5,0", "2,b,0,-5,0"]
    (tmp_path / "a.csv").write_text("\n".join(["time,id,x,y,speed", *rows]))
    scenario = make_scenario({"source": "file", "path": "a.csv"}, rate_hz=1.0)
    scenario["rsus"].append({"position": [1000, 0], "range_m": 10})
    assert survey(scenario, math.inf) == Survey(3, True, [2, 0], [3, 0], (0, -5, 101, 0))


def test_a_survey_out_of_budget_still_sees_the_first_frame(make_scenario):
    found = survey(make_scenario({"source": "synthetic", "vehicles": 7}), 0)
    assert (found.rounds, found.complete, found.peak) == (1, False, [7])


def test_a_list_keeps_equal_ids_apart_and_lasts_as_long_as_its_longest_entry(play, tmp_path):
    (tmp_path / "a.csv").write_text("time,id,x,y,speed\n7,a,0,0,1\n8,a,1,0,1\n")
    (tmp_path / "b.csv").write_text("time,id,x,y,speed\n0,a,5,0,2\n2,a,9,0,2\n")
    traffic = [{"source": "file", "path": name} for name in ("a.csv", "b.csv")]
    assert play(traffic, rate_hz=1.0) == {
        7: {"0/a": (0, 0, 1), "1/a": (5, 0, 2)},
        8: {"0/a": (1, 0, 1), "1/a": (7, 0, 2)},
        9: {"1/a": (9, 0, 2)},
    }


def test_a_list_takes_its_time_from_the_first_entry_that_has_its_own(play, tmp_path):
    (tmp_path / "a.csv").write_text("time,id,x,y,speed\n7,a,0,0,1\n8,a,1,0,1\n")
    traffic = [{"source": "synthetic", "vehicles": 1}, {"source": "file", "path": "a.csv"}]
    frames = play(traffic, rate_hz=1.0, duration_s=3)
    assert {time: set(frame) for time, frame in frames.items()} == {
        7: {"0/v0", "1/a"},
        8: {"0/v0", "1/a"},
        9: {"0/v0"},
    }


def test_a_fault_found_while_playing_names_its_entry(play, tmp_path):
    (tmp_path / "a.csv").write_text("time,id,x,y,speed\n0,a,0,0,fast\n")
    with pytest.raises(TrafficError) as refusal:
        play([{"source": "synthetic"}, {"source": "file", "path": "a.csv"}])
    assert refusal.value.key == "traffic.1.path"
