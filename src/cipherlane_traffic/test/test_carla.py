# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""CARLA's real client against the loopback server. Traffic Manager is never started."""

import json
import math
import os
import signal
import socket
import sys
from contextlib import ExitStack, closing
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import Mock, call

import pytest
from carla_server import GREEN, RED, SPAWN_POINTS, YELLOW, CarlaServer, Light, client_version

from cipherlane_scenario import ScenarioError
from cipherlane_scenario.sources import Carla
from cipherlane_traffic import TrafficError, sources
from cipherlane_traffic.carla import process
from cipherlane_traffic.sources.carla import opendrive
from cipherlane_traffic.survey import survey

READS = ("version", "get_", "query_")


@pytest.fixture(autouse=True)
def autopilot_calls(monkeypatch, checkout, tmp_path):
    """Replaces Traffic Manager in every worker, and gives what it has been asked."""
    notes = tmp_path / "autopilot.jsonl"
    notes.touch()
    script = checkout / "tests/support/carla_worker.py"
    monkeypatch.setattr(process, "COMMAND", (sys.executable, script, notes))
    monkeypatch.setattr(process, "_CLEAN_UP_S", 60)
    return lambda: [json.loads(line) for line in notes.read_text().splitlines()]


@pytest.fixture
def server():
    with closing(CarlaServer()) as started:
        yield started


@pytest.fixture
def connect(server, make_scenario):
    """Opens the server as traffic. `close()` ends that."""
    with ExitStack() as stack:

        def open_traffic(lockstep=False, stale_after_s=60, sections=None, **keys):
            reporting = {"stale_after_s": stale_after_s}
            scenario = make_scenario(server.entry(**keys), reporting=reporting, **(sections or {}))
            traffic = stack.enter_context(sources.open_traffic(scenario, lockstep=lockstep))

            def until(condition):
                seen = []
                server.wait_until(lambda: seen.append(traffic.step()) or condition(seen[-1]))
                return seen[-1]

            return SimpleNamespace(
                frames=iter(traffic),
                advise=traffic.advise,
                show=traffic.show,
                until=until,
                close=stack.close,
            )

        yield open_traffic


def states(frame):
    return {int(name): (frame.x[i], frame.y[i], frame.speed[i]) for i, name in enumerate(frame.ids)}


def worker_pid():
    children = Path(f"/proc/self/task/{os.getpid()}/children").read_text().split()
    (pid,) = (pid for pid in children if "carla_worker" in Path(f"/proc/{pid}/cmdline").read_text())
    return int(pid)


def test_by_default_it_only_reads_vehicles_with_y_negated(server, connect):
    car = server.add(10, 20, (3, -4, 0))
    bus = server.add(-5, -7, (0, 0, 0), "vehicle.fuso.x")
    for other in ("walker.pedestrian.0001", "spectator", "sensor.other.gnss"):
        server.add(1, 1, (1, 0, 0), other)
    traffic = connect()
    assert states(next(traffic.frames)) == {car: (10, -20, 5), bus: (-5, 7, 0)}
    traffic.close()
    assert all(name.startswith(READS) for name in server.calls)


def test_a_destroyed_vehicle_vanishes_and_a_new_one_appears(server, connect):
    first = server.add(10, 20, (3, 0, 0))
    traffic = connect()
    server.remove(first)
    second = server.add(30, 0, (7, 0, 0))
    assert states(traffic.until(lambda frame: str(second) in frame.ids)) == {second: (30, 0, 7)}


def test_ignored_roles_are_left_out(server, connect):
    server.add(1, 0, role="hero")
    other = server.add(2, 0)
    assert next(connect(ignore_roles="hero").frames).ids == [str(other)]


def test_it_waits_for_another_client_s_tick_and_says_so(server, connect, monkeypatch):
    server.make_synchronous()
    car = server.add(1, 0)
    said = []
    monkeypatch.setattr(
        "cipherlane_traffic.sources.carla.warn", lambda text: (said.append(text), server.tick())
    )
    assert next(connect(timeout_s=2).frames).ids == [str(car)]
    assert "set traffic.tick to true" in said[0]
    assert "tick_cue" not in server.calls


