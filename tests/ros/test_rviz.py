# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The marker topics and the launch files around RViz. A script stands in for its window."""

import os
import shutil
import signal
import sys
from pathlib import Path

import pytest

SAMPLE = Path(__file__).parents[2] / "bags" / "four_cars"
EAST, NORTH = 646_000, 5_493_000  # raw UTM
SQUARE = [[EAST + x, NORTH + y] for x, y in ((-20, -20), (20, -20), (20, 20), (-20, 20))]
RSU = {
    "name": "far away",
    "position": [EAST + 0.25, NORTH],
    "range_m": 100,
    "zones": [{"name": "square", "polygon": SQUARE}],
}


@pytest.fixture
def window(ros):
    """Puts an rviz2 with this body on the path."""

    def install(body):
        script = ros.folder / "bin" / "rviz2"
        script.parent.mkdir()
        script.write_text(f"#!/bin/sh\n{body}\n")
        script.chmod(0o755)
        ros.env["PATH"] = os.pathsep.join([str(script.parent), ros.env["PATH"]])

    return install


def launch(ros, file, *arguments):
    return ros.start("ros2", "launch", "cipherlane_bringup", file, *arguments)


def scenario(ros, **sections):
    applications = {"congestion": {"min_vehicles": 5, "below_mps": 100}}
    return ros.write_scenario(rsus=[RSU], applications=applications, **sections)


def test_a_live_run_is_shown_and_outlasts_the_window(ros, window):
    window("exit 0")
    ros.launch_test("markers.py", file="scenario.launch.py", scenario=scenario(ros), rviz="true")


@pytest.mark.parametrize("files", [("scenario", "rviz"), ("rviz", "scenario")], ids="-".join)
def test_a_launch_file_may_include_a_run_and_a_viewer_in_either_order(ros, window, files):
    window("echo the window is open; exec tail -f /dev/null")
    folder = "$(find-pkg-share cipherlane_bringup)/launch"
    includes = "".join(f'<include file="{folder}/{name}.launch.py"/>' for name in files)
    own = ros.folder / "own.launch.xml"
    own.write_text(f"<launch>{includes}</launch>")
    file = scenario(ros, ros_topics="network")
    both = ros.start("ros2", "launch", own, f"scenario:={file}", f"out:={ros.out}")
    both.wait_until(lambda: "the window is open" in both.output and "Topics" in both.output)
    assert "as ROS_LOCALHOST_ONLY is 1" in both.output  # and not for ros_topics: loopback


def test_the_played_bag_of_a_killed_recorder_is_shown(ros, window):
    window("exec tail -f /dev/null")
    ros.cli("run", scenario(ros, duration_s=20), "--runtime", "sim", "--out", ros.out).succeed()
    (ros.out / "bag" / "metadata.yaml").unlink()
    ros.launch_test("markers.py", file="replay.launch.py", bag=ros.out, rate="2")


def test_a_bag_of_an_earlier_release_is_played_with_todays_types(ros, window):
    window("exec tail -f /dev/null")
    shutil.unpack_archive(SAMPLE.parents[1] / "tests/e2e/releases/0.1.0.tar.xz", ros.folder / "old")
    replay = launch(ros, "replay.launch.py", f"bag:={ros.folder / 'old/run'}")
    ros.wait_for_message(
        "/cipherlane/results", "ZoneResults", "m.decrypt_ns > m.zones[0].count_sd == 0"
    )
    replay.signal_group(signal.SIGINT)
    assert "Traceback" not in replay.succeed()


def test_closing_the_window_ends_a_replay(ros, window):
    window('test -f "$2" && echo "$1 $3 $4"')
    replay = launch(ros, "replay.launch.py", f"bag:={SAMPLE}", "frame:=map")
    assert "--display-config --fixed-frame map" in replay.succeed()
    assert replay.members() == {}


def test_without_rviz_a_replay_says_what_to_install_and_ends_with_the_bag(ros):
    if shutil.which("rviz2"):
        pytest.skip("rviz2 is installed")
    output = launch(ros, "replay.launch.py", f"bag:={SAMPLE}", "loop:=false", "rate:=99").succeed()
    assert "apt install ros-humble-rviz2" in output
    assert "Traceback" not in output


def test_the_marker_node_leaves_cleanly_on_ctrl_c(ros, window):
    window("exec tail -f /dev/null")
    replay = launch(ros, "replay.launch.py", f"bag:={SAMPLE}", "frame:=map")
    replay.wait_until(lambda: "frame map is at [0, 0]" in replay.output)
    replay.signal_group(signal.SIGINT)
    output = replay.succeed()
    assert "Traceback" not in output
    assert "[markers-1]: process has finished cleanly" in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["bag:=nowhere"], "nowhere"), ([f"bag:={SAMPLE}", "rate:=0"], "to 100")],
)
def test_a_replay_refuses_bad_arguments(ros, arguments, message):
    replay = launch(ros, "replay.launch.py", *arguments)
    assert replay.wait() == 1
    assert message in replay.output
    assert "Traceback" not in replay.output


def test_the_marker_node_refuses_a_bad_speed(ros):
    node = ros.start(sys.executable, "-m", "cipherlane_viz", "--ros-args", "-p", "free_flow_mps:=0")
    assert node.wait() == 1
    assert node.output == "free_flow_mps must be a number above 0, not 0\n"
