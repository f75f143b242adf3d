# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""`rsus: auto` and the signal keys. Zones are judged with Matplotlib's geometry, not ours."""

import math
import os
import subprocess
import tracemalloc
from contextlib import closing
from itertools import combinations, pairwise, permutations
from pathlib import Path

import numpy as np
import pytest
import yaml
from matplotlib.path import Path as Outline

from cipherlane_scenario import Scenario, checks
from cipherlane_tools.errors import UserError
from cipherlane_tools.scenarios import load_scenario
from cipherlane_traffic import TrafficError, signals, sources
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.maps.density import Density
from cipherlane_traffic.sumo.process import find_sumo

CHECKOUT = Path(__file__).resolve().parents[3]
DATA = Path(os.environ.get("CIPHERLANE_DATA", CHECKOUT.parent / "shared" / "data"))
TOWN = CHECKOUT / "config" / "towns" / "crossroads"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setenv("CIPHERLANE_CACHE", str(tmp_path / "cache"))

    def run(traffic, rsus="auto", **sections):
        if traffic["source"] == "sumo":
            tool("sumo")
        if "path" in traffic and not traffic["path"].exists():
            pytest.skip(f"no outside data in {DATA}; set CIPHERLANE_DATA")
        typed = {key: str(value) if key == "path" else value for key, value in traffic.items()}
        file = tmp_path / "scenario.yaml"
        file.write_text(yaml.safe_dump({"traffic": typed, "rsus": rsus, **sections}))
        scenario = load_scenario(str(file))
        assert not list(checks.warnings(scenario))
        return scenario.document()

    return run


def tool(name):
    try:
        return find_sumo(name)
    except TrafficError as error:
        pytest.skip(str(error))


def sumo(path, **keys):
    return {"source": "sumo", "path": path, **keys}


def generated(folder, options):
    program, environment = tool("netgenerate")
    command = [program, *options.split(), "-o", folder / "a.net.xml"]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return sumo(folder / "a.net.xml")


def frames_of(values):
    return sources.frames(Scenario.read(values))


def zones(values):
    return [(rsu, zone) for rsu in values["rsus"] for zone in rsu["zones"]]


def outline(zone):
    return Outline([*zone["polygon"], zone["polygon"][0]], closed=True)


def assert_disjoint_and_in_range(values):
    for first, second in combinations([outline(zone) for _, zone in zones(values)], 2):
        assert not first.intersects_path(second, filled=True)
    for rsu, zone in zones(values):
        assert max(math.dist(rsu["position"], point) for point in zone["polygon"]) <= rsu["range_m"]


@pytest.mark.parametrize(
    ("path", "rsus", "approaches", "lights"),
    [
        (TOWN, 4, 16, 16),
        (TOWN / "crossroads.xodr", 4, 16, 16),
        (DATA / "carla_towns" / "Town01.xodr", 12, 36, 36),
        (DATA / "carla_towns" / "Town10HD.xodr.xz", 9, 28, 16),
    ],
    ids=["demo", "demo in OpenDRIVE", "Town01", "Town10HD"],
)
def test_every_approach_of_a_town_gets_a_zone(load, path, rsus, approaches, lights):
    values = load(sumo(path), duration_s=90, reporting={"rate_hz": 1})
    assert (len(values["rsus"]), len(zones(values))) == (rsus, approaches)
    assert_disjoint_and_in_range(values)
    for rsu, other in permutations(values["rsus"], 2):
        assert math.dist(rsu["position"], other["position"]) > rsu["range_m"] / 2

    frames = list(frames_of(values))
    places = [dict(zip(each.ids, zip(each.x, each.y, strict=True), strict=True)) for each in frames]
    moves = np.array([(a[car], b[car]) for a, b in pairwise(places) for car in a.keys() & b.keys()])
    visited = 0
    for _, zone in zones(values):
        inside = outline(zone).contains_points(moves[:, 0]) & outline(zone).contains_points(
            moves[:, 1]
        )
        before, after = np.linalg.norm(moves[inside] - zone["stop_line"], axis=2).T
        assert (after < before + 3.6).all()  # a change of lane may lead away from it
        visited += bool((after < before - 5).any())
    assert visited > 0.7 * approaches
    stop_lines = np.array([zone["stop_line"] for _, zone in zones(values)])
    for (_, zone), stop_line in zip(zones(values), stop_lines, strict=True):
        ring = stop_line + 0.5 * np.array([(np.cos(turn), np.sin(turn)) for turn in range(6)])
        assert 0 < outline(zone).contains_points(ring).sum() < 6  # it is on the zone's edge

    phases = signals.Phases(Scenario.read(values))(frames[-1])
    assert phases["cycle_s"].tolist() == [40] * lights


