# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Works out who was in range, how far and in which zone, apart from the roles' code."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_scenario import Resolved
from cipherlane_scenario.geometry import in_polygon, in_range
from cipherlane_tools.analysis.reading.names import Vehicles
from cipherlane_tools.analysis.reading.records import Record
from cipherlane_tools.analysis.reading.rounds import (
    COUNT,
    DISTANCE_BINS,
    EXACT_SPEED,
    SPEED,
    STOPPED,
)
from cipherlane_tools.analysis.stats import Floats

_SLACK_M = 1.0  # more than rounding can move a point


def longest_range_m(scenario: Resolved) -> float:
    return max((rsu.range_m for rsu in scenario.rsus), default=0.0)


def place(
    frames: Sequence[Record], scenario: Resolved
) -> Iterator[tuple[str, int, Vehicles, NDArray[np.uint8], Floats]]:
    """For each RSU and round: the vehicles in range, their distance bins, and the zones' sums."""
    vehicles, all_x, all_y, all_speeds = (
        np.concatenate([getattr(each, name) for each in frames])
        for name in ("ids", "x", "y", "speed")
    )
    count, longest_m = len(frames), longest_range_m(scenario)
    frame_of = np.arange(count).repeat([len(each.ids) for each in frames])
    for rsu in scenario.rsus:
        (east, north), reach = rsu.position, rsu.range_m + _SLACK_M
        near = np.flatnonzero((east - reach <= all_x) & (all_x <= east + reach))
        near = near[in_range(rsu, all_x[near], all_y[near])]
        x, y, at = all_x[near], all_y[near], frame_of[near]
        inside = [np.flatnonzero(in_polygon(zone, x, y)) for zone in rsu.zones]
        cells = np.concatenate([at[own] * len(inside) + zone for zone, own in enumerate(inside)])
        summands = _summands(all_speeds[near[np.concatenate(inside)]], scenario)
        sums = np.empty((count * len(inside), 4))
        for column, values in summands.items():
            sums[:, column] = np.bincount(cells, values, len(sums))
        bins = np.hypot(x - east, y - north) * DISTANCE_BINS / longest_m
        own, bins = vehicles[near], np.minimum(bins, DISTANCE_BINS - 1).astype(np.uint8)
        edges = np.searchsorted(at, np.arange(count + 1)).tolist()
        for frame, start, end, total in zip(
            frames, edges, edges[1:], sums.reshape(count, -1), strict=False
        ):
            yield rsu.name, frame.round, own[start:end], bins[start:end], total


def _summands(speed: Floats, scenario: Resolved) -> dict[int, NDArray[Any] | None]:
    keys = scenario.reporting
    steps = np.floor(np.minimum(speed, keys.max_speed_mps) / keys.speed_step_mps + 0.5)
    return {
        COUNT: None,
        SPEED: steps * keys.speed_step_mps,
        STOPPED: speed < keys.stopped_below_mps,
        EXACT_SPEED: speed,
    }