def test_vehicles_stop_during_a_pause_and_come_back(server, connect, capsys):
    server.add(1, 0)
    traffic = connect(stale_after_s=0.5)
    server.running.clear()
    paused = traffic.until(
        lambda frame: not frame.ids and frame.time_s == round(server.elapsed_s, 6)
    )
    asked = server.calls.count("version")
    traffic.until(lambda _: server.calls.count("version") > asked)
    server.running.set()
    assert traffic.until(lambda frame: frame.ids).time_s > paused.time_s
    assert "CARLA has sent no frame for 0.5 s" in capsys.readouterr().err


def test_after_a_reload_it_reads_the_new_world_and_time_runs_on(server, connect, capsys):
    server.add(1, 0)
    traffic = connect()
    before = next(traffic.frames)
    server.reload("Town10HD_Opt")
    car = server.add(2, 0, (9, 0, 0))
    after = traffic.until(lambda frame: str(car) in frame.ids)
    assert states(after) == {car: (2, 0, 9)}
    assert after.time_s > before.time_s > 50
    next(traffic.frames)
    assert "reloaded, and is now Town10HD_Opt, not Town01" in capsys.readouterr().err


@pytest.mark.parametrize("tick", [False, True])
def test_a_server_that_dies_is_not_taken_for_a_still_world(server, connect, tick):
    traffic = connect(timeout_s=2, tick=tick)
    server.close()
    with pytest.raises(TrafficError, match=rf"127.0.0.1:{server.port} has gone: .* for 2 s"):
        traffic.until(lambda _: False)


def test_an_absent_server_is_named(connect):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        port = unheard.getsockname()[1]
        with pytest.raises(TrafficError, match=f"no CARLA server answers at 127.0.0.1:{port}"):
            connect(port=port, timeout_s=0.2)


def other_release():
    return {"0.9.15": "0.9.16", "0.9.16": "0.9.15"}[client_version()]


def test_another_version_is_refused_before_it_can_abort_the_client(server, connect):
    server.version = other_release()
    with pytest.raises(
        TrafficError, match=f"is version '{server.version}'.*carla=={server.version}"
    ):
        connect()
    assert server.calls == ["version"]


def test_the_override_admits_another_build_of_the_same_release(server, connect):
    server.on_version = lambda: "a1b2c3d-dirty"
    car = server.add(1, 0)
    assert next(connect(allow_version_mismatch=True).frames).ids == [str(car)]


def test_a_client_that_aborts_takes_only_its_own_process_down(server, connect):
    server.version = other_release()
    with pytest.raises(TrafficError, match=r"crashed \(.*server of another release"):
        connect(allow_version_mismatch=True)


def test_a_client_that_hangs_is_ended(connect):
    traffic = connect()
    os.kill(worker_pid(), signal.SIGALRM)
    with pytest.raises(TrafficError, match="hung in a call"):
        traffic.until(lambda _: False)


@pytest.mark.parametrize(
    ("machine", "module", "message"),
    [
        ("x86_64", None, r"is not installed; .* run `.+ -m pip install carla==0.9.16`.*sumo"),
        ("x86_64", "", "is not installed"),  # a folder named carla, such as the server's
        ("x86_64", "raise ImportError('libtiff.so.5')", r"fails \(libtiff.so.5\)"),
        ("aarch64", None, "is not installed; pip has none for aarch64.*sumo"),
    ],
)
def test_without_the_client_it_says_what_to_do(monkeypatch, tmp_path, machine, module, message):
    (tmp_path / "carla").mkdir()
    if module:
        (tmp_path / "carla/__init__.py").write_text(module)
    # With only this folder on the path, the installed client cannot be found.
    script = f"""
import platform, sys
from cipherlane_traffic.carla import worker
platform.machine = lambda: {machine!r}
sys.path[:] = {[] if module is None else [str(tmp_path)]}
worker.main()
"""
    monkeypatch.setattr(process, "COMMAND", (sys.executable, "-c", script))
    with pytest.raises(TrafficError, match=message):
        opendrive(Carla(source="carla"))


