# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Advice on its whole way in `sim`, from the TMC to the stand-in for Traffic Manager.

The conductor runs in this process, because only here is Traffic Manager replaced.
"""

import json
import sys
from contextlib import closing

import yaml
from carla_server import CarlaServer
from command_line import CHECKOUT

from cipherlane_records import TOPICS, decode
from cipherlane_tools.experiments.runs import record
from cipherlane_traffic.bags import open_bag
from cipherlane_traffic.carla import process
from cipherlane_traffic.conductor import VirtualTime, conduct


def test_spawned_cars_follow_a_green_light_until_it_ends(needs, tmp_path, monkeypatch):
    needs("cipherlane_host")
    notes, worker = tmp_path / "autopilot.jsonl", CHECKOUT / "tests/support/carla_worker.py"
    monkeypatch.setattr(process, "COMMAND", (sys.executable, worker, notes))
    monkeypatch.setattr(process, "_CLEAN_UP_S", 60)
    light = {"cycle_s": 600, "green_from_s": 72, "green_s": 6}  # the world's time starts at 50 s
    zone = {"name": "west", "stop_line": [230, -2], "signal": light, "lanes": 5}
    with closing(CarlaServer()) as server:
        server.make_synchronous()  # so that its time stands still until the run ticks it
        theirs = server.add(100, 3)
        scenario = {
            "duration_s": 30,
            "traffic": server.entry(tick=True, step_s=0.1, vehicles=4, follow_advice=1, draw=True),
            "rsus": [{"name": "a", "position": [100, 0], "zones": [zone]}],
            "reporting": {"rate_hz": 2},
            "applications": {"green_light": True},
        }
        (file := tmp_path / "town.yaml").write_text(yaml.safe_dump(scenario))

        def traffic(resolved, outlet, _):
            conduct(resolved, outlet, VirtualTime(outlet))

        record(file, [], "sim", tmp_path / "run", traffic=traffic)
        assert "west: 5 at 0.0 m/s" in server.labels()

    with open_bag(tmp_path / "run") as bag:
        messages = bag.messages([TOPICS["AdviceTruth"].name])
        truths = [decode("AdviceTruth", cdr) for _, _, cdr in messages]
    heard = {
        (int(car), mps) for it in truths for car, mps in zip(it.vehicle, it.speed_mps, strict=True)
    }
    calls = [json.loads(line) for line in notes.read_text().splitlines()]
    given = [tuple(call[1:]) for call in calls if call[0] == "advise"]
    speeds = {(car, mps) for car, mps in given if mps is not None}
    assert theirs in dict(heard)
    assert speeds == {(car, mps) for car, mps in heard if car != theirs}
    assert len(dict(speeds)) == 4
    assert set(dict(given).values()) == {None}  # each car's last
