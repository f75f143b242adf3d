# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import math
import random
import shutil
from dataclasses import replace
from statistics import fmean

import pytest

from cipherlane_bench import curves, road_traffic, timeline
from cipherlane_bench.figures import Cell
from cipherlane_bench.road import RoadLoad
from cipherlane_bench.timeline import Second
from cipherlane_tools.scenarios import load_scenario
from cipherlane_traffic.survey import survey


def motorway(seed):
    vehicles = road_traffic.motorway(200, 30, random.Random(seed))
    return list(road_traffic.samples(vehicles, 30))


def second(counted, due=100):
    return Second(10, counted, due, [counted], [due])


def test_the_motorway_is_full_from_the_start_and_ten_arrive_a_second():
    roads = [motorway(seed) for seed in range(20)]
    for time in (0, 30):
        in_range = [sum(p.time == time and abs(p.x) <= 300 for p in road) for road in roads]
        assert fmean(in_range) == pytest.approx(200, rel=0.05)
    new = [len({p.id for p in road} - {p.id for p in road if p.time == 0}) for road in roads]
    assert fmean(new) / 30 == pytest.approx(10, rel=0.05)
    assert all(25.5 <= p.speed <= 34.5 and abs(p.x) <= 400 for p in roads[0])
    assert {p.y > 0 for p in roads[0]} == {True, False}


def test_the_seed_decides_the_traffic_and_the_radio_and_the_profile_does_not(tmp_path):
    def written(name, **changes):
        replace(RoadLoad("sidelink", 20, 5), **changes).write(file := tmp_path / f"{name}.yaml")
        return load_scenario(str(file)).seed, file.with_suffix(".csv").read_text()

    first, plain, other = written("a"), written("b", profile="none"), written("c", seed=2)
    assert first == plain
    assert (other[0], other[1] != first[1]) == (2, True)


def test_an_overload_has_ids_in_the_order_of_unequal_zones_and_each_zone_loses_half():
    vehicles = road_traffic.standing(100, (4, 3, 2, 1), random.Random(1))
    points = list(road_traffic.samples(road_traffic.thinned(vehicles, 0.5, 3), 4))

    def zones(time):
        by_id = sorted((p for p in points if p.time == time), key=lambda p: str(p.id))
        return [sum(p.x > edge for edge in road_traffic.ZONE_EDGES_M[1:]) for p in by_id]

    assert zones(3) == [0] * 40 + [1] * 30 + [2] * 20 + [3] * 10
    assert zones(4) == zones(3)[::2]


@pytest.mark.parametrize(
    "load",
    [
        RoadLoad("80211p", cams=True),
        RoadLoad("lte"),
        RoadLoad("sidelink", resources="assigned"),
        RoadLoad("queue", loss=0.1, burst_length=4),
    ],
)
def test_every_radio_gives_a_scenario_with_all_standing_vehicles_in_range(tmp_path, load):
    replace(load, traffic="standing", duration_s=2).write(tmp_path / "load.yaml")
    scenario = load_scenario(str(tmp_path / "load.yaml"))
    assert (scenario.link.radio, scenario.link.background is not None) == (load.radio, load.cams)
    assert survey(scenario, 60).peak == [200]


def test_a_cell_is_the_worst_seed_and_a_failed_one_is_worse_than_any():
    assert Cell.of_seeds({4: 3, 5: 1, 6: 8}, min) == Cell(1, 5, 4)
    assert Cell.of_seeds({4: 3, 5: 1, 6: 8}, max) == Cell(8, 6, 4)
    failed = Cell.of_seeds({4: 3, 5: math.nan}, min)
    assert (math.isnan(failed.value), failed.run) == (True, 5)


@pytest.mark.parametrize(
    ("counted", "seconds"),
    [([100, 100], 0), ([50, 98, 100], 2), ([100, 50, 100], 2), ([100, 100, 50], math.inf)],
)
def test_coverage_is_full_again_only_if_it_lasts(counted, seconds):
    assert timeline.seconds_until_full([second(each) for each in counted]) == seconds


