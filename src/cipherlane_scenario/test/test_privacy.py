# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The key `privacy`: its default, its refusals, and the noise that follows from it."""

import math

import opendp.prelude as dp
import pytest
from scenario_files import load_file, refusal

from cipherlane_scenario.noise import noise_of

GUEST = "keys.guests=[ego]"
FAR = "hosts={tmc: '192.0.2.1:4000'}"
WEST, EAST = ([[0, 0], [x, 0], [x, 9], [0, 9]] for x in (-90, 90))


def epsilon_by_opendp(sigma, squared_sensitivity, delta):
    dp.enable_features("contrib")
    space = dp.vector_domain(dp.atom_domain(T=int)), dp.l2_distance(T=float)
    gaussian = dp.m.make_gaussian(*space, scale=float(sigma))
    return dp.c.make_zCDP_to_approxDP(gaussian).map(math.sqrt(squared_sensitivity)).epsilon(delta)


@pytest.mark.parametrize(
    ("epsilon", "window_s", "delta", "rate_hz", "rounds"),
    [
        (4, 30, 1e-5, 10, 300),
        (0.1, 1, 1e-9, 0.3, 1),
        (1, 2.5, 1e-6, 1, 3),
        (50, 600, 0.01, 2, 1200),
    ],
)
def test_sigma_is_the_least_that_gives_epsilon(
    write_scenario, epsilon, window_s, delta, rate_hz, rounds
):
    keys = f"privacy={{epsilon: {epsilon}, window_s: {window_s}, delta: {delta:.9f}}}"
    noise = noise_of(load_file(write_scenario(), [keys, f"reporting.rate_hz={rate_hz}"]))
    given, less = (
        epsilon_by_opendp(noise.sigma - n, rounds * noise.scale**2, delta) for n in (0, 1)
    )
    assert given <= epsilon < less


@pytest.mark.parametrize(
    ("rsus", "zones"),
    [
        ([(0, [WEST, EAST])], 1),
        ([(0, [WEST, EAST, None])], 2),
        ([(0, [None, None, None])], 3),
        ([(0, [WEST]), (50, [EAST])], 1),
        ([(0, [None]), (599, [None]), (1198, [None])], 2),
        ([(0, [None]), (601, [None])], 1),
        ([(0, [WEST, EAST]), (10, [WEST, None])], 3),
    ],
)
def test_all_zones_that_a_vehicle_is_in_at_once_share_the_budget(write_scenario, rsus, zones):
    listed = [
        {
            "name": f"r{at}",
            "position": [x, 0],
            "zones": [
                {"name": f"z{n}"} | ({"polygon": p} if p else {}) for n, p in enumerate(polygons)
            ],
        }
        for at, (x, polygons) in enumerate(rsus)
    ]
    noise = noise_of(load_file(write_scenario("privacy: {}"), [f"rsus={listed}"]))
    assert noise.zones == zones
    assert 3.99 < epsilon_by_opendp(noise.sigma, 300 * zones * noise.scale**2, 1e-5) <= 4


def test_fields_share_the_budget_and_stopped_is_free(write_scenario):
    file = write_scenario("privacy: {}")
    plain, stopped, more = (
        noise_of(load_file(file, [f"reporting.fields=[{names}]"]))
        for names in ("", "stopped", "stopped, hard_braking, wipers")
    )
    assert stopped.sigma == plain.sigma
    squared = 300 * (more.scale**2 + 2 * more.field_scale**2)
    assert 3.99 < epsilon_by_opendp(more.sigma, squared, 1e-5) <= 4


@pytest.mark.parametrize(
    ("overrides", "epsilon", "truth"),
    [
        ([], None, True),
        (["hosts={tmc: '192.0.2.1:4000'}"], None, True),
        (["ros_topics=network"], None, True),
        ([GUEST, "ros_topics=loopback"], None, True),
        ([GUEST], None, True),
        ([GUEST, "keys.dir=keys", "ros_topics=loopback"], None, True),
        ([GUEST, "keys.dir=keys"], 4, False),
        (["traffic.1={source: topics}", "ros_topics=network"], 4, False),
        ([GUEST, "ros_topics=loopback", FAR], 4, False),
        ([GUEST, FAR, "privacy=exact"], None, True),
        ([GUEST, FAR, "privacy.epsilon=1"], 1, False),
        ([GUEST, FAR, "record.truth=true"], 4, True),
        (["privacy=exact", "privacy.epsilon=2"], 2, True),
    ],
)
def test_it_is_on_where_a_guest_reports_beyond_this_machine(
    write_scenario, overrides, epsilon, truth
):
    scenario = load_file(write_scenario(), overrides)
    assert (scenario.private and scenario.private.epsilon, scenario.record.truth) == (
        epsilon,
        truth,
    )


@pytest.mark.parametrize(
    "override",
    [
        "workflow=round_trip",
        "encryption.key_holder=rsu",
        "encryption.profile=none",
        "encryption.scheme=ckks-mean",
        "handshake.suite=none",
    ],
)
def test_what_cannot_be_protected_is_refused_by_name(write_scenario, override):
    key, value = override.split("=")
    file = write_scenario("privacy: {epsilon: 4}\nencryption: {profile: compact}")
    assert refusal(file, override).startswith(f"{key}: {value} cannot have privacy")


@pytest.mark.parametrize(
    ("override", "start"),
    [
        ("privacy.epsilon=0", "privacy.epsilon: must be"),
        ("privacy.sigma=3", "privacy.sigma: unknown key"),
        ("privacy=off", "privacy: must be `exact`, or a mapping"),
    ],
)
def test_a_bad_value_is_refused_by_its_key(write_scenario, override, start):
    assert refusal(write_scenario(), override).startswith(start)
