# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Vehicles that topics move: from a real bag, from a stack, and from a node of a user's own."""

import csv
import lzma
import os
import shutil
import signal
from pathlib import Path

import pytest

DATA = Path(os.environ.get("CIPHERLANE_DATA", Path(__file__).parents[3] / "shared/data"))
ALONE = {"rate_hz": 5, "deadline_ms": 1000, "min_cohort": 1}


@pytest.fixture
def turtlebot_bag(tmp_path):
    """It starts at (-2, -0.5), keeps within 3 m of (0, 0), and drives at 0.4 m/s at most."""
    packed = DATA / "bags/humble_sqlite3_odom"
    if not packed.exists():
        pytest.skip(f"{packed} is absent; CIPHERLANE_DATA names the folder of outside data")
    bag = tmp_path / "turtlebot"
    bag.mkdir()
    shutil.copyfile(packed / "metadata.yaml", bag / "metadata.yaml")
    for file in packed.glob("*.xz"):
        (bag / file.stem).write_bytes(lzma.decompress(file.read_bytes()))
    return bag


def test_a_played_bag_drives_a_vehicle_that_joined_a_run_into_the_sum(ros, turtlebot_bag):
    file = ros.write_scenario(
        traffic={"source": "topics", "name": "turtle", "external": True},
        rsus=[{"name": "lab", "position": [1000, 2000], "range_m": 5}],
        reporting=ALONE,
    )
    run = ros.launch(scenario=file)
    run.wait_until(lambda: "process started" in run.output)
    settings = [f"run:={ros.out}", "topic:=/odom", "offset:=[1000, 2000]", "use_sim_time:=true"]
    settings.append("map_frame:=odom")
    vehicle = ros.start("ros2", "launch", "cipherlane_bringup", "vehicle.launch.py", *settings)
    play = ros.start("ros2", "bag", "play", turtlebot_bag, "--loop", "--topics", "/odom", "/clock")
    ros.wait_for_message("/cipherlane/results", "ZoneResults", "m.zones[0].mean_speed_mps > 0.35")
    play.signal_group(signal.SIGINT)
    vehicle.wait_until(lambda: "stale nav_msgs/msg/Odometry on /odom" in vehicle.output)
    for launch in (vehicle, run):
        launch.signal_group(signal.SIGINT)
        launch.succeed()
    with (ros.out / "zones.csv").open() as zones:
        rows = list(csv.DictReader(zones))
    assert {row["count"] for row in rows} == {"1"}
    assert max(float(row["mean_speed_mps"]) for row in rows) == pytest.approx(0.4)
    assert ros.summary()["rounds"]["checked"] > 0
    assert ros.summary()["rounds"]["wrong"] == 0


def test_vehicles_follow_their_stacks_through_pauses_and_lost_fixes(ros):
    autoware = {"stack": "autoware", "use_sim_time": True, "offset": [-81000, -50000]}
    traffic = [
        {"source": "topics", **autoware},
        {"source": "topics", "name": "van", "external": True},
    ]
    zones = [
        {"name": "west", "polygon": [[-50, -50], [50, -50], [50, 50], [-50, 50]]},
        {"name": "east", "polygon": [[250, 200], [350, 200], [350, 9000], [250, 9000]]},
    ]
    rsu = {"name": "a", "position": [0, 0], "range_m": 9000, "zones": zones}
    file = ros.write_scenario(traffic=traffic, rsus=[rsu], reporting=ALONE, transport="udp")
    ros.launch_test("stacks.py", scenario=file)


def test_a_guest_is_hidden_by_noise_unless_the_scenario_says_otherwise(ros):
    file = ros.write_scenario(traffic={"source": "topics"}, privacy=None, ros_topics="network")
    launch = ros.launch(scenario=file)
    ros.start("ros2", "topic", "pub", "-r", "10", "/ego/odometry", "nav_msgs/msg/Odometry")
    ros.wait_for_message(
        "/cipherlane/results", "ZoneResults", "m.zones[0].count_sd > m.reporters == 0"
    )
    launch.signal_group(signal.SIGINT)
    assert "`privacy: exact` switches it off" in launch.succeed()
    assert ros.summary()["privacy"]["epsilon"] == 4
    assert [topic for topic in ros.recorded() if "truth" in topic or "odom" in topic] == []


def test_the_example_nodes_own_field_arrives_as_a_sum(ros):
    ros.require("cipherlane_example")
    patient = "set:=reporting.rate_hz=5 reporting.deadline_ms=1000"
    launch = ros.start(
        "ros2", "launch", "cipherlane_example", "wipers.launch.xml", patient, f"out:={ros.out}"
    )
    ros.start("ros2", "topic", "pub", "-r", "10", "/car/odometry", "nav_msgs/msg/Odometry")
    ros.start("ros2", "topic", "pub", "/car/wipers", "std_msgs/msg/UInt8", "{data: 2}")
    condition = "m.fields == ['wipers'] and list(m.sums) == [2]"
    ros.wait_for_message("/cipherlane/fields", "FieldResults", condition)
    launch.signal_group(signal.SIGINT)
    launch.succeed()
    assert ros.summary()["rounds"]["checked"] > 0
    assert ros.summary()["rounds"]["wrong"] == 0
