# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Means over every round of a run, although the TMC publishes only some of them.

Rounds are withheld when traffic is light, so a mean of the published ones is far too high. Counts
tell how many vehicles each round hides, which bounds the mean, and ground truth gives it exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cipherlane_tools.analysis.reading.rounds import Rounds
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import Floats, Ints, mean
from cipherlane_tools.analysis.wording import figure

COUNT, SPEED, FIRST_FIELD = range(3)
"""The places of a zone's values in a report."""

OVER_RUN = (
    "Means are over all rounds, withheld ones too. Without ground truth, the published counts give "
    "only their bounds. Largest values are of the published rounds."
)
"""The caption of a table that has cells from `over_run`."""


@dataclass(frozen=True)
class Figure:
    """A value for each round."""

    shown: NDArray[np.bool_]
    least: Floats
    most: Floats
    true: Floats | None

    def through(self, rising: Callable[[Floats], Floats]) -> Figure:
        true = None if self.true is None else rising(self.true)
        return Figure(self.shown, rising(self.least), rising(self.most), true)

    def __add__(self, other: Figure) -> Figure:
        true = None if self.true is None or other.true is None else self.true + other.true
        least, most = self.least + other.least, self.most + other.most
        return Figure(self.shown & other.shown, least, most, true)


def over_run(values: Figure | None) -> tuple[float | str | None, str]:
    """Two cells of a table: the mean over all rounds or else its bounds, and what it rests on."""
    if values is None:
        return None, ""
    least, most = float(values.least.mean()), float(values.most.mean())
    basis = f"{values.shown.sum():,} of {len(values.shown):,} rounds published"
    if values.true is not None:
        return mean(values.true), basis + (", ground truth" if least < most else "")
    return least if least == most else f"{figure(least)} to {figure(most)}", basis


@dataclass(frozen=True)
class ZoneRounds:
    """One zone, with a row for each round of the run and a column for each value of a report."""

    rsu: str
    zone: str
    published: Floats  # NaN where it was not
    unseen: Floats  # the RSU's vehicles that are in no result: any of them may be in the zone
    plaintext: Floats | None  # the sums of all reports that were sent

    def figure(self, place: int, highest: float = 1) -> Figure:
        """The sum of a value that is from 0 to `highest` for each vehicle."""
        shown = np.isfinite(self.published[:, place])
        hidden = self.unseen + np.where(shown, 0, np.nan_to_num(self.published[:, COUNT]))
        least = np.nan_to_num(self.published[:, place])
        true = None if self.plaintext is None else self.plaintext[:, place]
        return Figure(shown, least, least + hidden * highest, true)


def traffic_rounds(run: Run) -> Ints:
    """Traffic is recorded ahead, so a run that was stopped has frames that it never played."""
    return run.traffic_rounds(run.last_played(or_sent=True))


def zone_rounds(run: Run) -> Iterator[ZoneRounds]:
    if not len(numbers := traffic_rounds(run)):
        return
    unrecorded = run.unrecorded_rsus()
    for name, rsu in run.rsus.items():
        own = run.rounds[name].at(numbers)
        count = own.results[..., :1]
        fields = np.where(np.isnan(count), np.nan, own.fields)
        # No figure takes the speeds from here.
        published = np.concatenate([count, np.full_like(count, np.nan), fields], axis=2)
        # With only the TMC's bag, a round without a result is taken to have been withheld.
        unseen = _unseen(own, run.scenario.reporting.min_cohort - 1 if name in unrecorded else 0)
        # A result with noise does not say how many reported.
        reporters = np.maximum(own.reporters, own.published & ~own.closed)
        is_whole = (own.plaintexts >= [own.reports_sent, own.counted, reporters]).all()
        for at, zone in enumerate(rsu.zones):
            true = own.plain_sent[:, at].astype(np.float64) if is_whole else None
            yield ZoneRounds(name, zone.name, published[:, at], unseen, true)


def _unseen(own: Rounds, presumed: int) -> Floats:
    in_range = np.maximum(own.sent_in_range, own.counted)
    in_result = np.where(own.reporters > 0, own.reporters, own.counted)
    unpublished = np.where(own.sent, in_range, np.maximum(in_range, presumed))
    return np.where(own.published, np.maximum(in_range - in_result, 0.0), unpublished)