def test_zones_are_compared_by_their_shares_and_an_empty_one_is_left_out():
    seconds = [Second(10, 59, 110, [50, 9, 0], [100, 10, 0])] * 2
    assert timeline.zone_gap(seconds) == pytest.approx(0.4)
    assert math.isnan(timeline.zone_gap([]))


def test_a_row_has_every_seed_and_none_and_kept_runs_are_not_made_again(bench, tmp_path):
    options = ["--quick", "--only", "motorway-queue", "--keep", tmp_path / "kept"]
    status, results, markdown = bench(*options)
    runs = results["runs"]
    assert (status, [(run["load"]["profile"], run["load"]["seed"]) for run in runs]) == (
        0,
        [("stream", 1), ("stream", 2), ("none", 1), ("none", 2)],
    )
    coverages = [run["coverage"] for run in runs[:2]]
    ours = results["figures"][0]["ours"]
    assert (ours["value"], ours["mean"]) == pytest.approx((min(coverages), fmean(coverages)))
    assert "queue cv2x" in markdown

    shutil.rmtree(tmp_path / "out")
    min((tmp_path / "kept").iterdir()).unlink()
    status, again, markdown = bench(*options)
    assert (status, len(list(tmp_path.glob("out/runs/*.log")))) == (0, 1)
    assert sum(run in runs for run in again["runs"]) >= 3
    assert "Kept from earlier: 3 " in markdown

    shutil.rmtree(tmp_path / "out")
    min((tmp_path / "kept").iterdir()).write_text("{")
    assert bench(*options)[0] == 2


def test_the_timeline_of_an_overload_shows_the_fall(session):
    load = RoadLoad("queue", 8, 4, "standing", profile="none", falls_at_s=2, falls_to=4)
    ((run,),) = session.measure_seeds([load], seeds=[1])
    seconds = run.measured.timeline
    assert [timeline.due_a_round(seconds[at : at + 1]) for at in (0, 1, 3)] == [8, 8, 4]
    assert (seconds[1].zones_counted, run.measured.wrong_rounds) == ([20] * 4, 0)
    assert 0 < run.measured.join_s < 2
    assert session.capacity(replace(load, preset="dsrc")) > 100


def test_a_seed_that_fails_says_why_and_is_not_kept(session, tmp_path):
    ((run,),) = session.measure_seeds([RoadLoad("queue", 5, 2, preset="absent")], seeds=[1])
    assert math.isnan(run.measured.coverage)
    assert ["link.preset" in fault for fault in session.faults] == [True]
    assert not list((tmp_path / "kept").iterdir())


def test_rows_on_ns3_are_left_out_where_it_cannot_be_built(bench, monkeypatch):
    monkeypatch.setattr("cipherlane_tools.ns3.PROGRAM", "cipherlane_absent")
    monkeypatch.setattr("platform.machine", lambda: "aarch64")
    status, results, _ = bench("--only", "motorway-lte", "curves-80211p", "realtime-80211p")
    assert (status, results["figures"]) == (0, [])
    assert ["not for aarch64" in text for text in results["omitted"]] == [True] * 3


@pytest.mark.parametrize(
    ("script", "worst", "faults"),
    [
        ('echo "The largest difference is 0.0$2, and the tolerance is 0.08."; exit 1', 0.05, 0),
        ("echo error: cipherlane_ns3 ended early >&2; exit 1", math.nan, 5),
    ],
)
def test_the_curves_row_tells_a_difference_from_a_failure(
    session, tmp_path, monkeypatch, script, worst, faults
):
    (program := tmp_path / "curves").write_text(f"#!/bin/sh\n{script}\n")
    program.chmod(0o755)
    monkeypatch.setattr(curves, "PROGRAM", str(program))
    (figure,) = curves.row(session)
    assert (figure.ours.value, len(session.faults)) == pytest.approx((worst, faults), nan_ok=True)
