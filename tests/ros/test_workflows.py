# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""`workflow: round_trip` and `encryption.key_holder: rsu` under ros2 launch."""

import signal

import pytest


@pytest.mark.parametrize("transport", ["dds", "udp"])
def test_round_trips_give_right_results(ros, transport):
    launch = ros.launch(
        scenario="round_trip",
        transport=transport,
        set="duration_s=600 traffic.vehicles=5 reporting.deadline_ms=20000",
    )
    launch.wait_until(lambda: launch.output.count(" of 5 present") >= 2)
    launch.signal_group(signal.SIGINT)
    launch.succeed()
    trips = ros.summary()["round_trips"]
    assert trips["checked"] >= 2
    assert trips["wrong"] == 0
    assert trips["request"]["packets"] == trips["reply"]["packets"] == 96


def test_an_rsu_that_holds_the_key_publishes_results_and_advises_its_vehicles(ros):
    launch = ros.launch(set="encryption.key_holder=rsu keys.guests=[ego] applications.queues=true")
    odometry = ["/ego/odometry", "nav_msgs/msg/Odometry", "{}"]
    ros.start("ros2", "topic", "pub", "--rate", 10, "--print", 1000, *odometry)
    ros.wait_for_message("/cipherlane/advisories", "Advisory", "m.speed_mps[0] > 0")
    launch.signal_group(signal.SIGINT)
    launch.succeed()
    assert "hides no vehicle's zone or speed" in launch.output
    rounds, counts = ros.summary()["rounds"], ros.recorded()
    assert 0 < rounds["checked"] <= counts["/cipherlane/results"] == counts["/cipherlane/queues"]
    assert rounds["wrong"] == 0