def test_the_demo_town_gets_zones_like_those_of_the_demo(load):
    rsu = load(sumo(TOWN))["rsus"][0]
    assert (rsu["name"], rsu["position"], rsu["range_m"]) == ("junction_A0", [200, 200], 200)
    assert {zone["name"]: zone["stop_line"] for zone in rsu["zones"]} == {
        "north": [198.4, 207.2],
        "east": [207.2, 201.6],
        "south": [201.6, 192.8],
        "west": [192.8, 198.4],
    }


def test_carla_and_sumo_get_the_same_rsus_on_one_map(load, monkeypatch):
    pytest.importorskip("carla")
    import carla_server

    file = TOWN / "crossroads.xodr"
    expected = load(sumo(file), {"count": 3})["rsus"]
    monkeypatch.setattr(carla_server, "OPENDRIVE", file.read_text())
    with closing(carla_server.CarlaServer()) as server:
        assert load(server.entry(), {"count": 3})["rsus"] == expected
        server.opendrive = file.read_text().replace("<road ", '<road rule="LHT" ', 1)
        with pytest.raises(UserError, match=r"rsus: cannot be placed: .* CARLA's map: only some"):
            load(server.entry())


def test_in_town10_a_vehicle_is_in_range_of_few_rsus(load):
    values = load(sumo(DATA / "carla_towns" / "Town10HD.xodr.xz", vehicles=100), duration_s=1)
    *_, frame = frames_of(values)
    heard = sum(
        np.hypot(frame.x - rsu["position"][0], frame.y - rsu["position"][1]) <= rsu["range_m"]
        for rsu in values["rsus"]
    )
    assert 0.7 < heard.mean() < 2


def test_in_a_city_the_rsus_go_where_its_own_traffic_does(load):
    settings = {"count": 4, "range_m": 120}
    values = load(sumo(DATA / "sumo_erlangen"), settings, duration_s=150, reporting={"rate_hz": 1})
    assert len(values["rsus"]) == 4
    assert max(rsu["range_m"] for rsu in values["rsus"]) <= 120
    assert_disjoint_and_in_range(values)
    points = np.concatenate([np.column_stack([each.x, each.y]) for each in frames_of(values)])
    for rsu in values["rsus"]:
        assert any(outline(zone).contains_points(points).any() for zone in rsu["zones"])
    again = load(sumo(DATA / "sumo_erlangen"), settings, duration_s=150, seed=7)
    assert again["rsus"] == values["rsus"]


def test_zones_stay_disjoint_at_every_junction_of_a_city(load):
    values = load(sumo(DATA / "sumo_erlangen" / "erlangen.net.xml"), {"count": 256})
    assert len(values["rsus"]) > 100
    assert_disjoint_and_in_range(values)


@pytest.mark.parametrize(
    "options",
    [
        "--grid --grid.number 4 --grid.length 60 -L 3 --lefthand",
        "--spider --spider.arm-number 11 --spider.circle-number 2 --spider.space-radius 70",
        "--rand --rand.iterations 40 --seed 3 -L 2 --turn-lanes 1 --sidewalks.guess",
    ],
)
def test_odd_networks_get_disjoint_zones(load, tmp_path, options):
    values = load(generated(tmp_path, options), {"count": 30})
    assert len(values["rsus"]) >= 10
    assert_disjoint_and_in_range(values)


def test_a_map_without_junctions_is_placed_by_its_traffic(load, tmp_path):
    street = generated(tmp_path, "--grid --grid.x-number 3 --grid.y-number 1 --grid.length 200")
    assert {rsu["name"][:5] for rsu in load(street)["rsus"]} == {"spot_"}
    with pytest.raises(UserError, match=r"rsus\.at: cannot be junctions: the map has no junction"):
        load(street, {"at": "junctions"})


