# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""carla.launch.py on CARLA's real client and the loopback server."""

import csv
import signal
from contextlib import closing

import pytest
import yaml
from carla_server import SCENARIO, CarlaServer

LAUNCH = ("ros2", "launch", "cipherlane_bringup", "carla.launch.py")


@pytest.fixture
def server():
    with closing(CarlaServer()) as started:
        started.fill()
        yield started


def test_100_vehicles_and_an_odometry_vehicle_in_place_of_its_actor_count_101(ros, server):
    server.add(50, 20, (30, 0, 0), role="hero")
    ego = {"source": "topics", "stack": "carla-ros-bridge", "role_name": "hero"}
    traffic = [server.entry(draw=True), {**ego, "use_sim_time": False}]
    (ros.folder / "ego.yaml").write_text(yaml.safe_dump({**SCENARIO, "traffic": traffic}))
    odometry = "{pose: {pose: {position: {x: 50, y: -20}}}, twist: {twist: {linear: {x: 13.2}}}}"
    ros.start("ros2", "topic", "pub", "-r5", "/carla/hero/odometry", "nav_msgs/Odometry", odometry)
    launch = ros.start(*LAUNCH, "scenario:=ego.yaml", f"out:={ros.out}")
    launch.wait_until(lambda: {"north: 60 at 10.0 m/s", "south: 41 at 5.2 m/s"} <= server.labels())
    launch.signal_group(signal.SIGINT)
    launch.succeed()
    with (ros.out / "zones.csv").open(encoding="utf-8-sig") as file:
        counts = [int(row["count"]) for row in csv.DictReader(file)]
    assert max(map(sum, zip(counts[::2], counts[1::2], strict=True))) == 101
    assert ros.summary()["rounds"]["wrong"] == 0


def test_launch_arguments_reach_the_source(ros, server):
    server.version = "0.9.13"
    launch = ros.start(*LAUNCH, f"port:={server.port}", "tick:=true", f"out:={ros.out}")
    assert launch.wait() != 0
    assert f"CARLA at 127.0.0.1:{server.port} is version '0.9.13'" in launch.output
