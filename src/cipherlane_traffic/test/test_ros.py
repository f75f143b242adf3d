# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import os
import signal
import time
from contextlib import closing

import pytest

rclpy = pytest.importorskip("rclpy", reason="ROS 2 Humble is not sourced")
msg = pytest.importorskip("cipherlane_msgs.msg", reason="cipherlane_msgs is not built for ROS")


@pytest.fixture
def roles(monkeypatch):
    """One node that stands for every role. Spins until a condition holds on what it received."""
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")
    monkeypatch.setenv("ROS_DOMAIN_ID", str(1 + os.getpid() % 100))
    rclpy.init(args=[])
    node = rclpy.create_node("roles")
    frames, recorded, clocks = [], [], []
    node.create_subscription(msg.TrafficFrame, "/cipherlane/truth/traffic", frames.append, 100)
    node.create_subscription(msg.TrafficFrame, "/cipherlane/truth/traffic", recorded.append, 100)
    node.create_subscription(msg.TrafficClock, "/cipherlane/traffic_clock", clocks.append, 100)
    node.create_subscription(msg.TrafficClock, "/cipherlane/traffic_clock", recorded.append, 100)
    statuses = node.create_publisher(msg.RoleStatus, "/cipherlane/status", 100)

    def report_ready():
        for role, name in [("fleet", "fleet"), ("tmc", "tmc"), ("rsu", "main")]:
            statuses.publish(msg.RoleStatus(role=role, name=name, ready=True))

    node.create_timer(0.1, report_ready)

    def spin_until(condition):
        give_up = time.monotonic() + 60
        while not condition(frames, clocks):
            assert time.monotonic() < give_up
            rclpy.spin_once(node, timeout_sec=0.1)
        return frames, clocks

    yield spin_until
    node.destroy_node()
    rclpy.shutdown()


def test_ros_subscribers_get_every_frame(roles, make_scenario, start_conductor, tmp_path):
    rows = "time,id,x,y,speed\n0,äb,646855.96,2,3\n0.1,äb,646856.26,2,3\n0.3,c,4,5,6\n"
    (tmp_path / "a.csv").write_text(rows, encoding="utf-8")
    scenario = make_scenario({"source": "file", "path": "a.csv"})
    process = start_conductor(scenario, "--ros", "--ros-args", "--log-level", "error")
    frames, clocks = roles(lambda frames, clocks: len(frames) == len(clocks) == 4)
    assert [(f.time_s, f.ids, [*f.x, *f.y, *f.speed]) for f in frames] == [
        (0.0, ["äb"], [646855.96, 2, 3]),
        (0.1, ["äb"], [646856.26, 2, 3]),
        (0.2, [], []),
        (0.3, ["c"], [4, 5, 6]),
    ]
    assert [clock.round for clock in clocks] == [frame.round for frame in frames]
    assert process.wait(60) == 0


def test_signal_phases_reach_a_ros_subscriber(roles, make_scenario, start_conductor):
    phases = []
    node = rclpy.create_node("tmc")
    node.create_subscription(msg.SignalPhases, "/cipherlane/signals", phases.append, 100)
    zone = {"name": "all", "signal": {"cycle_s": 60, "green_from_s": 5, "green_s": 20}}
    scenario = make_scenario({"source": "synthetic"}, duration_s=3600, zones=[zone])
    start_conductor(scenario, "--ros")
    roles(lambda *_: rclpy.spin_once(node, timeout_sec=0) or phases)
    assert (phases[0].zones, list(phases[0].cycle_s)) == (["all"], [60])


def test_a_watcher_is_not_taken_for_the_recorder(monkeypatch, make_scenario):
    from cipherlane_traffic.ros import RosOutlet

    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")
    monkeypatch.setenv("ROS_DOMAIN_ID", str(1 + os.getpid() % 100))
    scenario = make_scenario({"source": "synthetic"}, record={"truth": False})
    with closing(RosOutlet(scenario, [])) as outlet:
        node = rclpy.create_node("roles")
        watching = rclpy.qos.qos_profile_sensor_data
        node.create_subscription(msg.TrafficClock, "/cipherlane/traffic_clock", print, watching)
        node.create_subscription(msg.TrafficClock, "/cipherlane/traffic_clock", print, 1)
        node.create_subscription(msg.TrafficFrame, "/cipherlane/truth/traffic", print, 1)
        give_up = time.monotonic() + 60
        while outlet.unmatched() != ["the fleet or the recorder on /cipherlane/traffic_clock"]:
            assert time.monotonic() < give_up
            outlet.receive_statuses(10_000_000)
        node.destroy_node()


def test_the_node_ends_quietly_on_ctrl_c(roles, make_scenario, start_conductor):
    process = start_conductor(make_scenario({"source": "synthetic"}, duration_s=3600), "--ros")
    roles(lambda frames, _: frames)
    process.send_signal(signal.SIGINT)
    assert b"Traceback" not in process.communicate(timeout=30)[1]
    assert process.returncode == 0
