# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The keys that belong to one radio."""

from pathlib import Path
from typing import get_args

import pytest
from scenario_files import load_file, refusal

from cipherlane_scenario.document import format_document
from cipherlane_scenario.link import OWN_KEYS, Link


def test_the_table_names_every_radio_and_only_real_keys():
    assert {*OWN_KEYS} == {*get_args(Link.model_fields["radio"].annotation)}
    assert {name for names in OWN_KEYS.values() for name in names} <= {*Link.declared()}


@pytest.mark.parametrize(
    ("link", "message"),
    [
        (
            "{radio: sidelink, loss: 0}",
            "link.loss: radio sidelink would ignore it; remove it, or use link.radio queue",
        ),
        ("{radio: sidelink, preset: cv2x}", "link.preset: radio sidelink would ignore it"),
        ("{background: {rate_hz: 10}}", "link.background: radio queue would ignore it"),
        ("{sidelink: {power_dbm: 20}}", "link.sidelink: radio queue would ignore it"),
        (
            "{radio: sidelink, sidelink: {period_ms: 150}}",
            "link.sidelink.period_ms: must be a multiple of 100 from 100 to 1000, not 150",
        ),
        (
            "{radio: sidelink, sidelink: {lifetime_ms: 30}}",
            "link.sidelink.lifetime_ms: must be at least link.sidelink.window_ms (60), not 30",
        ),
        ("{radio: sidelink, background: {bytes: 0}}", "link.background.bytes: must be a whole"),
    ],
)
def test_a_key_that_would_not_work_is_refused(write_scenario, link, message):
    assert refusal(write_scenario(f"link: {link}")).startswith(message)


@pytest.mark.parametrize(
    ("more", "expected"),
    [
        ("", (33, -92, 0, 0)),
        (", background: {rate_hz: 10}", (33, -92, 0, 0.1)),
        (", background: {rate_hz: 10}, ieee80211p: {power_dbm: 20}", (20, -92, 0, 0.1)),
    ],
)
def test_the_defaults_of_80211p_follow_the_background(write_scenario, more, expected):
    link = load_file(write_scenario(f"link: {{radio: 80211p{more}}}")).document()["link"]
    names = ("power_dbm", "sensitivity_dbm", "retries", "expected_loss")
    assert tuple(link["ieee80211p"][name] for name in names) == expected


def test_a_new_radio_drops_the_files_keys_of_the_old_one_but_no_override(write_scenario):
    file = write_scenario("link: {preset: cv2x, loss: 0.1, mtu: 800}")
    link = load_file(file, ["link.radio=sidelink"]).document()["link"]
    assert link["mtu"] == 800
    assert link.keys().isdisjoint(OWN_KEYS["queue"])
    assert refusal(file, "link.loss=0.2", "link.radio=sidelink").startswith("link.loss: radio")


def test_a_resolved_scenario_reads_back_and_follows_a_new_radio(write_scenario):
    file = write_scenario("link: {radio: sidelink, background: {rate_hz: 5}}")
    values = load_file(file).document()
    assert values["link"]["background"] == {"rate_hz": 5, "bytes": 300}
    Path("resolved.yaml").write_text(format_document(values | {"derived": {"period_ns": 1}}))
    assert load_file("resolved.yaml").document() == values
    assert load_file("resolved.yaml", ["link.radio=queue"]).link.document() == (
        load_file(write_scenario("")).link.document()
    )


@pytest.mark.parametrize(
    ("rate_hz", "times"),
    [(10, (60, 100, 80)), (5, (100, 200, 160)), (3, (100, 100, 266)), (50, (20, 100, 20))],
)
def test_the_sidelinks_times_follow_the_rounds(write_scenario, rate_hz, times):
    file = write_scenario("link: {radio: sidelink}")
    own = load_file(file, [f"reporting.rate_hz={rate_hz}"]).link.sidelink
    assert (own.window_ms, own.period_ms, own.lifetime_ms) == times


@pytest.mark.parametrize(
    ("keys", "capacity"),
    [
        ("link: {radio: 80211p}", 288),
        ("link: {radio: 80211p}\nreporting: {rate_hz: 1}", 1000),
        ("link: {radio: 80211p, ieee80211p: {bit_rate_mbps: 12}}", 1000),
    ],
)
def test_a_sum_on_80211p_is_sized_for_what_the_air_can_carry(write_scenario, keys, capacity):
    assert load_file(write_scenario(keys)).reporting.capacity == capacity
