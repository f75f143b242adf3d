# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A run is read in chunks. Neither their size nor the order of the records changes a figure."""

import random
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from cipherlane_records import TOPICS, decode, typestore
from cipherlane_tools.analysis import load, read_run, write_outputs
from cipherlane_tools.analysis.reading import gathering, records, runs
from cipherlane_tools.analysis.reading.names import Names
from cipherlane_tools.analysis.stats import Sample

FRAMES = ("rounds", "zones", "accuracy")
NAMES = ["a", "", "abc", "abcd", "1", "交差点", "x" * 255, "y" * 256, "\x01", "a"]


@pytest.fixture
def varied(recording):
    for number in range(60):
        sent = ("a", "ab", "abc", "bc", "abc")[number % 5]
        counted = "a" if number % 7 == 6 and "a" in sent else None
        recording.round(number, sent, counted, 10 + number % 9, guest=number % 4 == 3)
        recording.applications(number)
    recording.remove("RegionResult")  # Its wrong rounds are listed as they were recorded.
    return recording


@pytest.mark.parametrize("order", ["recorded", "one late", "shuffled"])
def test_small_chunks_give_the_figures_of_one_chunk(varied, monkeypatch, order):
    whole = load(varied.write("whole"))
    assert whole.summary["privacy"]["events"] > 20
    if order == "one late":
        first = next(each for each in varied.records if each[0] == "ZoneResults")
        varied.records.sort(key=lambda each: each is first)
    elif order == "shuffled":
        random.Random(1).shuffle(varied.records)
    monkeypatch.setattr(gathering, "CHUNK_BYTES", 4000)
    monkeypatch.setattr(records, "_IN_MEMORY_BYTES", 500)
    chunked = load(varied.write("chunked"))
    assert chunked.summary == whole.summary
    for name in FRAMES:
        pd.testing.assert_frame_equal(getattr(chunked, name), getattr(whole, name))
    pd.testing.assert_frame_equal(chunked.applications["queues"], whole.applications["queues"])


def test_memory_does_not_grow_with_the_reports(recording):
    links, peaks = np.arange(2000), []
    for rounds in (range(100), range(100, 400)):
        for number in rounds:
            for kind in ("ReportsSent", "RsuRound"):
                recording.add(kind, number * 100, rsu="main", round=number, link=links)
        bag = recording.write(f"until_{rounds.stop}")
        tracemalloc.start()
        counted = read_run([bag]).rounds["main"].counted.sum()
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert counted == len(links) * rounds.stop
    assert peaks[1] < 1.2 * peaks[0]


def test_a_round_beyond_any_clock_is_left_out(recording, summary_of):
    recording.round(0)
    recording.add("RsuRound", 9, rsu="main", round=2**64 - 1)
    summary = summary_of(recording.write())
    assert summary["missing"] == [
        "1 left out on /cipherlane/rounds: its round is beyond any clock."
    ]
    assert summary["rounds"]["checked"] == 1


def test_a_watcher_sees_the_reading_come_to_its_end(varied, monkeypatch, tmp_path):
    monkeypatch.setattr(runs, "_BYTES_A_STEP", 10_000)
    shares = []
    write_outputs([varied.write()], tmp_path / "out", watch=lambda _, share: shares.append(share))
    assert len(shares) > 3
    assert shares == sorted(set(shares))
    assert shares[-1] == 1


def test_counted_values_have_the_percentiles_of_repeated_ones():
    values, counts = np.array([3.0, 0.5, 9.0, 3.0, 2.0]), np.array([4, 1, 2, 90, 7])
    levels = np.linspace(0, 100, 401)
    expected = np.percentile(values.repeat(counts), levels)
    assert Sample(values, counts).percentiles(levels) == pytest.approx(expected, rel=1e-12)


def serialized(recording, kind, names, little_endian=True):
    numbers = np.arange(len(names)) + 1
    if kind == "ReportsTruth":
        fields = {"rsu": "main", "link": numbers, "vehicle": names, "values": numbers}
    else:
        fields = {"ids": names, "x": numbers, "y": -numbers, "speed": numbers / 3}
    recording.add(kind, 0, round=7, **fields)
    record = recording.records[-1][2]
    return bytes(typestore().serialize_cdr(record, TOPICS[kind].type, little_endian=little_endian))


def assert_as_rosbags(names, kind, cdr):
    ours, theirs = names.decode(kind, cdr), decode(kind, cdr)
    for field, value in vars(ours).items():
        expected = getattr(theirs, field)
        numbered = field in ("ids", "vehicle")
        np.testing.assert_array_equal(value, names.numbers_of(expected) if numbered else expected)


@pytest.mark.parametrize("little_endian", [True, False])
@pytest.mark.parametrize("kind", ["TrafficFrame", "EquippedFrame", "ReportsTruth"])
def test_names_are_decoded_as_rosbags_decodes_them(recording, kind, little_endian):
    names = Names()
    for count in (*range(len(NAMES) + 1), len(NAMES), 3):
        assert_as_rosbags(names, kind, serialized(recording, kind, NAMES[:count], little_endian))


@pytest.mark.parametrize("kind", ["TrafficFrame", "ReportsTruth"])
def test_damaged_names_are_refused_or_decoded_as_rosbags_does(recording, kind):
    names, cdr = Names(), serialized(recording, kind, NAMES[:6])
    assert not any(names.decode(kind, cdr[:size]) for size in range(len(cdr)))
    for at in range(len(cdr)):
        for byte in (0, 1, 5, 0xFF):
            damaged = cdr[:at] + bytes([byte]) + cdr[at + 1 :]
            if names.decode(kind, damaged):
                assert_as_rosbags(names, kind, damaged)
