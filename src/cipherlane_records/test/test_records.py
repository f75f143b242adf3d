# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

from types import SimpleNamespace

import numpy as np
import pytest

import cipherlane_records as records
from cipherlane_records.upgrade import UNKNOWN_OUTCOME, FormatError, upgraded

RUN, END = "/cipherlane/run", "/cipherlane/end"


def test_topics_come_from_the_message_package():
    topic = records.TOPICS["TrafficFrame"]
    assert (topic.name, topic.truth) == ("/cipherlane/truth/traffic", True)
    assert topic.type == "cipherlane_msgs/msg/TrafficFrame"
    assert records.TOPICS["RunInfo"].latched


def test_every_topic_has_a_definition():
    assert {topic.type for topic in records.TOPICS.values()} <= set(records.typestore().types)


def test_a_record_is_little_endian_cdr():
    cdr = records.encode("TrafficClock", round=258, time_s=1.5)
    assert cdr.hex(" ", 4) == "00010000 02010000 00000000 00000000 0000f83f"


def test_a_cut_record_decodes_to_none():
    cdr = records.encode("RoleStatus", role="rsu", name="main", ready=True, counters=[], drops=[])
    assert records.decode("RoleStatus", cdr).name == "main"
    assert [size for size in range(len(cdr)) if records.decode("RoleStatus", cdr[:size])] == []


def stored(topics, *messages):
    return SimpleNamespace(
        topics=topics, messages=lambda wanted: (each for each in messages if each[0] in wanted)
    )


def test_only_a_bag_without_the_topic_for_an_end_gets_an_unknown_one():
    ((topic, _, cdr),) = upgraded(stored([RUN]), [END])
    assert (topic, records.decode("RunEnd", cdr).outcome) == (END, UNKNOWN_OUTCOME)
    assert list(upgraded(stored([RUN, END]), [END])) == []


@pytest.mark.parametrize("start", ["00010000 03000000", "00000000 00000003"])
def test_a_later_format_is_refused_in_either_byte_order(start):
    with pytest.raises(FormatError, match=r"format version 3, .* reads up to version 2"):
        list(upgraded(stored([RUN], (RUN, 0, bytes.fromhex(start))), [RUN]))


def upgrade_one(record, cdr, *others):
    topic = records.TOPICS[record].name
    ((_, _, new),) = upgraded(stored([topic], *others, (topic, 5, cdr)), [topic])
    return new


def test_results_of_format_1_are_exact_and_todays_are_left_alone():
    old = bytes.fromhex(
        "00010000050000006d61696e000000000000000007000000000000000500000002000000020000006e000000"
        "030000000000000000000000000029400500000073c3bc640000000002000000000000000000d03ff7ffffff"
        "ffffffff2c010000"
    )
    new = upgrade_one("ZoneResults", old)
    results = records.decode("ZoneResults", new)
    zones = [(z.name, z.mean_speed_mps, z.count_sd, z.mean_speed_sd_mps) for z in results.zones]
    assert (zones, results.decrypt_ns) == ([("n", 12.5, 0, 0), ("süd", 0.25, 0, 0)], 300)
    assert (results.header, np.isnan(results.time_s)) == (records.header_at(5), True)
    assert upgrade_one("ZoneResults", new) == new
    assert upgrade_one("ZoneResults", old[:50]) == old[:50]

    run = RUN, 0, b"derived:\n  period_ns: 200000000\n"
    clock = "/cipherlane/traffic_clock", 9, records.encode("TrafficClock", round=7, time_s=61.5)
    results = records.decode("ZoneResults", upgrade_one("ZoneResults", old, run, clock))
    assert (results.header, results.time_s) == (records.header_at(1_400_000_000), 61.5)


def test_the_applications_records_of_format_1_get_deviations_of_0():
    zone = {"rsu": "a", "round": 1, "zones": ["n"]}
    region = {
        "region": "r",
        "round": 1,
        "rsus": ["a"],
        "reporters": 3,
        "count": 3,
        "decrypted_ns": 9,
    }
    for record, added_bytes, fields in (
        ("RegionResult", 16, region | {"mean_speed_mps": 2, "count_sd": 0, "mean_speed_sd_mps": 0}),
        ("FieldResults", 16, zone | {"fields": ["f"], "sums": np.ones(1), "sums_sd": np.zeros(1)}),
        ("HardBraking", 8, zone | {"events": np.ones(1), "total": np.ones(1, "u8"), "total_sd": 0}),
    ):
        today = records.encode(record, header=records.header_at(5), time_s=np.nan, **fields)
        assert upgrade_one(record, today[:4] + today[28:-added_bytes]) == today
