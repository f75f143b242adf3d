# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The parts of the launch file that need no ROS."""

import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest

from cipherlane_bringup.environment import adopt_virtual_env, dds_environment
from cipherlane_bringup.nodes import Setting, processes_of
from cipherlane_scenario import Scenario
from cipherlane_tools.prepare import PreparedRun
from cipherlane_tools.resolving import draft

PROFILES = Path(__file__).parents[3] / "config/dds"
FAST_DDS = "FASTRTPS_DEFAULT_PROFILES_FILE"
RSUS = [{"name": name, "position": [0, 0]} for name in ('Rue "A": é', "no")]


def processes(transport="dds", role=None, link=(), prefix="", sim_time=False, **sections):
    scenario = {
        "traffic": {"source": "synthetic"},
        "link": dict(link),
        "rsus": RSUS,
        "keys": {"guests": ["ego", "007"]},
        "transport": transport,
        **sections,
    }
    run = PreparedRun(Path("/run"), draft(Scenario.read(scenario), {}), role)
    return processes_of(run, Setting(prefix, sim_time))


def plan(transport="dds", role=None, **link):
    return {p.node: p.arguments for p in processes(transport, role, link)}


def moved(role, **sections):
    """The remappings of a lone role's recorder, and of its node."""
    return [dict(process.remappings) for process in processes(role=role, **sections)]


def test_every_role_and_guest_gets_a_node_with_a_valid_name():
    assert list(plan()) == [
        "/cipherlane/recorder",
        "/cipherlane/tmc",
        "/cipherlane/rsu_rue_a_e",
        "/cipherlane/rsu_no",
        "/cipherlane/fleet",
        "/ego/vehicle",
        "/vehicle_007/vehicle",
    ]


def test_a_role_starts_alone_with_a_recorder():
    assert list(plan(role="no")) == ["/cipherlane/recorder", "/cipherlane/rsu_no"]


def test_a_lone_role_keeps_its_records_to_itself_but_the_tmc_shares_its_results():
    for rules in moved("tmc"):
        assert rules["/cipherlane/status"] == "/cipherlane/tmc/status"
        assert not {"/cipherlane/results", "/cipherlane/queues"} & rules.keys()
    for rules in moved("ego"):
        assert rules["/cipherlane/results"] == "/ego/vehicle/results"


def test_an_rsu_that_holds_the_key_shares_its_results_if_it_is_the_only_one():
    several = {"encryption": {"key_holder": "rsu"}}
    one = several | {"rsus": RSUS[1:]}
    assert all("/cipherlane/results" not in rules for rules in moved("no", **one))
    assert all("/cipherlane/results" in rules for rules in moved("no", **several))


def test_only_the_fleets_signal_phases_keep_their_topic():
    assert ["/cipherlane/signals" in rules for rules in moved("tmc")] == [True, True]
    assert ["/cipherlane/signals" in rules for rules in moved("fleet")] == [False, False]


def test_a_topics_entry_sets_up_its_node_and_an_external_one_gets_none():
    bridge = {"stack": "carla-ros-bridge", "role_name": "hero", "offset": [1, -2]}
    traffic = [
        {"source": "topics", **bridge},
        {"source": "topics", "name": "007", "external": True},
    ]
    *others, ego = processes(traffic=traffic)
    assert "vehicle" not in [process.executable for process in others]
    assert {"odometry:=/carla/hero/odometry", "offset:=[1.0, -2.0]", "use_sim_time:=true"} <= set(
        ego.arguments
    )


def test_a_namespace_moves_a_lone_role_and_its_records():
    for rules in moved("tmc", prefix="/a/b"):
        assert rules["/a/b/cipherlane/status"] == "/a/b/cipherlane/tmc/status"


def test_simulated_time_reaches_every_node_but_a_guest_that_declines_it():
    traffic = [{"source": "topics", "name": "007", "use_sim_time": False}]
    started = processes(traffic=traffic, sim_time=True)
    real = [each.node for each in started if "use_sim_time:=true" not in each.arguments]
    assert real == ["/vehicle_007/vehicle"]


def test_names_are_quoted_so_that_ros_reads_them_as_text():
    assert 'name:="no"' in plan()["/cipherlane/rsu_no"]
    assert r'name:="Rue \"A\": é"' in plan()["/cipherlane/rsu_rue_a_e"]


def test_each_rsu_has_a_radio_unless_the_channel_is_ideal():
    def with_radio(**link):
        return [node for node, arguments in plan(**link).items() if "--radio" in arguments]

    assert with_radio() == []
    assert with_radio(loss=0.1) == ["/cipherlane/rsu_rue_a_e", "/cipherlane/rsu_no"]


def test_over_udp_no_two_dialers_share_a_topic():
    rules = [(p.namespace, a) for p in processes("udp") for a in p.arguments if "link:=" in a]
    targets = [(namespace, rule.partition(":=")[2]) for namespace, rule in rules]
    assert len(set(targets)) == len(targets) == 2 * (2 + 3 * 2)


def test_our_dds_profiles_apply_where_the_user_has_none(tmp_path):
    added = dds_environment(PROFILES, {}, tmp_path)
    assert Path(added[FAST_DDS]).is_file()
    assert Path(added["CYCLONEDDS_URI"].removeprefix("file://")).is_file()


def test_on_localhost_only_the_fast_dds_profile_keeps_to_loopback(tmp_path):
    added = dds_environment(PROFILES, {"ROS_LOCALHOST_ONLY": "1"}, tmp_path)
    transports = ElementTree.parse(added[FAST_DDS]).iterfind(".//{*}transport_descriptor")
    (udp,) = (transport for transport in transports if transport.findtext("{*}type") != "SHM")
    assert [address.text for address in udp.find("{*}interfaceWhiteList")] == ["127.0.0.1"]


@pytest.mark.parametrize(
    ("theirs", "ours"), [(FAST_DDS, "CYCLONEDDS_URI"), ("CYCLONEDDS_URI", FAST_DDS)]
)
def test_a_users_dds_configuration_is_never_replaced(tmp_path, theirs, ours):
    assert list(dds_environment(PROFILES, {theirs: "mine.xml"}, tmp_path)) == [ours]


def test_a_default_fast_dds_file_counts_as_the_users_configuration(tmp_path):
    (tmp_path / "DEFAULT_FASTRTPS_PROFILES.xml").touch()
    assert FAST_DDS not in dds_environment(PROFILES, {}, tmp_path)


def test_a_venv_is_adopted_only_if_it_has_the_projects_packages(tmp_path, monkeypatch):
    monkeypatch.setenv("VIRTUAL_ENV", str(tmp_path))
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert adopt_virtual_env() == sys.executable
    packages = tmp_path / f"lib/python3.{sys.version_info.minor}/site-packages"
    (packages / "rosbags").mkdir(parents=True)
    assert adopt_virtual_env() == str(tmp_path / "bin/python")
    assert str(packages) in sys.path
