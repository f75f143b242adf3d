# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Scenarios that the first release stored."""

import tarfile
from pathlib import Path

import pytest
import yaml
from scenario_files import load_file

from cipherlane_scenario import ScenarioError, parse_resolved

RELEASE = Path(__file__).resolve().parents[3] / "tests/e2e/releases/0.1.0.tar.xz"


@pytest.fixture
def stored():
    with tarfile.open(RELEASE) as archive:
        name = next(name for name in archive.getnames() if name.endswith("run/scenario.yaml"))
        return yaml.safe_load(archive.extractfile(name))


def test_a_resolved_scenario_gets_its_stations_at_the_addresses_that_it_had(stored):
    scenario = parse_resolved(yaml.safe_dump(stored))
    tmc, rsu, fleet = scenario.derived.stations
    old = stored["derived"]
    assert (tmc.listens.port, rsu.listens.port) == (old["tmc"]["port"], old["rsus"][0]["port"])
    assert (rsu.slug, fleet.dials) == (old["rsus"][0]["slug"], [rsu.name])
    assert scenario.derived.pseudonyms == [old["rsus"][0]["pseudonyms"]]
    assert scenario.derived.costs_us == old["costs_us"]
    assert parse_resolved(scenario.text()).document() == scenario.document()


def test_a_resolved_scenario_keeps_the_defaults_that_it_ran_with(stored, write_scenario):
    stored["applications"] = {"congestion": {"min_vehicles": 4, "below_mps": None}}
    stored["traffic"] = {"source": "carla"}
    text = yaml.safe_dump(stored)
    for scenario in (parse_resolved(text), load_file(write_scenario(text=text))):
        congestion = scenario.applications.congestion
        assert (congestion.min_vehicles, congestion.below_mps) == (4, 1000)
        assert scenario.reporting.abrupt_mps2 == 1000


def test_a_written_scenario_gets_todays_defaults(write_scenario):
    scenario = load_file(write_scenario("format: 1\napplications: {congestion: true}"))
    assert (scenario.format, scenario.applications.congestion.below_mps) == (2, 5)


@pytest.mark.parametrize("key", ["rsus", "tmc", "period_ns"])
def test_a_damaged_one_is_refused_by_its_key_but_can_be_run_again(stored, write_scenario, key):
    del stored["derived"][key]
    text = yaml.safe_dump(stored)
    with pytest.raises(ScenarioError, match=r"^derived"):
        parse_resolved(text)
    stored["traffic"] = {"source": "synthetic"}
    assert load_file(write_scenario(text=yaml.safe_dump(stored))).seed == stored["seed"]


def test_a_run_with_a_guest_was_exact_but_a_written_scenario_is_not(stored, write_scenario):
    stored["keys"]["guests"], stored["ros_topics"] = ["ego"], "public"
    text = yaml.safe_dump(stored)
    for scenario in (parse_resolved(text), load_file(write_scenario(text=text))):
        assert (scenario.privacy, scenario.record.truth) == ("exact", True)
    assert load_file(write_scenario("format: 1\nkeys: {guests: [ego], dir: keys}")).private