def test_lockstep_advances_one_period_a_frame_and_restores_the_settings(server, connect):
    found = list(server.settings)
    traffic = connect(lockstep=True, tick=True, step_s=0.03)
    start_s, start = next(traffic.frames).time_s, server.frame
    assert [next(traffic.frames).time_s - start_s for _ in range(3)] == pytest.approx(
        [0.1, 0.2, 0.3]
    )
    assert (server.synchronous, server.settings[2], server.frame - start) == (
        True,
        [True, 0.025],
        12,
    )
    traffic.close()
    assert server.settings == found


def test_lockstep_needs_leave_to_tick(server, connect):
    with pytest.raises(TrafficError, match="needs a CARLA that it may tick") as refusal:
        connect(lockstep=True)
    assert (refusal.value.key, server.calls) == ("traffic.tick", [])


def test_a_second_client_that_ticks_is_reported(server, connect, capsys):
    traffic = connect(lockstep=True, tick=True)
    next(traffic.frames)
    assert capsys.readouterr().err == ""
    server.tick()
    next(traffic.frames)
    assert "another client also ticks" in capsys.readouterr().err


def test_it_spawns_tagged_cars_by_the_seed_and_removes_only_those(server, connect, autopilot_calls):
    theirs = server.add(*SPAWN_POINTS[0], role="hero")
    layouts = []
    for seed in (7, 7, 8):
        traffic = connect(lockstep=True, tick=True, vehicles=11, sections={"seed": seed})
        ours = server.with_role("cipherlane")
        assert set(states(next(traffic.frames))) == {theirs, *ours}
        layouts.append([(car.type_id, car.x) for car in ours.values()])
        traffic.close()
        assert list(server.actors) == [theirs]
        assert autopilot_calls()[-3:] == [
            ["start", 8000, seed, True],
            ["drive", [*ours]],
            ["close"],
        ]
    assert layouts[0] == layouts[1] != layouts[2]
    assert len(layouts[0]) == 11 and all(model != "vehicle.fuso.x" for model, _ in layouts[0])


def test_spawning_alone_does_not_tick_and_tells_of_a_shortfall(
    server, connect, capsys, autopilot_calls
):
    server.add(*SPAWN_POINTS[0])
    connect(vehicles=12).until(lambda frame: len(frame.ids) == 12)
    driven = [car for name, *cars in autopilot_calls() if name == "drive" for car in cars[0]]
    assert driven == [*server.with_role("cipherlane")]
    assert "spawned only 11 of 12 vehicles: Spawn failed" in capsys.readouterr().err
    assert not {"tick_cue", "set_episode_settings"} & set(server.calls)


def test_more_vehicles_than_spawn_points_are_refused_and_the_world_is_left_running(server, connect):
    with pytest.raises(TrafficError, match="13 is more than the town's 12 spawn points"):
        connect(tick=True, vehicles=13)
    assert not server.synchronous


@pytest.mark.parametrize("death", [signal.SIGABRT, signal.SIGKILL])
def test_what_a_crashed_client_changed_is_undone(server, connect, death):
    theirs = server.add(0, 0)
    traffic = connect(tick=True, vehicles=3)
    os.kill(worker_pid(), death)
    traffic.close()
    server.wait_until(lambda: (list(server.actors), server.synchronous) == ([theirs], False))
    assert not server.with_role("cipherlane")


def test_what_a_killed_run_left_is_removed_by_the_next(server, connect, capsys):
    theirs = server.add(0, 0)
    for x in (10, 20, 30):
        server.add(x, 0, role="cipherlane")
    server.make_synchronous()
    traffic = connect(lockstep=True, tick=True, vehicles=2)
    assert len(next(traffic.frames).ids) == 3
    traffic.close()
    assert (list(server.actors), server.synchronous) == ([theirs], False)
    assert "removing 3 vehicles that an earlier run left" in capsys.readouterr().err


