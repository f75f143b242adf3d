# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The applications' records reach their topics and the bag, from the first on."""

import signal

import yaml


def test_every_application_publishes_and_a_guest_gets_its_green_light_speed(ros):
    zone = {
        "name": "approach",
        "polygon": [[-150, -10], [100, -10], [100, 10], [-150, 10]],
        "stop_line": [100, 0],
        "signal": {"cycle_s": 6, "green_from_s": 0, "green_s": 5},
    }
    switched_on = ("congestion", "queues", "heatmap", "green_light", "hard_braking")
    file = ros.write_scenario(
        traffic=[{"source": "synthetic", "vehicles": 4}, {"source": "topics"}],
        rsus=[{"name": "a", "position": [0, 0], "range_m": 300, "zones": [zone]}],
        applications=dict.fromkeys(switched_on, True) | {"regions": [{"name": "town"}]},
    )
    launch = ros.launch(scenario=file)
    # The guest stands at (0, 0), before the stop line.
    ros.start("ros2", "topic", "pub", "-r", "10", "/ego/odometry", "nav_msgs/msg/Odometry")
    echoed = ros.wait_for_message("/ego/advised_speed", "std_msgs/msg/Float64", "True")
    ros.wait_for_message("/cipherlane/heatmap", "Heatmap", "list(m.count) == [5]")
    launch.signal_group(signal.SIGINT)
    launch.succeed()

    (line,) = (line for line in echoed.splitlines() if line.startswith("data:"))
    assert 4.0 <= yaml.safe_load(line)["data"] <= 13.9
    counts = ros.recorded()
    for topic in ("fields", "congestion", "queues", "hard_braking"):
        assert counts[f"/cipherlane/{topic}"] == counts["/cipherlane/results"], topic
    for topic in ("results", "heatmap", "regions", "signals", "green_windows", "truth/advice"):
        assert counts[f"/cipherlane/{topic}"] > 0, topic
    assert ros.summary()["sums"]["wrong"] == 0


def test_any_node_can_advise_a_zone_and_sumos_drivers_follow(ros, checkout):
    zone = {"name": "back", "polygon": [[-400, 0], [0, 0], [0, 7], [-400, 7]]}
    town = str(checkout / "config/towns/corridor")
    file = ros.write_scenario(
        traffic={"source": "sumo", "path": town, "start_s": 190, "follow_advice": 1},
        rsus=[{"name": "a", "position": [-200, 0], "range_m": 210, "zones": [zone]}],
        duration_s=600,
    )
    launch = ros.launch(scenario=file)
    advice = "{rsu: a, zone: back, speed_mps: 3}"
    ros.start(
        "ros2",
        "topic",
        "pub",
        "/cipherlane/speed_advice",
        "cipherlane_msgs/msg/SpeedAdvice",
        advice,
    )
    ros.wait_for_message(
        "/cipherlane/results", "ZoneResults", "abs(m.zones[0].mean_speed_mps - 3) < 1e-6"
    )
    launch.signal_group(signal.SIGINT)
    launch.succeed()
    counts = ros.recorded()
    assert counts["/cipherlane/speed_advice"] > 0
    assert counts["/cipherlane/truth/advised_speeds"] > 0
