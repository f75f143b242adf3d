# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""scenario.launch.py from start to end, and the ways in which it can end."""

import os
import platform
import re
import signal
from pathlib import Path

import pytest
import yaml


def launch_until_results(ros, count=2, **arguments):
    launch = ros.launch(**arguments)
    launch.wait_until(
        lambda: len(re.findall(r"\[cipherlane\.tmc\]: .*1e3", launch.output)) >= count
    )
    return launch


def assert_left_everything_in_order(ros, launch):
    assert not launch.members()
    assert "Traceback" not in launch.output
    assert (ros.out / "bag/metadata.yaml").exists()
    assert (ros.out / "report.html").exists()
    assert ros.summary()["rounds"]["checked"] > 0
    assert ros.summary()["rounds"]["wrong"] == 0
    resolved = yaml.safe_load((ros.out / "scenario.yaml").read_text())
    assert not Path(resolved["derived"]["keys_dir"]).exists()


@pytest.mark.parametrize("transport", ["dds", "udp"])
def test_a_scenario_gives_right_results(ros, each_rmw, transport):
    ros.launch_test("scenario.py", transport=transport)


def test_the_paper_profile_completes_rounds(ros, each_rmw):
    launch = launch_until_results(
        ros,
        set="encryption.profile=paper traffic.vehicles=3 reporting.rate_hz=1 "
        "reporting.deadline_ms=2000 record.fragments=true",
    )
    launch.signal_group(signal.SIGINT)
    launch.succeed()
    assert_left_everything_in_order(ros, launch)
    assert ros.summary()["uplink"]["first_transmission"]["packets"] >= 95
    counts = ros.recorded()
    assert counts["/cipherlane/traffic_clock"] >= 2
    assert sum(count for topic, count in counts.items() if topic.endswith("/uplink")) >= 3 * 95


@pytest.mark.parametrize("transport", ["dds", "udp"])
def test_a_radio_node_loses_and_delays_packets_and_reports_are_repaired(ros, transport):
    launch = launch_until_results(
        ros, count=4, transport=transport, set="link.preset=cv2x link.loss=0.2 link.delay_ms=30"
    )
    launch.signal_group(signal.SIGINT)
    launch.succeed()
    assert_left_everything_in_order(ros, launch)
    summary = ros.summary()
    assert summary["drops"]["radio"]["channel_lost"] > 0
    assert summary["uplink"]["reports_repeated"] > 0
    assert summary["stages_ms"]["transit"] >= 30  # what the model adds, however fast the machine


@pytest.mark.parametrize(("radio", "transport"), [("80211p", "dds"), ("sidelink", "udp")])
def test_a_radio_that_needs_positions_runs_in_the_fleet(ros, radio, transport):
    """The vehicles are just one cohort, so a result shows that the first join is over."""
    if radio == "80211p" and platform.machine() != "x86_64":
        pytest.skip("ns-3 is for x86-64")
    launch = launch_until_results(
        ros, transport=transport, set=f"link.radio={radio} traffic.vehicles=3"
    )
    launch.signal_group(signal.SIGINT)
    launch.succeed()
    assert_left_everything_in_order(ros, launch)
    assert ros.summary()["stages_ms"]["transit"] > 0.2  # the airtime, however fast the machine


def test_ctrl_c_leaves_a_whole_bag_the_outputs_and_no_orphans(ros):
    launch = launch_until_results(ros, set="keys.guests=[y,'007']")
    launch.signal_group(signal.SIGINT)
    assert "escalating" not in launch.succeed()
    assert_left_everything_in_order(ros, launch)


def test_ctrl_c_raises_nothing_inside_launch(ros):
    file = Path(__file__).parent / "launch_tests/interrupted.launch.py"
    launch = ros.start("ros2", "launch", file, f"scenario:={ros.scenario}", f"out:={ros.out}")
    assert "went on after the signal" in launch.succeed()
    assert_left_everything_in_order(ros, launch)


def test_a_role_that_dies_fails_the_run_and_loses_nothing(ros):
    launch = launch_until_results(ros)
    (fleet,) = (pid for pid, line in launch.members().items() if "cipherlane_nodes/fleet" in line)
    os.kill(fleet, signal.SIGKILL)
    assert launch.wait() != 0
    assert "/cipherlane/fleet died (signal 9)" in launch.output
    assert_left_everything_in_order(ros, launch)


def test_terminating_launch_leaves_a_whole_bag_and_no_orphans(ros):
    launch = launch_until_results(ros)
    launch.process.terminate()
    launch.wait_until(lambda: not launch.members())
    assert (ros.out / "bag/metadata.yaml").exists()


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"set": "reporting.rate_hx=5"}, "rate_hz"),
        ({"set": "name='open"}, "no closing quotation"),
        ({"transport": "pigeon"}, "pigeon"),
        ({"role": "nobody"}, "nobody"),
        ({"rviz": "please"}, "neither true nor false"),
        ({"run_namespace": "two words"}, "is not a namespace"),
        ({"params_file": "nowhere.yaml"}, "is not a file"),
    ],
)
def test_a_bad_argument_gets_one_message_and_starts_nothing(ros, arguments, complaint):
    launch = ros.launch(**arguments)
    assert launch.wait() != 0
    complaints = [line for line in launch.output.splitlines() if not line.startswith("[INFO]")]
    assert len(complaints) == 1, launch.output
    assert complaint in complaints[0]
    assert not ros.out.exists()


def test_a_fleet_without_ros_reports_to_roles_that_were_launched_alone(ros):
    hosts = {"tmc": ros.free_address(), "1e3": ros.free_address()}
    file = ros.write_scenario(duration_s=3, transport="udp", hosts=hosts, keys={"dir": "keys"})
    ros.cli("keys", "make", file, "--out", "keys").succeed()
    roles = [ros.launch(scenario=file, role=role, out=role) for role in ("tmc", "1e3")]
    ros.wait_for_message("/cipherlane/rsu_rsu_1e3/status", "RoleStatus", "m.ready")
    ros.cli("run", file, "--runtime", "udp", "--role", "fleet", "--out", "fleet").succeed()
    for role in roles:
        role.signal_group(signal.SIGINT)
    for role in roles:
        role.succeed()
    ros.cli("report", "tmc", "1e3", "fleet", "--out", ros.out).succeed()
    rounds = ros.summary()["rounds"]
    assert 0 < rounds["checked"] <= rounds["total"] <= 3 * 5 + 1
    assert rounds["wrong"] == 0