def test_a_killed_conductor_s_worker_still_restores_the_world(
    server, make_scenario, start_conductor
):
    scenario = make_scenario(server.entry(tick=True))
    conductor = start_conductor(scenario, "--stdout")
    assert conductor.stdout.read(1) and server.synchronous
    conductor.kill()
    server.wait_until(lambda: not server.synchronous)


@pytest.mark.parametrize("reset_settings", [True, False])
def test_after_a_reload_it_ticks_and_spawns_again(server, connect, reset_settings):
    traffic = connect(lockstep=True, tick=True, vehicles=3)
    before = next(traffic.frames)
    server.reload(reset_settings=reset_settings)
    after = next(traffic.frames)
    assert len(after.ids) == 3 and not set(after.ids) & set(before.ids)
    assert (after.time_s, server.synchronous) == (pytest.approx(before.time_s + 0.1), True)
    traffic.close()
    assert (server.actors, server.synchronous) == ({}, False)


def test_traffic_manager_is_seeded_and_follows_the_world_s_mode():
    client_version()
    from cipherlane_traffic.carla.autopilot import Autopilot

    stand_in = Mock()
    autopilot = Autopilot(stand_in.client, 8123, 7, synchronous=True)
    autopilot.drive([stand_in.car])
    autopilot.close()
    assert stand_in.mock_calls == [
        call.client.get_trafficmanager(8123),
        call.client.get_trafficmanager().set_synchronous_mode(True),
        call.client.get_trafficmanager().set_random_device_seed(7),
        call.car.set_autopilot(True, 8123),
        call.client.get_trafficmanager().set_synchronous_mode(False),
    ]


def test_traffic_manager_gets_a_speed_in_km_h_and_then_the_speed_limit_again():
    client_version()
    import carla

    from cipherlane_traffic.carla.autopilot import Autopilot

    client, car, manager = Mock(), Mock(), Mock(spec=carla.TrafficManager)
    client.get_trafficmanager.return_value = manager
    autopilot = Autopilot(client, 8123, 7, synchronous=False)
    for speed_mps in (10, 0, None):
        autopilot.advise(car, speed_mps)
    assert manager.mock_calls[1:] == [
        call.set_desired_speed(car, 36),
        call.set_desired_speed(car, 0),
        call.vehicle_percentage_speed_difference(car, 0),
    ]


@pytest.mark.parametrize("lockstep", [True, False])
def test_only_the_cars_that_it_spawned_take_advice(server, connect, autopilot_calls, lockstep):
    theirs = server.add(1, 1)
    traffic = connect(lockstep=lockstep, tick=lockstep, vehicles=1, follow_advice=1)
    traffic.until(lambda frame: len(frame.ids) == 2)
    (ours,) = server.with_role("cipherlane")
    for speed_mps in (8.0, None):
        traffic.advise({str(theirs): speed_mps, "gone": speed_mps, str(ours): speed_mps})
        traffic.until(lambda _, given=speed_mps: ["advise", ours, given] in autopilot_calls())
    assert autopilot_calls()[2:] == [["advise", ours, 8], ["advise", ours, None]]


def test_following_advice_needs_cars_of_its_own():
    with pytest.raises(ScenarioError, match=r"^traffic\.follow_advice: .* set `vehicles` too"):
        Carla.read({"source": "carla", "follow_advice": 0.5}, "traffic")


def test_a_town_is_loaded_once_and_gives_its_map(server, connect):
    entry = Carla.read(server.entry(town="Town10HD_Opt", tick=True))
    assert 'name="Town10HD_Opt"' in opendrive(entry)
    assert not server.synchronous
    car = server.add(1, 0)
    assert next(connect(town="Town10HD_Opt").frames).ids == [str(car)]
    assert server.calls.count("load_new_episode") == 1


