# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The audit, on rounds whose reports are known. a drives at 10 m/s, b at 20, c at 6 and g at 4."""

import dataclasses
import math
from operator import itemgetter

import numpy as np
import pytest

from cipherlane_tools.analysis import headline, upgrade_summary

KEYS = ("events", "speeds_recovered", "speeds_recovered_by_tmc", "speeds_guessed")


def play(recording, *counted):
    for number, names in enumerate(counted):
        if names:
            recording.round(number, counted=names, guest=True)


@pytest.fixture
def audit(recording, summary_of):
    return lambda: itemgetter(*KEYS)(summary_of(recording.write())["privacy"])


def test_a_withheld_mean_hides_a_speed_from_all_but_the_tmc(recording, audit):
    play(recording, "abc", "ab", "abc", "bc")  # a leaves `east` too, where it was alone
    assert audit() == (4, 3 / 4, 1, 2 / 4)


def test_a_withheld_sum_hides_a_speed_from_the_tmc(recording, audit):
    play(recording, "bc", "b")
    assert audit() == (1, 0, 0, 1)


@pytest.mark.parametrize("counted", [("bc", "bc"), ("bc", "bg"), ("bcg", "", "bc"), ("b", "bcg")])
def test_an_event_is_one_vehicle_between_consecutive_rounds(recording, audit, counted):
    play(recording, *counted)
    assert audit() == (0, None, None, None)


@pytest.mark.parametrize("lacking", [("ReportsTruth",), ("SumTruth", "ZoneResults")])
def test_nothing_is_claimed_without_the_truth_or_the_tmc(recording, audit, lacking):
    play(recording, "abc", "ab")
    recording.remove(*lacking)
    assert audit() == (None,) * 4


def test_smoothing_alone_hides_nothing(recording, audit):
    """The results have a private run's filter and none of its noise, with one round lost.

    The sums have only such noise as the true count gives away.
    """
    recording.scenario["reporting"]["max_speed_mps"] = 20
    noise = {"sigma": 1, "scale": 100, "field_scale": 50, "zones": 2, "braking_rounds": 50}
    recording.scenario["privacy"] = {"epsilon": 4}
    recording.damage["derived"] = {"noise": noise | {"smoothing_s": 8.0}}
    speeds, decay = {"b": 20, "c": 6, "g": 4}, math.exp(-0.1 / 8)
    count = total = 0
    for number, names in enumerate(["bc"] * 9 + ["", "bc", "bc", "bcg", "bcg", "cg", "bcg", "bg"]):
        count = decay * count + len(names)
        total = decay * total + sum(map(speeds.get, names))
        if names:
            recording.round(number, counted=names, guest=True)
            first, other = recording.records[-1][2].zones
            smoothed = dataclasses.replace(first, mean_speed_mps=total / count)
            recording.edit("ZoneResults", zones=[smoothed, other])
            fast, added = 5 * sum(map(speeds.get, names)), 70 * number**2
            recording.edit(
                "SumTruth", values=np.array([100 * len(names) - fast, fast, 0, 0]) + added
            )
    assert audit()[:3] == (4, 1, 1)


def test_a_summary_from_before_the_audit_still_has_a_headline(recording, summary_of):
    play(recording, "abc", "ab")
    summary = summary_of(recording.write())
    assert headline(summary).startswith("Tracks ")
    assert "Differencing recovers 100%" in headline(summary)
    for key in ("privacy", "holds_tracks", "shared"):
        del summary[key]
    assert headline(upgrade_summary(summary)).startswith("Sums ")