def test_a_trace_gets_its_first_rsu_where_streams_cross_and_not_where_a_car_parks(load, tmp_path):
    rows = ["time,id,x,y,speed", *(f"{time_s},parked,900,900,0" for time_s in range(300))]
    for car in range(10):
        for step in range(100):
            rows.append(f"{car * 7 + step},east{car},{step * 10},305,10")
            rows.append(f"{car * 7 + step},north{car},705,{step * 10},10")
    (tmp_path / "a.csv").write_text("\n".join(rows))
    rsus = load({"source": "file", "path": tmp_path / "a.csv"}, {"count": 3})["rsus"]
    assert [rsu["name"] for rsu in rsus] == ["spot_1", "spot_2", "spot_3"]
    assert math.dist(rsus[0]["position"], (705, 305)) < 10
    for first, second in combinations(rsus, 2):
        apart_m = math.dist(first["position"], second["position"])
        assert apart_m > first["range_m"] + second["range_m"]


@pytest.mark.parametrize("name", ["erlangen.fcd.xml", "trento.fcd.xml"])
def test_every_rsu_of_a_real_trace_has_traffic(load, name):
    values = load({"source": "file", "path": DATA / "fcd" / name})
    points = np.concatenate([np.column_stack([each.x, each.y]) for each in frames_of(values)])
    for rsu in values["rsus"]:
        assert np.linalg.norm(points - rsu["position"], axis=1).min() < 1


def test_a_longer_look_takes_no_more_memory():
    def peak(seconds):
        frames = (
            Frame(now, [f"car{now // 100}"], np.array([now % 100 * 10.0]), np.zeros(1), np.ones(1))
            for now in range(seconds)
        )
        tracemalloc.start()
        Density(frames)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    # Under 2 bytes a frame. The allocators' own caches take some kilobytes, however long it is.
    assert peak(51_000) - peak(1000) < 100_000


SYNTHETIC = {"source": "synthetic"}
TRACE = {"source": "file", "path": CHECKOUT / "config" / "traces" / "four_cars.csv"}


def with_zone(**keys):
    return [{"name": "main", "position": [0, 0], "zones": [{"name": "all", **keys}]}]


def test_a_plan_needs_no_stop_line_and_starts_green(load):
    (zone,) = load(TRACE, with_zone(signal={"cycle_s": 60, "green_s": 20}))["rsus"][0]["zones"]
    assert zone["signal"] == {"cycle_s": 60, "green_from_s": 0, "green_s": 20}


@pytest.mark.parametrize(
    ("traffic", "rsus", "message"),
    [
        (SYNTHETIC, "auto", "source synthetic has no junctions, and no traffic to read ahead"),
        (TRACE, {"at": "junctions"}, "only carla and sumo have maps"),
        (TRACE, {"count": 257}, "rsus.count: .* 1 to 256, not 257"),
        (TRACE, with_zone(signal="traffic"), "zones.0.stop_line: is required"),
        (TRACE, with_zone(signal="traffic", stop_line=[0, 0]), "source file has no lights"),
        (TRACE, with_zone(signal="green"), "must be traffic, or a mapping"),
        (TRACE, with_zone(signal={"cycle_s": 9, "green_s": 9}), r"green_s: .* \(9\), not 9"),
        (TRACE, with_zone(stop_line=[5000, 0]), "within 1300 m .* not 5000 m"),
    ],
)
def test_what_cannot_be_placed_or_lit_is_refused(load, traffic, rsus, message):
    with pytest.raises(UserError, match=message):
        load(traffic, rsus)


def test_a_bad_trace_is_named_by_its_place_in_the_whole_list(tmp_path):
    (tmp_path / "bad.csv").write_text("time,id,x,y,speed\n0,a,0,0,fast\n")
    file = tmp_path / "scenario.yaml"
    file.write_text("traffic: [{source: synthetic}, {source: file, path: bad.csv}]\nrsus: auto\n")
    with pytest.raises(UserError, match=r"traffic\.1\.path: .*bad.csv, line 2"):
        load_scenario(str(file))
