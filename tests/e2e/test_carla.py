# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The whole pipeline on CARLA's real client and the loopback server.

No scenario here has `vehicles`, which would start Traffic Manager.
"""

from collections import defaultdict
from contextlib import closing

import pytest
import yaml
from carla_server import GREEN, SCENARIO, CarlaServer, Light

FILLED = {"north": (60, 10.0), "south": (40, 5.0)}


@pytest.fixture
def server():
    with closing(CarlaServer()) as started:
        started.fill()
        yield started


def results(run):
    """Of each round, the count and mean speed of every zone."""
    rounds = defaultdict(dict)
    for result in run.messages["/cipherlane/results"]:
        for zone in result.zones:
            rounds[result.round][zone.name] = zone.count, round(zone.mean_speed_mps, 6)
    return rounds


def wait_for_label(run, server, *texts):
    """Results come back to the world only after the TMC has decrypted them."""
    server.shapes.clear()
    run.wait_until(lambda: set(texts) <= server.labels())


def test_in_lockstep_every_round_has_the_right_vehicles_and_lights(cli, server):
    server.add(20, 2, type_id="traffic.traffic_light", light=Light("a", GREEN, 4.0))
    trace = cli.folder / "one_more.csv"
    trace.write_text("time,id,x,y,speed\n0,a,50,-20,9.1\n0.5,a,50,-20,9.1\n")
    scenario = {
        **SCENARIO,
        "duration_s": 3,
        "traffic": [server.entry(tick=True), {"source": "file", "path": str(trace)}],
    }
    light = {"rsus.0.zones.1.stop_line": [20, -2], "rsus.0.zones.1.signal": "traffic"}
    run = cli.run(cli.write(scenario), light)
    assert list(results(run).values()) == [FILLED | {"south": (41, 5.1)}] * 2 + [FILLED] * 4
    times = [clock.time_s for clock in run.messages["/cipherlane/traffic_clock"]]
    assert times == pytest.approx([times[0] + step / 2 for step in range(6)])
    phases = run.messages["/cipherlane/signals"]
    assert [(*one.green_from_s, *one.green_until_s) for one in phases] == [(0, 6)] * 6
    assert (run.summary["rounds"]["wrong"], run.summary["coverage"]) == (0, 1)
    assert not server.synchronous


@pytest.mark.parametrize("tick", [False, True], ids=["passive", "ticking"])
def test_a_slow_world_is_followed_through_a_pause_and_a_reload_to_its_end(cli, server, tick):
    """One run ends by Ctrl-C, and the other by the server's death. Both leave a whole bag."""
    server.pace = 0.3
    entry = server.entry(tick=tick, draw=True, timeout_s=10 if tick else 3)
    scenario = cli.write({**SCENARIO, "traffic": entry})
    run = cli.start_run(scenario, runtime="udp")
    wait_for_label(run, server, "north: 60 at 10.0 m/s", "south: 40 at 5.0 m/s")

    server.running.clear()
    run.wait_until(lambda: "CARLA has sent no frame for 2 s" in run.stderr)
    server.running.set()
    wait_for_label(run, server, "north: 60 at 10.0 m/s")

    with server.lock:
        server.reload()
        for x in range(7):
            server.add(x, 20, (12.3, 0, 0))
    wait_for_label(run, server, "north: 0", "south: 7 at 12.3 m/s")
    if tick:
        run.press_ctrl_c().wait(status=130)
    else:
        server.close()
        assert run.refusal() == (
            f"error: traffic: CARLA at 127.0.0.1:{server.port} has gone: "
            "it has not answered for 3 s"
        )

    frames = run.messages["/cipherlane/truth/traffic"]
    assert {len(frame.ids) for frame in frames} == {100, 0, 7}
    assert [frame.time_s for frame in frames] == sorted(frame.time_s for frame in frames)
    assert FILLED in results(run).values()
    assert not any(frame.round in results(run) for frame in frames if not frame.ids)
    assert run.summary["rounds"]["wrong"] == 0
    assert "world was reloaded" in run.stderr
    assert ("tick_cue" in server.calls, server.synchronous) == (tick, False)


def test_the_ready_scenario_serves_carla_and_sumo_with_the_same_rsus(cli, server, checkout):
    town = checkout / "config/towns/crossroads/crossroads.xodr"
    server.opendrive = town.read_text()
    server.actors.clear()
    for x in (170, 180, 190):  # on their way to the junction at (200, 200)
        server.add(x, -198.4, (8, 0, 0))
    scenario = checkout / "config/scenarios/carla.yaml"
    short = {"duration_s": 0.3, "keys.pseudonyms": 4}
    sumo = {"traffic.source": "sumo", "traffic.path": str(town), "traffic.vehicles": 4}
    runs = [
        cli.start_run(scenario, {**short, "traffic.port": server.port, "traffic.tick": True}),
        cli.start_run(scenario, {**short, **sumo}),
    ]
    on_carla, on_sumo = (
        yaml.safe_load((run.wait().folder / "scenario.yaml").read_text())["rsus"] for run in runs
    )
    assert on_carla == on_sumo
    occupied = {(row["count"], row["mean_speed_mps"]) for row in runs[0].zones if int(row["count"])}
    assert [(int(count), float(speed)) for count, speed in occupied] == [(3, 8)]


def test_what_cannot_work_is_refused_before_carla_is_touched(cli, server):
    passive = cli.write({**SCENARIO, "traffic": server.entry()}, "passive.yaml")
    guest = cli.write({**SCENARIO, "traffic": [server.entry(), {"source": "topics"}]}, "guest.yaml")
    runs = cli.start_run(passive), cli.start_run(guest, runtime="udp")
    assert "traffic.tick: the runtime sim has its own time" in runs[0].refusal()
    assert "traffic.1.source: topics is a ROS 2 node" in runs[1].refusal()
    assert server.calls == []
