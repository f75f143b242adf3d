# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""How far a run's topics reach, and what a role that runs alone needs and is told."""

from contextlib import closing
from pathlib import Path

import pytest

from cipherlane_tools.errors import UserError
from cipherlane_tools.prepare import prepare_run
from cipherlane_tools.reach import reach_warnings
from cipherlane_tools.scenarios import load_scenario

pytestmark = pytest.mark.usefixtures("install")

NEAR = "hosts={tmc: 'localhost:4000', main: '[::1]:4001'}"
FAR = "hosts={tmc: '192.0.2.1:4000', main: '192.0.2.2:4000'}"
LIGHTS = [
    "applications.green_light=true",
    "rsus.0.zones=[{name: a, stop_line: [0, 0], signal: traffic}]",
    "traffic={source: carla}",
]


def prepare(*overrides):
    with closing(prepare_run("s.yaml", runtime="ros", overrides=overrides, out=Path("out"))) as run:
        return run


@pytest.mark.parametrize(
    ("overrides", "reach"),
    [
        ([], "loopback"),
        ([NEAR], "loopback"),
        ([FAR], "public"),
        (["hosts.tmc=centre:4000"], "public"),
        ([FAR, "transport=udp"], "loopback"),
        ([FAR, "transport=udp", *LIGHTS], "loopback"),
        (LIGHTS, "loopback"),
        (["keys.guests=[ego]"], "public"),
        (["traffic.1={source: topics}"], "public"),
        (["keys.guests=[ego]", "ros_topics=loopback"], "loopback"),
    ],
)
def test_topics_reach_the_network_by_default_only_if_the_run_needs_it(
    write_scenario, overrides, reach
):
    write_scenario()
    assert load_scenario("s.yaml", overrides).ros_topics == reach


@pytest.mark.parametrize(
    ("shell", "reach", "said"),
    [
        (None, "loopback", "stay on this machine; ros_topics: public"),
        ("0", "loopback", "stay on this machine; ros_topics: public"),
        ("0", "network", "reach the network"),
        (None, "network", "reach the network"),
        ("1", "network", "stay on this machine, as ROS_LOCALHOST_ONLY is 1"),
    ],
)
def test_the_scenario_decides_and_the_shell_can_only_be_stricter(
    write_scenario, monkeypatch, capsys, shell, reach, said
):
    write_scenario()
    if shell:
        monkeypatch.setenv("ROS_LOCALHOST_ONLY", shell)
    prepare(f"ros_topics={reach}")
    assert f"Topics     {said}" in capsys.readouterr().out


def test_the_default_in_a_resolved_scenario_follows_a_change(write_scenario):
    write_scenario()
    resolved = str(prepare(FAR).scenario_file)
    assert load_scenario(resolved).ros_topics == "public"
    assert load_scenario(resolved, ["transport=udp"]).ros_topics == "loopback"


@pytest.mark.parametrize(
    ("shell", "runtime", "role", "overrides", "warning"),
    [
        ("0", "ros", "main", [FAR], None),
        ("1", "ros", "main", [NEAR], None),
        ("1", "ros", "main", [FAR], "packets are topics, and will reach no other machine: unset"),
        ("1", "ros", "main", [FAR, "ros_topics=loopback"], "set ros_topics to public"),
        ("1", "ros", "main", [FAR, "transport=udp", *LIGHTS], None),
        ("1", "ros", "tmc", [FAR, "transport=udp", *LIGHTS], None),
        ("0", "udp", "tmc", [FAR, *LIGHTS], None),
        ("0", "udp", None, LIGHTS, None),
        ("0", "udp", None, ["traffic={source: carla, vehicles: 5}"], "TCP port 8000 of every"),
    ],
)
def test_a_run_says_what_will_not_cross_and_what_is_open(
    write_scenario, monkeypatch, shell, runtime, role, overrides, warning
):
    write_scenario()
    monkeypatch.setenv("ROS_LOCALHOST_ONLY", shell)
    warnings = reach_warnings(load_scenario("s.yaml", overrides), runtime, role)
    assert [warning in each for each in warnings] == ([True] if warning else [])


@pytest.mark.parametrize(
    "traffic",
    [
        "{source: file, path: [a.csv, b.csv]}",
        "{source: bag, path: gone}",
        "{source: sumo, path: a.net.xml, routes: a.rou.xml}",
    ],
)
def test_only_the_fleet_needs_the_traffics_files_unless_they_place_the_rsus(
    write_scenario, traffic
):
    write_scenario()
    assert load_scenario("s.yaml", [f"traffic={traffic}"], role="tmc").rsus
    for role, overrides in (("fleet", []), ("tmc", ["rsus=auto"])):
        with pytest.raises(UserError, match="does not exist"):
            load_scenario("s.yaml", [f"traffic={traffic}", *overrides], role=role)
