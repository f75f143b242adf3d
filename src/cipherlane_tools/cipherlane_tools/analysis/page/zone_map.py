# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The page's map: data for its script, of a bounded size, and one moment as a figure."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_tools.analysis import charts
from cipherlane_tools.analysis.applications import APPLICATIONS
from cipherlane_tools.analysis.page.blocks import Chart
from cipherlane_tools.analysis.reading.records import Records
from cipherlane_tools.analysis.reading.run import MOST_SNAPSHOTS, Run, Snapshot
from cipherlane_tools.analysis.stats import Floats

MOST_VALUES = 100_000  # over all layers, moments and zones
MOST_POSITIONS = 80_000  # over all moments
_STEP_M = 0.5  # of a vehicle's position
_MARGIN = 0.08


@dataclass(frozen=True)
class Layer:
    label: str
    values: Floats  # a row for each moment, a column for each zone; NaN where there is no result
    high_is_free: bool = False

    @property
    def top(self) -> float:
        return max(math.ceil(np.nan_to_num(self.values).max()), 1)


class ZoneMap:
    """Evenly spaced moments of a run that has at least one round."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._rsus = run.scenario.rsus
        zones = [(rsu.name, zone.name) for rsu in self._rsus for zone in rsu.zones]
        self._columns = {key: index for index, key in enumerate(zones)}
        self._snapshots = {each.number: each for each in run.snapshots}

        extra = [
            (a.record, *a.layer) for a in APPLICATIONS.values() if a.layer and run.records[a.record]
        ]
        self._numbers = self._choose_moments(MOST_VALUES // ((2 + len(extra)) * len(zones)))
        moments = np.array(self._numbers)
        results = np.hstack([own.at(moments).results for own in run.rounds.values()])
        count, mean_mps, count_sd, _ = np.where(np.isfinite(results), results, np.nan).transpose(
            2, 0, 1
        )
        self._layers = [
            Layer("Speed, m/s", mean_mps, True),
            Layer("Vehicles", count),
            *(Layer(label, self._grid(run.records[kind], field)) for kind, field, label in extra),
        ]
        # The first counts of a private run are mostly noise, and would always be the highest.
        doubt = np.maximum(count_sd, 1) ** 2
        self._busiest = int(np.nansum(self._layers[1].values / doubt, axis=1).argmax())

        centres = np.array([rsu.position for rsu in self._rsus])
        ranges = np.array([[rsu.range_m] for rsu in self._rsus])
        low, high = (centres - ranges).min(axis=0), (centres + ranges).max(axis=0)
        margin = _MARGIN * (high - low).max()
        self._low, self._high = low - margin, high + margin

    def data(self) -> dict[str, Any]:
        """Coordinates count from the map's corner, since a browser draws in single precision."""
        every = self._one_vehicle_in()
        return {
            "size": _plain(self._high - self._low),
            "ramp": charts.RAMP,
            "rsus": [
                {
                    "name": rsu.name,
                    "at": _plain(rsu.position - self._low),
                    "range": rsu.range_m,
                    "zones": [
                        {"name": z.name, "polygon": z.polygon and _plain(z.polygon - self._low)}
                        for z in rsu.zones
                    ],
                }
                for rsu in self._rsus
            ],
            "times": [self._caption(number) for number in self._numbers],
            "start": self._busiest,
            "layers": [
                {
                    "label": layer.label,
                    "top": layer.top,
                    "reversed": layer.high_is_free,
                    "values": _plain(layer.values),
                }
                for layer in self._layers
            ],
            "step": _STEP_M,
            "every": every,
            "vehicles": self._dots(every, equipped=True) if self._snapshots else [],
            "unequipped": [] if self._run.all_equipped else self._dots(every, equipped=False),
        }

    def chart(self) -> Chart:
        """The zones' speeds at the busiest moment."""
        speed, number = self._layers[0], self._numbers[self._busiest]
        dots = (self._positions(number, 1, equipped) for equipped in (True, False))
        figure = charts.map_chart(self._rsus, speed.values[self._busiest], speed.top, *dots)
        figure.axes[0].set_title(self._caption(number))
        legend = () if self._run.all_equipped else charts.VEHICLES
        return Chart("map", "Map", figure, legend)

    def _dots(self, every: int, equipped: bool) -> list[list[int]]:
        moments = (self._positions(number, every, equipped) - self._low for number in self._numbers)
        return [np.rint(each / _STEP_M).astype(int).ravel().tolist() for each in moments]

    def _choose_moments(self, most: int) -> list[int]:
        numbers = sorted(self._snapshots or self._run.numbers.tolist())
        # The traffic is recorded ahead, so a run that was cut off has some that nobody reported.
        last = self._run.last_played()
        numbers = [number for number in numbers if number <= last] or numbers
        return numbers[:: math.ceil(len(numbers) / max(1, min(most, MOST_SNAPSHOTS)))]

    def _grid(self, records: Records, field: str) -> Floats:
        rows = {number: index for index, number in enumerate(self._numbers)}
        grid = np.full((len(rows), len(self._columns)), np.nan)
        for record in records:
            values = zip(record.zones, getattr(record, field), strict=False)
            for zone, value in values if record.round in rows else ():
                if (record.rsu, zone) in self._columns and math.isfinite(value):
                    grid[rows[record.round], self._columns[record.rsu, zone]] = value
        return grid

    def _caption(self, number: int) -> str:
        if (time_s := self._run.traffic_time_s.get(number)) is None:
            return f"round {number}"
        return f"traffic time {time_s:,.1f} s"

    def _one_vehicle_in(self) -> int:
        total = sum(
            len(self._positions(n, 1, kind)) for n in self._numbers for kind in (True, False)
        )
        return max(1, math.ceil(total / MOST_POSITIONS))

    def _positions(self, number: int, every: int, equipped: bool) -> Floats:
        """Those on the map. The same vehicles are chosen at every moment, so none flickers."""
        snapshot: Snapshot | None = self._snapshots.get(number)
        if snapshot is None:
            return np.empty((0, 2))
        x, y, (west, south), (east, north) = snapshot.x, snapshot.y, self._low, self._high
        chosen = (west <= x) & (x <= east) & (south <= y) & (y <= north)
        chosen &= self._run.are_equipped(snapshot.vehicles) == equipped
        if every > 1:
            chosen &= snapshot.vehicles % every == 0
        return np.column_stack([x[chosen], y[chosen]])


def _plain(values: NDArray[Any]) -> list[Any]:
    """Nested lists for JSON: one decimal at most, and None for NaN."""
    if values.ndim > 1:
        return [_plain(row) for row in values]
    rounded = values.round(1).tolist()
    return [None if math.isnan(each) else int(each) if each % 1 == 0 else each for each in rounded]
