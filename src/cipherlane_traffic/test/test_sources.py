# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import math
import subprocess
import sys

import pytest

from cipherlane_scenario.rsus import Rsu
from cipherlane_scenario.sources import SOURCES
from cipherlane_traffic import TrafficError, sources, workers
from cipherlane_traffic.survey import Survey, survey


def test_a_source_is_imported_only_when_it_is_played(make_scenario, tmp_path):
    (tmp_path / "s.yaml").write_text(make_scenario({"source": "synthetic"}, duration_s=0.1).text())
    script = """
import sys
from cipherlane_traffic.cli import main
main(["s.yaml", "--stdout"])
print(*sys.modules, file=sys.stderr)
"""
    command = [sys.executable, "-c", script]
    done = subprocess.run(command, env=workers.environment(), capture_output=True, check=True)
    loaded = done.stderr.decode().split()
    ours = ("sources.", "traces", "sumo", "carla", "bags", "maps")
    found = [name for name in loaded if name.removeprefix("cipherlane_traffic.").startswith(ours)]
    assert found == ["cipherlane_traffic.sources.synthetic"]


@pytest.mark.parametrize("name", SOURCES)
def test_every_source_of_the_model_has_its_module(name):
    module = sources.module_of(SOURCES[name].model_construct(source=name))
    assert callable(module.play)
    assert hasattr(module, "network") == SOURCES[name].HAS_MAP


@pytest.mark.parametrize("path", ["/dev/null", "."])
def test_a_path_that_holds_no_trace_is_refused(play, path):
    with pytest.raises(TrafficError, match=r"is not a file, nor a folder with \.csv") as refusal:
        play({"source": "file", "path": path})
    assert refusal.value.key == "traffic.path"


def test_the_files_of_a_source_are_those_that_it_reads(make_scenario, tmp_path):
    for name in ("a.csv", "README.txt", "a.db3", "a.net.xml", "a.rou.xml"):
        (tmp_path / name).touch()
    sumo = {"source": "sumo", "path": "a.net.xml", "routes": "a.rou.xml"}
    folders = [{"source": name, "path": "."} for name in ("file", "bag")]
    entries = make_scenario([*folders, sumo, {"source": "synthetic"}]).sources.values()
    assert [[file.name for file in sources.files_of(entry)] for entry in entries] == [
        ["a.csv"],
        ["a.db3"],
        ["a.net.xml", "a.rou.xml"],
        [],
    ]


def test_guests_alone_give_empty_frames_that_keep_the_time(play):
    frames = play({"source": "topics"}, rate_hz=4.0, duration_s=0.75)
    assert frames == {0: {}, 0.25: {}, 0.5: {}}


def test_a_recording_ignores_advice(make_scenario, tmp_path):
    (tmp_path / "a.csv").write_text("time,id,x,y,speed\n0,a,0,0,4\n1,a,4,0,4\n")
    with sources.open_traffic(make_scenario({"source": "file", "path": "a.csv"}, 1)) as traffic:
        traffic.step()
        traffic.advise({"a": 0.0})
        assert [(*frame.x, *frame.speed) for frame in traffic] == [(4, 4)]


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


def test_the_survey_tells_how_far_it_has_come(make_scenario, tmp_path):
    (tmp_path / "a.csv").write_text("time,id,x,y,speed\n0,a,0,0,1\n5,a,5,0,1")
    scenario = make_scenario({"source": "file", "path": "a.csv"}, rate_hz=1.0, duration_s=4)
    told = []
    survey(scenario, math.inf, lambda *news: told.append(news))
    assert ("Reading a.csv", 1) in told
    assert told[-3:] == [("Checking the traffic", share) for share in (0.25, 0.5, 0.75)]


def test_the_survey_counts_peaks_and_entries(make_scenario, tmp_path):
    rows = ["0,a,100,0,1", "1,a,101,0,1", "2,a,99,0,1", "1,b,0,-5,0", "2,b,0,-5,0"]
    (tmp_path / "a.csv").write_text("\n".join(["time,id,x,y,speed", *rows]))
    scenario = make_scenario({"source": "file", "path": "a.csv"}, rate_hz=1.0)
    scenario.rsus.append(Rsu(name="far", position=[1000, 0], range_m=10))
    assert survey(scenario, math.inf) == Survey(
        3, True, [2, 0], [3, 0], (0, -5, 101, 0), [1, 0], [1, 0], 1, 0, [[1, 0], [2, 0], [3, 0]]
    )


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
