# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What the ROS recorder adds to a bag, and Humble's own tools on our bags."""

import signal

from command_line import Results

ODOMETRY = "{header: {frame_id: map}, pose: {pose: {position: {x: 7}}}}"


def test_the_bag_describes_and_holds_a_guests_input_and_clock_and_a_copy_keeps_them(ros):
    guest = {"source": "topics", "topic": "/stack/odom", "use_sim_time": True}
    reporting = {"rate_hz": 5, "deadline_ms": 1000, "min_cohort": 1}
    rsus = [{"name": "a", "position": [0, 0]}]
    run = ros.launch(scenario=ros.write_scenario(traffic=guest, reporting=reporting, rsus=rsus))
    publish = ("ros2", "topic", "pub", "-r", "5")
    ros.start(*publish, "/clock", "rosgraph_msgs/msg/Clock", "{clock: {sec: 5}}")
    ros.start(*publish, "/stack/odom", "nav_msgs/msg/Odometry", ODOMETRY)
    run.wait_until(lambda: run.output.count(" m/s") >= 3)
    run.signal_group(signal.SIGINT)
    run.succeed()
    ros.cli("upgrade", ros.out, "--storage", "mcap", "--out", ros.folder / "copy").succeed()
    for bag in (Results(ros.out), Results(ros.folder / "copy")):
        others = {topic for topic in bag.topics if not topic.startswith("/cipherlane/")}
        assert others == {"/clock", "/stack/odom"}
        assert bag.messages["/clock"][0].clock.sec == 5
        assert bag.messages["/stack/odom"][0].pose.pose.position.x == 7
        assert bag.messages["/cipherlane/results"][-1].zones[0].count == 1

    counts = ros.recorded()
    (ros.out / "bag/metadata.yaml").unlink()
    ros.start("ros2", "bag", "reindex", ros.out / "bag").succeed()
    assert ros.recorded() == counts
    assert "/stack/odom" in ros.start("ros2", "bag", "info", ros.out / "bag").succeed()


def test_an_mcap_run_is_replayed_without_the_plugin_for_it(ros):
    file = ros.write_scenario(duration_s=2, record={"storage": "mcap"})
    ros.cli("run", file, "--runtime", "sim", "--out", ros.out).succeed()
    replay = ros.start(
        "ros2", "launch", "cipherlane_bringup", "replay.launch.py", f"bag:={ros.out}"
    )
    ros.wait_for_message("/cipherlane/results", "ZoneResults", "m.header.stamp.sec > m.time_s >= 0")
    replay.signal_group(signal.SIGINT)
    assert "Traceback" not in replay.succeed()
