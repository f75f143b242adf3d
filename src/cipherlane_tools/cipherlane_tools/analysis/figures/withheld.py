# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Means over every round of a run, although the TMC publishes only some of them.

Rounds are withheld when traffic is light, so a mean of the published ones is far too high. Counts
tell how many vehicles each round hides, which bounds the mean, and ground truth gives it exactly.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from cipherlane_tools.analysis.reading.run import Round, Run
from cipherlane_tools.analysis.stats import Floats, mean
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


def traffic_rounds(run: Run) -> list[int]:
    """Traffic is recorded ahead, so a run that was stopped has frames that it never played."""
    entries = list(run.rounds())
    known = {*run.traffic_time_s, *(entry.number for entry in entries)}
    played = [each.number for each in entries if each.sent or each.closed or each.results]
    last = max(played, default=-1)
    return [each for each in sorted(known) if each <= last]


def zone_rounds(run: Run) -> Iterator[ZoneRounds]:
    if not (rounds := traffic_rounds(run)):
        return
    unrecorded = run.unrecorded_rsus()
    for name, rsu in run.rsus.items():
        entries = [run.round(name, number) or Round(name, number) for number in rounds]
        shape = len(rsu.zones), run.values_per_zone
        published = np.array([_published(entry, shape) for entry in entries])
        # With only the TMC's bag, a round without a result is taken to have been withheld.
        presumed = run.scenario.reporting.min_cohort - 1 if name in unrecorded else 0
        unseen = np.array([_unseen(entry, presumed) for entry in entries], np.float64)
        plaintext = _plaintext(entries, shape)
        for at, zone in enumerate(rsu.zones):
            true = None if plaintext is None else plaintext[:, at]
            yield ZoneRounds(name, zone.name, published[:, at], unseen, true)


def _published(entry: Round, shape: tuple[int, int]) -> Floats:
    """But for the speeds, which no figure takes from here."""
    values = np.full(shape, np.nan)
    if entry.results is not None and len(entry.results.zones) == shape[0]:
        values[:, COUNT] = [zone.count for zone in entry.results.zones]
        fields = values[:, FIRST_FIELD:]
        if entry.fields is not None and entry.fields.sums.size == fields.size:
            fields[:] = entry.fields.sums.reshape(fields.shape)
    return values


def _unseen(entry: Round, presumed: int) -> int:
    in_range: int = max(sum(each.in_range for each in entry.sent), entry.counted)
    if entry.results is None:
        return in_range if entry.sent else max(in_range, presumed)
    return max(in_range - (int(entry.results.reporters) or entry.counted), 0)


def _plaintext(entries: Sequence[Round], shape: tuple[int, int]) -> Floats | None:
    """None unless the bags have the plaintext of every report that they know of."""
    sums = np.zeros((len(entries), *shape))
    for total, entry in zip(sums, entries, strict=True):
        # A result with noise does not say how many reported.
        reporters = 0 if entry.results is None else entry.results.reporters or entry.closed is None
        known = max(entry.reports_sent, entry.counted, reporters)
        if sum(len(each.link) for each in entry.plaintexts) < known:
            return None
        for each in entry.plaintexts:
            total += each.values.sum(axis=0).reshape(shape)
    return sums
