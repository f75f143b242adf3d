# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The warning before a run of rounds, and its advice."""

import re
from dataclasses import replace

import pytest

from cipherlane_tools.costs import WORK
from cipherlane_tools.host import Air, Description
from cipherlane_tools.overload.air import Crowd
from cipherlane_tools.overload.rounds import Rounds
from cipherlane_tools.scenarios import load_scenario

pytestmark = pytest.mark.usefixtures("install")

PAPER = Description(
    {"reports_per_pad": 0, "pad_bytes": 0}, 100, 137_500, 0, {}, Air(0, 1, 0, 0, False)
)
# Round figures, near those of 6 Mbit/s.
SLOW = Air(300, 250, 8000, 14_000, False)
STREAM = Description({"reports_per_pad": 256, "pad_bytes": 8192}, 1, 70, 7, {}, SLOW)
DSRC = ["link.preset=dsrc", "encryption.profile=stream"]


def overloads(overrides, *, crowds, sizes=PAPER, runtime="udp", **costs_us):
    scenario = load_scenario("synthetic", ["encryption.profile=paper", *overrides])
    costs_us = {name: 1 for names in WORK.values() for name in names} | costs_us
    return list(Rounds(scenario, crowds, sizes, sizes.air, costs_us).warnings(runtime, cores=2))


def on_air(*crowd):
    return {"crowds": [Crowd(*crowd)], "sizes": STREAM}


@pytest.mark.parametrize(
    ("overrides", "load", "limit"),
    [
        (DSRC, on_air(300), "of the slots in the link's airtime (dsrc, 6 Mbit/s)"),
        (DSRC, on_air(240) | {"sizes": replace(STREAM, air=replace(SLOW, pad_us=30_000))}, "pads"),
        (DSRC, on_air(200, 200, 17), "for 17 joins a second"),
        ([*DSRC, "link.loss=0.1"], on_air(180, 180, 10), "for 10 joins a second"),
        ([*DSRC, "reporting.deadline_ms=20"], on_air(100), "miss the deadline of 20 ms"),
        (["link.pace_mbps=5"], {"crowds": [Crowd(1)]}, "a vehicle's pacing (5 Mbit/s)"),
        ([], {"crowds": [Crowd(20)], "runtime": "ros"}, "that DDS carries"),
        ([], {"crowds": [Crowd(10)] * 2, "encrypt": 9000}, "the fleet's CPU core"),
        ([], {"crowds": [Crowd(20)], "deserialize": 9000}, "the busiest RSU's CPU core"),
        ([], {"crowds": [Crowd(1)] * 20, "decrypt": 9000}, "the TMC's CPU core"),
        ([], {"crowds": [Crowd(3)] * 10, "add": 9000}, "this machine's 2 CPU cores"),
        ([], {"crowds": [Crowd(20)], "encrypt": 9000, "runtime": "sim"}, "slower than real time"),
        (["reporting.deadline_ms=10"], {"crowds": [Crowd(20)]}, "miss the deadline of 10 ms"),
        (["link.delay_ms=6000"], {"crowds": [Crowd(3)]}, "hold a report up for as much as 6000 ms"),
    ],
)
def test_the_tightest_limit_is_named_and_the_advice_removes_the_warning(overrides, load, limit):
    [warning] = overloads(overrides, **load)
    assert limit in warning
    assert overloads(overrides + re.findall(r"--set (\S+)", warning), **load) == []


def test_no_rate_helps_where_joins_alone_fill_the_air():
    [warning] = overloads(DSRC, **on_air(100, 100, 40))
    assert re.search("no rate fits, .*: joins alone fill the air$", warning)


def test_reports_that_are_too_long_for_any_rate_get_none():
    sizes = replace(PAPER, air=replace(SLOW, slot_us=200_000, pad_us=0))
    [warning] = overloads(["link.preset=dsrc"], crowds=[Crowd(1000)], sizes=sizes)
    assert warning.endswith("so use fewer vehicles, a lighter profile or a faster link")


def test_a_long_first_join_matters_only_in_a_short_run():
    overrides = [*DSRC, "reporting.rate_hz=1"]
    [warning] = overloads(overrides, **on_air(600, 600, 0, 30))
    assert warning.startswith("the first join needs so much of")
    assert overloads(overrides, **on_air(600, 600, 0, 3600)) == []


def test_a_load_that_fits_gets_no_warning():
    assert overloads(DSRC, **on_air(100, 100, 5)) == []


def test_a_head_start_is_no_cure_for_a_long_first_join():
    [warning] = overloads([*DSRC, "reporting.join_ahead_s=10"], **on_air(450, 450, 0, 25))
    assert "no rate fits" in warning


def test_a_low_rate_for_moving_traffic_comes_with_a_longer_head_start():
    sizes = replace(STREAM, air=replace(SLOW, slot_us=5000))
    [warning] = overloads(DSRC, crowds=[Crowd(100, 100, 2)], sizes=sizes)
    assert re.search(r"rate_hz=1 .*join_ahead_s=2$", warning)


def test_a_lower_rate_is_not_advised_with_less_than_its_default_deadline():
    [warning] = overloads(DSRC, **on_air(300))
    assert warning.endswith("--set reporting.rate_hz=5 --set reporting.deadline_ms=160")