def test_an_unknown_town_is_refused_with_those_that_there_are(connect):
    with pytest.raises(TrafficError, match=r"no town 'Town1'; it has Town01, Town10HD_Opt$"):
        connect(town="Town1")


def test_lights_take_turns_by_controller(server, connect):
    lights = [Light("a", GREEN, 4.0), Light("b", GREEN, 4.0), Light("c", times_s=(20.0, 3.0, 1.0))]
    for x, light in zip((20, 60, 100), lights, strict=True):
        server.add(x, 2, type_id="traffic.traffic_light", light=light)
    zone = {"name": "all", "polygon": None, "signal": "traffic", "stop_line": [20, -2]}
    rsu = {"name": "main", "position": [0, 0], "range_m": 100, "zones": [zone]}
    traffic = connect(lockstep=True, tick=True, sections={"rsus": [rsu]})

    def windows(state, elapsed_s, frozen=False):
        for light in lights[:2]:
            light.state, light.elapsed_s, light.frozen = state, elapsed_s, frozen
        return [(s.green_from_s, s.green_until_s, s.cycle_s) for s in next(traffic.frames).signals]

    assert [(round(s.x / 10), s.y) for s in next(traffic.frames).signals] == [
        (2, -2),
        (6, -2),
        (10, -2),
    ]
    assert windows(GREEN, 4) == [(0, 6, 39), (0, 6, 39), (11, 31, 39)]
    assert windows(YELLOW, 1) == [(28, 38, 39), (28, 38, 39), (4, 24, 39)]
    assert windows(RED, 0)[2] == (2, 22, 39)
    assert windows(RED, 1.5)[2] == (0.5, 20.5, 39)
    held_green, _, held_red = windows(GREEN, 4, frozen=True)
    assert held_green[0] == 0 and all(map(math.isnan, [*held_green[1:], *held_red]))


def test_zones_and_results_are_drawn_above_the_road_in_carla_s_frame(server, connect):
    zones = [{"name": "west", "polygon": [[0, 1], [10, 1], [10, 7], [0, 7]]}]
    rsu = {"name": "main", "position": [0, 0], "range_m": 100, "zones": zones}
    traffic = connect(draw=True, sections={"rsus": [rsu]})
    result = SimpleNamespace(name="west", count=4, mean_speed_mps=12.34)
    traffic.show(SimpleNamespace(rsu="main", zones=[result]))

    def shapes(size):
        return [fields for (_, fields), *_ in server.shapes if isinstance(fields[1], size)]

    traffic.until(lambda _: shapes(str))
    assert shapes(str)[0][:2] == [[5, -4, 8], "west: 4 at 12.3 m/s"]
    assert [start[:2] for start, *_ in shapes(list)[:4]] == [[0, -1], [10, -1], [10, -7], [0, -7]]
    assert all(0 < life_s <= 2 for _, _, life_s, _ in server.shapes)


def test_a_survey_reads_only_the_recorded_entries(server, make_scenario):
    traffic = [server.entry(), {"source": "synthetic", "vehicles": 4}]
    assert survey(make_scenario(traffic, duration_s=0.2), math.inf).peak == [4]
    assert server.calls == []


def test_a_car_without_physics_has_the_speed_of_its_moves(server, connect):
    car = server.add(0, 0)
    frames = connect(lockstep=True, tick=True).frames
    speeds = []
    for x in (0, 1, 2, 3, 900, 901, 901, 901, 901):
        server.actors[car].x = x
        speeds.append(round(next(frames).speed[0], 3))
    assert speeds == [0, 10, 10, 10, 10, 10, 10, 0, 0]


@pytest.mark.parametrize(("kinds", "counted"), [(None, 1), (["car", "bicycle"], 2), ("all", 3)])
def test_bicycles_and_walkers_count_only_if_chosen(server, connect, kinds, counted):
    for type_id in ("vehicle.audi.tt", "vehicle.bh.crossbike", "walker.pedestrian.0001"):
        server.add(0, 0, type_id=type_id)
    assert len(next(connect(lockstep=True, tick=True, kinds=kinds).frames).ids) == counted
