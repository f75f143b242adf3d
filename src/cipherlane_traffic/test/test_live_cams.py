# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`source: cams`, with real topics."""

import os
import time

import pytest
from v2x_messages import ORIGIN, Sent

from cipherlane_traffic import TrafficError
from cipherlane_traffic.sources import open_traffic

rclpy = pytest.importorskip("rclpy", reason="ROS 2 Humble is not sourced")

TRAFFIC = {"source": "cams", "topic": "heard", "origin": ORIGIN}


@pytest.fixture
def stack(monkeypatch):
    """A node in a process whose namespace is /north, and in which `heard` is /v2x/cam."""
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", "1")
    monkeypatch.setenv("ROS_DOMAIN_ID", str(1 + os.getpid() % 100))
    rclpy.init(args=["--ros-args", "-r", "__ns:=/north", "-r", "/north/heard:=/v2x/cam"])
    node = rclpy.create_node("stack")
    yield node
    node.destroy_node()
    rclpy.shutdown()


def steps(traffic):
    give_up = time.monotonic() + 60
    while time.monotonic() < give_up:
        yield traffic.step()
        time.sleep(0.05)
    pytest.fail("the traffic did not come")


def test_the_vehicles_of_a_remapped_topic_are_in_the_frames(stack, make_scenario):
    msg = pytest.importorskip("etsi_its_cam_msgs.msg", reason="etsi_its_cam_msgs is not sourced")
    publisher = stack.create_publisher(msg.CAM, "/v2x/cam", 10)

    def publish(sent):
        cam = msg.CAM()
        cam.header.station_id.value = sent.station
        basic = cam.cam.cam_parameters.basic_container
        basic.station_type.value = sent.type
        basic.reference_position.latitude.value = sent.place[0]
        basic.reference_position.longitude.value = sent.place[1]
        motion = cam.cam.cam_parameters.high_frequency_container
        motion.basic_vehicle_container_high_frequency.speed.speed_value.value = sent.cm_per_s
        publisher.publish(cam)

    with open_traffic(make_scenario(TRAFFIC)) as traffic:
        for frame in steps(traffic):
            if len(frame.ids) > 1:
                break
            for sent in Sent(0, 1, 0, type=1), Sent(0, 7, 30, 5, 12.5), Sent(0, 8, -20, 0, 3):
                publish(sent)
    assert frame.ids == ["7", "8"]
    assert [*frame.x, *frame.y, *frame.speed] == pytest.approx([30, -20, 5, 0, 12.5, 3], abs=0.02)


def test_a_topic_of_another_type_is_refused(stack, make_scenario):
    from std_msgs.msg import String

    stack.create_publisher(String, "/v2x/cam", 1)
    with (
        pytest.raises(TrafficError, match="/v2x/cam is std_msgs/msg/String, not etsi_its_cam_msgs"),
        open_traffic(make_scenario(TRAFFIC)) as traffic,
    ):
        list(steps(traffic))


def test_a_topic_without_a_publisher_is_named_in_a_warning(stack, make_scenario, capsys):
    with open_traffic(make_scenario(TRAFFIC, duration_s=6)) as traffic:
        assert not any(frame.ids for frame in traffic)
    assert "nobody publishes CAMs on /v2x/cam" in capsys.readouterr().err
