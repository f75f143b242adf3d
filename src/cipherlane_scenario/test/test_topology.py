# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The stations that a scenario comes to."""

import pytest
from scenario_files import load_file

from cipherlane_scenario import ScenarioError, lay_out
from cipherlane_scenario.checks import warnings
from cipherlane_scenario.topology import slugs, topics_of


@pytest.fixture
def load(write_scenario):
    return lambda *overrides: load_file(write_scenario(), overrides)


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("seed=1", [("tmc", True, []), ("rsu", False, ["tmc"]), ("fleet", False, ["main"])]),
        ("encryption.key_holder=rsu", [("rsu", True, []), ("fleet", False, ["main"])]),
        ("workflow=round_trip", [("receiver", False, []), ("sender", True, ["main"])]),
    ],
)
def test_there_is_a_tmc_only_if_it_decrypts(load, override, expected):
    assert [(s.role, s.decrypts, s.dials) for s in lay_out(load(override))] == expected


@pytest.mark.parametrize("holder", ["tmc", "rsu"])
def test_an_application_and_its_topic_go_to_the_key_holder(load, holder):
    scenario = load(f"encryption.key_holder={holder}", "applications.queues=true")
    for station in lay_out(scenario):
        assert ("queues" in station.applications) == (station.role == holder)
        assert ("/cipherlane/queues" in station.writes) == (station.role == holder)
    names = {topic.name for topic in topics_of(scenario)}
    assert {"/cipherlane/queues", "/cipherlane/fields"} <= names
    assert not {"/cipherlane/heatmap", "/cipherlane/round_trips"} & names


@pytest.mark.parametrize(("fields", "topic"), [("[stopped]", "traffic"), ("[wipers]", "fields")])
def test_the_fleet_reads_one_traffic_topic(load, fields, topic):
    fleet = lay_out(load(f"reporting.fields={fields}"))[-1]
    assert fleet.reads == [f"/cipherlane/truth/{topic}", "/cipherlane/traffic_clock"]


def test_a_station_listens_where_hosts_says_and_a_guest_has_its_own_key(load):
    tmc, rsu, _, guest = lay_out(load("hosts.tmc='[::1]:4000'", "keys.guests=[ego]"))
    assert (tmc.listens.host, tmc.listens.port, rsu.listens.port) == ("::1", 4000, 0)
    assert guest.key_files == ["trust.pub", "vehicle-ego.key"]


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("encryption.key_holder=rsu", "encryption.key_holder: cannot be rsu"),
        ("rsus=[{name: a, position: [0, 0]}, {name: b, position: [9, 0]}]", "1 RSU.*not 2"),
        ("rsus.0.zones=[{name: a}, {name: b}]", "rsus.0.zones: .*1 zone, not 2"),
        ("keys.guests=[ego]", "keys.guests: .*no guests"),
        ("traffic={source: topics, name: ego, stack: autoware}", "traffic: .*no source topics"),
        ("applications.queues=true", "needs workflow reports"),
    ],
)
def test_a_round_trip_refuses_what_it_has_no_place_for(load, override, message):
    with pytest.raises(ScenarioError, match=message):
        load("workflow=round_trip", override)


def test_the_privacy_cost_is_stated_where_there_is_one(load):
    assert warnings(load()) == []
    assert "has the key to decrypt it" in warnings(load("encryption.key_holder=rsu"))[0]
    assert warnings(load("encryption.key_holder=rsu", "encryption.profile=none")) == []


def test_slugs_are_distinct_and_fit_for_topics():
    names = ["Main St.", "main st", "main_st_2", "Königstraße", "101", "東", "西", "../x"]
    assert slugs(names) == [
        *("main_st", "main_st_2", "main_st_2_2", "konigstrasse"),
        *("rsu_101", "rsu", "rsu_2", "x"),
    ]
