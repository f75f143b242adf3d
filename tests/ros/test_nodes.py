# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The nodes on their own, and the bags of every runtime under ROS's tools."""

import signal
import sys
from pathlib import Path

import pytest


@pytest.fixture
def resolved(ros):
    """A resolved scenario with its keys."""
    from cipherlane_tools.prepare import prepare_run

    run = prepare_run(
        str(ros.scenario), runtime="ros", overrides=["keys.guests=[ego]"], out=ros.out
    )
    yield run.scenario_file
    run.close()


@pytest.fixture
def green_light(ros):
    """The arguments of nodes that are started by hand, with no bus, for a crossing with a light."""
    from cipherlane_tools.prepare import prepare_run

    zone = {
        "name": "approach",
        "polygon": [[-150, -10], [100, -10], [100, 10], [-150, 10]],
        "stop_line": [100, 0],
        "signal": {"cycle_s": 6, "green_from_s": 0, "green_s": 5},
    }
    file = ros.write_scenario(
        duration_s=600,
        rsus=[{"name": "a", "position": [0, 0], "zones": [zone]}],
        applications={"green_light": True},
    )
    run = prepare_run(str(file), runtime="udp", out=ros.out)
    yield ["--ros-args", "-p", f"scenario:={run.scenario_file}"]
    run.close()


def test_nodes_that_are_started_by_hand_give_green_windows(ros, green_light):
    ros.node("recorder", *green_light, "-p", f"bag:={ros.out / 'bag'}")
    ros.node("tmc", *green_light)
    ros.node("rsu", *green_light, "-p", "name:=a")
    ros.node("fleet", *green_light)
    ros.start(sys.executable, "-m", "cipherlane_traffic", ros.out / "scenario.yaml", "--ros")
    ros.wait_for_message("/cipherlane/green_windows", "GreenWindows", "len(m.open_s) > 0")


def test_nodes_that_are_started_by_hand_follow_a_namespace_and_a_remap(ros, green_light):
    rules = [*green_light, "-r", "/lab/cipherlane/truth/traffic:=/frames", "-r"]
    ros.node("recorder", *rules, "__ns:=/lab", "-p", f"bag:={ros.out / 'bag'}")
    ros.node("tmc", *rules, "__ns:=/lab/cipherlane")
    ros.node("rsu", *rules, "__ns:=/elsewhere", "-p", "run_namespace:=/lab", "-p", "name:=a")
    ros.node("fleet", *rules, "__ns:=/lab")
    traffic = [sys.executable, "-m", "cipherlane_traffic", ros.out / "scenario.yaml", "--ros"]
    ros.start(*traffic, *rules, "__ns:=/lab")
    ros.wait_for_message("/lab/cipherlane/results", "ZoneResults", "m.reporters == 8")


def test_a_fleet_takes_no_phases_from_a_topic_that_the_network_reaches(ros, green_light, network):
    fleet = ros.node("fleet", *green_light, host=network.add_host())
    fleet.wait_until(lambda: "takes only with ROS_LOCALHOST_ONLY=1" in fleet.output)


def test_components_work_together_in_a_container(ros):
    ros.launch_test("components.py")


def test_a_bridge_carries_exactly_the_bytes_of_a_fragment(ros, resolved):
    ros.launch_test("bridge.py", resolved=resolved)


def test_a_bad_configuration_is_refused_in_one_line(ros, resolved):
    scenario = f"scenario:={resolved}"
    guest = [scenario, "name:=ego"]
    for executable, parameters, complaint in [
        ("tmc", [], "parameter 'scenario' is missing"),
        ("tmc", ["scenario:=nowhere.yaml"], "nowhere.yaml"),
        ("tmc", [f"scenario:={ros.scenario}"], str(ros.scenario)),
        ("fleet", [scenario, "wait_for_recorder:=3"], "3 has type integer, not bool"),
        ("fleet", [scenario, "run_namespace:=north"], "'north' is not a full namespace"),
        (
            "tmc",
            [scenario, "qos_overrides./cipherlane/results.publisher.reliability:=sure"],
            "'qos_overrides./cipherlane/results.publisher': unknown QoS policy reliability",
        ),
        ("rsu", [scenario, "name:=42"], "42"),
        ("rsu", [scenario, "name:=1e3"], "put it in quotes"),
        ("vehicle", [scenario, "name:=stranger"], "stranger"),
        ("vehicle", [*guest, "type:=pose"], "'pose' is neither odometry nor navsatfix"),
        ("vehicle", [*guest, "type:=navsatfix", "origin:=[139.7,35.6]"], "within 90 and 180"),
        ("vehicle", [*guest, "offset:=[1.0]"], "is not [x, y] in metres"),
        ("udp_bridge", [scenario, "mode:=shout"], "'shout' is neither dial nor listen"),
        ("udp_bridge", [scenario, "mode:=dial"], "parameter 'routes' is missing"),
        (
            "udp_bridge",
            [scenario, "mode:=dial", "routes:=[moon]"],
            "'moon' is not one of tmc, rsu/",
        ),
        ("udp_bridge", [scenario, "mode:=dial", "routes:=[tmc]", "max_sockets:=0"], "least, 1"),
        ("recorder", [scenario, f"bag:={ros.out}"], "never overwritten"),
    ]:
        node = ros.node(executable, "--ros-args", *(x for p in parameters for x in ("-p", p)))
        assert node.wait() == 2, node.output
        (error,) = (line for line in node.output.splitlines() if line.startswith("error: "))
        assert complaint in error


def test_a_node_that_is_stopped_while_it_starts_leaves_cleanly(ros, resolved):
    recorder = ros.node(
        "recorder", "--ros-args", "-p", f"scenario:={resolved}", "-p", f"bag:={ros.out / 'bag'}"
    )
    # The middleware's first thread is the earliest sign that the node is being made.
    threads = Path(f"/proc/{recorder.process.pid}/task")
    recorder.wait_until(lambda: len(list(threads.iterdir())) > 1)
    recorder.signal_group(signal.SIGINT)
    recorder.succeed()
    assert (ros.out / "bag/metadata.yaml").exists()


@pytest.mark.parametrize("runtime", ["ros", "udp", "sim"])
def test_ros2_bag_accepts_the_bag_of(ros, runtime):
    arguments = ["--runtime", runtime, "--set", "duration_s=2", "--out", ros.out]
    ros.cli("run", ros.scenario, *arguments).succeed()
    bag = ros.out / "bag"
    info = ros.start("ros2", "bag", "info", bag).succeed()
    assert "/cipherlane/results | Type: cipherlane_msgs/msg/ZoneResults" in info
    assert (bag / "msg/ZoneResults.msg").exists()
    ros.launch_test("playback.py", bag=bag, runtime=runtime)
