# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The figures of a sweep's points, and their paired differences from the baseline."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cipherlane_tools.analysis.stats import flatten
from cipherlane_tools.experiments import estimates
from cipherlane_tools.experiments.estimates import Estimate
from cipherlane_tools.sweeps.grid import Run, Sweep

Figures = Mapping[str, float]
"""The numbers of a summary, by their dotted keys. True is 1, so its mean is a share of the runs."""


@dataclass(frozen=True)
class Point:
    labels: tuple[str, ...]
    finished: Mapping[Run, Figures]

    def estimate(self, figure: str) -> Estimate:
        return estimates.mean([each.get(figure, math.nan) for each in self.finished.values()])

    def total(self, figure: str) -> int:
        return int(sum(each.get(figure, 0) for each in self.finished.values()))

    def minus(self, other: "Point") -> "Point":
        """For each seed, the differences in those figures that both runs have."""
        theirs = {run.seed: figures for run, figures in other.finished.items()}
        return Point(
            self.labels,
            {
                run: {key: ours[key] - base[key] for key in ours.keys() & base.keys()}
                for run, ours in self.finished.items()
                if (base := theirs.get(run.seed)) is not None
            },
        )


def figures_of(summary: Mapping[str, Any]) -> Figures:
    return {
        key: int(value) if type(value) is bool else value
        for key, value in flatten(summary).items()
        if type(value) in (bool, int, float) and key != "format" and ".first_wrong." not in key
    }


def points_of(sweep: Sweep, figures: Mapping[str, Figures]) -> list[Point]:
    """`figures` are those of the finished runs, by name."""
    return [
        Point(runs[0].labels, {run: figures[run.name] for run in runs if run.name in figures})
        for runs in sweep.points
    ]


def differences(sweep: Sweep, points: list[Point]) -> list[Point]:
    """Each point minus its baseline: the point with the baseline's values, and else its own."""
    by_labels = {point.labels: point for point in points}
    found = []
    for point in points:
        base = tuple(map(sweep.baseline.get, sweep.keys, point.labels))
        if base != point.labels:
            found.append(point.minus(by_labels[base]))
    return found
