# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What a ROS user assumes: namespaces, remaps, QoS overrides, tf, /clock and diagnostics."""

import signal

ALONE = {"rate_hz": 5, "deadline_ms": 1000, "min_cohort": 1}


def test_two_runs_share_a_domain_and_a_launch_file(ros):
    ros.launch_test("namespaces.py")


def test_a_run_follows_simulated_time(ros):
    ros.require("message_filters")
    traffic = [{"source": "synthetic", "vehicles": 4}, {"source": "topics"}]
    file = ros.write_scenario(traffic=traffic, applications={"queues": True})
    ros.launch_test("sim_time.py", scenario=file)


def test_a_guest_is_placed_by_tf_and_says_why_it_has_no_advice(ros):
    zones = [
        {
            "name": "approach",
            "polygon": [[-150, -10], [100, -10], [100, 10], [-150, 10]],
            "stop_line": [100, 0],
            "signal": {"cycle_s": 600, "green_from_s": 500, "green_s": 50},
        },
        {"name": "beyond", "polygon": [[100, -10], [200, -10], [200, 10], [100, 10]]},
    ]
    file = ros.write_scenario(
        traffic={"source": "topics"},
        rsus=[{"name": "a", "position": [0, 0], "range_m": 300, "zones": zones}],
        reporting=ALONE,
        applications={"green_light": True},
        transport="udp",
        ros_topics="loopback",
    )
    ros.launch_test("guest.py", scenario=file)


def test_diagnostics_that_reach_the_network_do_not_tell_where_a_guest_is(ros):
    signal_plan = {"cycle_s": 60, "green_from_s": 0, "green_s": 30}
    square = [[50, -10], [100, -10], [100, 10], [50, 10]]
    zone = {"name": "approach", "polygon": square, "stop_line": [100, 0], "signal": signal_plan}
    file = ros.write_scenario(
        traffic={"source": "topics"},
        rsus=[{"name": "a", "position": [0, 0], "range_m": 300, "zones": [zone]}],
        applications={"green_light": True},
        ros_topics="public",
    )
    launch = ros.launch(scenario=file, run_namespace="town")
    ros.start("ros2", "topic", "pub", "-r", "10", "/town/ego/odometry", "nav_msgs/msg/Odometry")
    shown = ros.wait_for_message(
        "/diagnostics", "diagnostic_msgs/msg/DiagnosticArray", "'its log says why' in str(m)"
    )
    ros.wait_for_message("/town/cipherlane/truth/traffic", "TrafficFrame", "True")
    launch.signal_group(signal.SIGINT)
    log = launch.succeed()
    assert "in no zone" in log
    assert "in no zone" not in shown
    assert "the input has no frame_id, so its positions are taken to be in 'map'" in log
