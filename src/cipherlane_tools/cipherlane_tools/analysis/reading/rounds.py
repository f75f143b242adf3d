# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A round's records while they are gathered, and the columns that remain of them."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_scenario import Resolved
from cipherlane_tools.analysis.reading.names import Vehicles
from cipherlane_tools.analysis.reading.records import Record
from cipherlane_tools.analysis.stats import Bools, Floats, Ints, positions, rows

DISTANCE_BINS = 10  # of equal width, from an RSU out to the longest range of any
COUNT, SPEED, STOPPED, EXACT_SPEED = range(4)
"""The columns of a zone's sums. Speeds are in m/s, and `SPEED` adds them as they are reported."""
RESULT = ("count", "mean_speed_mps", "count_sd", "mean_speed_sd_mps")
"""The columns of a zone's result."""


@dataclass(slots=True)
class Round:
    """All that was recorded about one round at one RSU. Any part may be missing."""

    rsu: str
    number: int
    in_range: Vehicles | None = None  # the traffic's equipped vehicles
    distance_bins: NDArray[np.uint8] | None = None  # of each of those
    of_equipped: Floats | None = None  # their true sums, a row a zone
    of_all: Floats | None = None  # and with the vehicles that are not equipped
    sent: list[Record] = field(default_factory=list)  # a ReportsSent from each fleet or guest
    plaintexts: list[Record] = field(default_factory=list)  # and a ReportsTruth
    closed: Record | None = None  # RsuRound
    sum: Record | None = None  # SumTruth
    rsu_noise: NDArray[np.int64] | None = None  # of a NoiseTruth
    key_holder_noise: NDArray[np.int64] | None = None
    results: Record | None = None  # ZoneResults
    fields: Record | None = None  # FieldResults


@dataclass
class Rounds:
    """One RSU's rounds in order, a row each. Nothing in it grows with the number of vehicles.

    What the bags lack, or what does not fit the RSU's zones, is NaN, 0 or False.
    """

    number: Ints

    has_traffic: Bools
    in_range: Ints  # the traffic's equipped vehicles
    guests: Ints  # the others that reported, which only their plaintexts reveal
    of_equipped: Floats  # the true sums of both, by zone
    of_all: Floats  # and with the vehicles that are not equipped
    by_distance: Ints  # in each bin: how many of `in_range` were counted, and then all of them

    sent: Bools  # whether any fleet or guest recorded the round
    sent_in_range: Ints  # as those saw it
    reports_sent: Ints
    packets: Ints
    bytes: Ints
    sampled_ns: Ints  # the earliest of the first sender that had a report

    closed: Bools
    closed_ns: Ints
    counted: Ints
    has_sum: Bools
    withheld: Bools
    timed: Ints  # the reports whose whole way is known
    stages_ns: Floats  # their totals, in the order of `journeys.TOTALLED`

    has_plaintexts: Bools
    plaintexts: Ints  # how many
    plain_sent: Ints  # their sum, by zone
    plain_counted: Ints  # the sum of those that were counted
    is_known: Bools  # whether every counted report is among them
    weighted: Ints  # with noise: the sum of what the counted vehicles encrypted
    changes: Ints  # by zone: the counted vehicles that came or went since the row before
    changed_mps: Floats  # the sum of their speeds

    decrypted: Bools
    refused: Bools
    sum: Floats
    has_noise: Bools
    rsu_noise: Floats
    key_holder_noise: Floats

    published: Bools
    decrypted_ns: Ints
    reporters: Ints
    results: Floats  # by zone: RESULT
    has_fields: Bools
    fields: Floats  # by zone
    misnamed: Bools  # whether the results or the fields have other names than the scenario
    smoothed: Floats  # with noise, by zone: the count and sum of speeds that should be published

    def __len__(self) -> int:
        return len(self.number)

    def __getitem__(self, chosen: Any) -> Rounds:
        return Rounds(**rows(vars(self), chosen))

    def at(self, numbers: Ints) -> Rounds:
        """These rounds, whether the RSU has a record of them or not."""
        if np.array_equal(numbers, self.number):
            return self
        found, columns = positions(numbers, self.number), dict[str, Any]()
        for name, own in vars(self).items():
            blank = np.full((1, *own.shape[1:]), np.nan if own.dtype.kind == "f" else 0, own.dtype)
            columns[name] = np.concatenate([own, blank])[found]
        columns["number"] = numbers
        return Rounds(**columns)


def zone_sums(by_zone: NDArray[Any], scenario: Resolved) -> Floats:
    """From sums of reports to COUNT and the other columns. Without that field, none is stopped."""
    sums = np.zeros((*by_zone.shape[:-1], 4))
    sums[..., COUNT] = by_zone[..., 0]
    sums[..., SPEED] = sums[..., EXACT_SPEED] = by_zone[..., 1] * scenario.reporting.speed_step_mps
    for place, each in enumerate(scenario.reporting.fields, 2):
        if each.name == "stopped":
            sums[..., STOPPED] = by_zone[..., place]
    return sums
