# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Preparing for traffic that cannot be surveyed. Nothing here connects to CARLA."""

import json

import pytest

from cipherlane_scenario import ScenarioError
from cipherlane_tools import forecast
from cipherlane_tools.refusals import check_run
from cipherlane_tools.resolving import resolve
from cipherlane_tools.scenarios import load_scenario

RSUS = "rsus: [{name: main, position: [0, 0]}]\n"


@pytest.fixture
def plan(install, write_scenario, monkeypatch):
    monkeypatch.delattr("cipherlane_traffic.sources.carla.Worker")

    def make(traffic, *overrides):
        file = write_scenario(text=f"{RSUS}traffic: {traffic}\n")
        scenario = load_scenario(file, overrides)
        check_run(scenario, "ros", None)
        return scenario, forecast.load_of(scenario)

    return make


@pytest.mark.parametrize(
    ("traffic", "pseudonyms"),
    [
        ("{source: carla}", 448),
        ("{source: carla, vehicles: 50}", 118),
        ("[{source: carla, vehicles: 50}, {source: synthetic, vehicles: 10}]", 129),
        ("{source: topics}", 8),
    ],
)
def test_pseudonyms_provide_for_live_and_recorded_vehicles(plan, tmp_path, traffic, pseudonyms):
    derived = resolve(*plan(traffic, "duration_s=120"), tmp_path, stored_keys=True).derived
    assert derived.pseudonyms == [pseudonyms]
    assert 0 < derived.burst_bytes <= 212_992  # the default of net.core.rmem_max


@pytest.mark.parametrize(("range_m", "pseudonyms"), [(40, 118), (500, 228)])
def test_rsus_share_live_vehicles_unless_their_ranges_overlap(plan, tmp_path, range_m, pseudonyms):
    rsus = [{"name": f"r{at}", "position": [100 * at, 0], "range_m": range_m} for at in range(4)]
    made = plan("{source: carla, vehicles: 100}", "duration_s=120", f"rsus={json.dumps(rsus)}")
    derived = resolve(*made, tmp_path, stored_keys=True).derived
    assert derived.pseudonyms == [pseudonyms] * 4


def test_a_run_on_live_traffic_keeps_keys_ready_for_a_full_rsu(plan, tmp_path):
    made = plan("{source: carla}")
    assert list(forecast.warnings(*made, "ros")) == []
    assert resolve(*made, tmp_path, stored_keys=False).derived.spare_keys == 1000
    assert resolve(*made, tmp_path, stored_keys=True).derived.spare_keys is None


def test_a_stock_vehicle_node_is_refused_where_it_would_lack_a_field(plan):
    with pytest.raises(
        ScenarioError, match="traffic: the vehicle's node supplies no field of your"
    ):
        plan("{source: topics}", "reporting.fields=[wipers]")


def test_a_guest_may_complete_the_smallest_sum(plan):
    traffic = "[{source: synthetic, vehicles: 2}, {source: topics}]"
    assert list(forecast.warnings(*plan(traffic), "ros")) == []
