# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""How many vehicles' speeds a reader gets by subtracting one round from the next.

The reader is told how many reports each zone had in each round, and so when a vehicle came or
went. docs/explanation/audit.md gives the reasons.
"""

import math
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_tools.analysis.figures.estimates import stack
from cipherlane_tools.analysis.reading import noisy
from cipherlane_tools.analysis.reading.run import SPEED, Round, Run
from cipherlane_tools.analysis.stats import Floats, ratio

WITHIN_MPS = 0.5
AUDIT_KEYS = ("events", "speeds_recovered", "speeds_recovered_by_tmc", "speeds_guessed")

_REACH_MPS = WITHIN_MPS + 1e-6  # Five steps of 0.1 may come to more than 0.5.


def summarize_privacy(run: Run, first_round: int) -> dict[str, Any]:
    """What the scenario asked for, and what the audit found from `first_round` on."""
    asked = run.scenario.private.document() if run.scenario.private else {"epsilon": None}
    parts = [
        _events(run, rsu, first_round)
        for rsu in run.rsus
        if not run.info.is_round_trip and run.key_holder_of(rsu) in run.recorded_until_ns
    ]
    if not (audited := [each for each in parts if each is not None]):
        return asked | dict.fromkeys(AUDIT_KEYS)
    true, *readings = np.concatenate(audited, axis=1)
    hits = (np.abs(readings - true) <= _REACH_MPS).sum(axis=1)
    best = (
        hits.reshape(2, -1).max(axis=1).tolist()
    )  # Allowing for drift adds noise, if there is any.
    shares = [ratio(each, len(true)) for each in (*best, _best_guess(true))]
    return asked | dict(zip(AUDIT_KEYS, [len(true), *shares], strict=True))


def _best_guess(speeds: Floats) -> int:
    """How many of them the luckiest single speed would get."""
    ordered = np.sort(speeds)
    ends = np.searchsorted(ordered, ordered + 2 * _REACH_MPS, side="right")
    return int((ends - np.arange(len(ordered))).max(initial=0))


def _events(run: Run, rsu: str, first_round: int) -> Floats | None:
    """A column for each: the vehicle's speed, then two readings each by public and key holder."""
    entries = [each for each in run.rounds(rsu) if each.closed or each.results]
    if not any(each.plaintexts for each in entries):
        return None
    numbers = np.array([each.number for each in entries])
    counts, changes, speeds = _comings_and_goings(run, entries)
    follows = (np.diff(numbers) == 1) & (numbers[:-1] >= first_round)
    direction = np.diff(counts, axis=0)
    is_event = follows[:, np.newaxis] & (changes == 1) & np.isfinite(direction)
    readings = []
    for sums in (_published(run, entries, counts), _decrypted(run, entries, counts)):
        steps = np.diff(np.where(counts == 0, 0, sums), axis=0)
        drift = _drift(np.where(follows[:, np.newaxis] & (changes == 0), steps, np.nan))
        readings += [steps * direction, (steps - drift) * direction]
    possible = np.clip(readings, 0, run.scenario.reporting.max_speed_mps)
    return np.array([each[is_event] for each in (speeds, *possible)])


def _drift(quiet: Floats) -> Floats:
    """What the others' speeding up adds to each step, going by the quiet steps on either side."""
    padded = np.pad(quiet, ((1, 1), (0, 0)), constant_values=np.nan)
    sides = np.array([padded[:-2], padded[2:]])
    drift: Floats = np.nansum(sides, axis=0) / np.maximum(np.isfinite(sides).sum(axis=0), 1)
    return drift


def _comings_and_goings(run: Run, entries: Sequence[Round]) -> tuple[Floats, Floats, Floats]:
    """Each zone's counted reports by round, with NaN if they are unknown. Then, from each round to
    the next, how many vehicles came or went, and the sum of their speeds.
    """
    zones, width = len(run.rsus[entries[0].rsu].zones), run.values_per_zone
    reports = [each.counted_plaintexts() for each in entries]
    known = [(row, each) for row, each in enumerate(reports) if each is not None]
    cells, vehicles, steps = [np.empty(0, np.int64)], [np.empty(0, np.int32)], [np.empty(0)]
    for row, each in known:
        report, zone = np.nonzero(each.values[:, ::width])
        cells.append(row * zones + zone)
        vehicles.append(each.vehicles[report])
        steps.append(each.values[report, zone * width + 1].astype(np.float64))
    cell, size = np.concatenate(cells), (len(entries) + 1) * zones
    speed_mps = np.concatenate(steps) * run.scenario.reporting.speed_step_mps
    stays = np.concatenate(vehicles).astype(np.int64) * size + cell
    came, went = ~np.isin(stays - zones, stays), ~np.isin(stays + zones, stays)

    def by_cell(at: NDArray[np.int64], weights: Floats | None = None) -> Floats:
        return np.bincount(at, weights, size).astype(np.float64).reshape(-1, zones)[:-1]

    counts = by_cell(cell)
    is_empty = np.array([each.closed is not None and not each.counted for each in entries])
    counts[~is_empty & [each is None for each in reports]] = np.nan
    changed = np.concatenate([cell[came], cell[went] + zones])
    speeds = by_cell(changed, np.concatenate([speed_mps[came], speed_mps[went]]))
    return counts, by_cell(changed)[1:], speeds[1:]


def _published(run: Run, entries: Sequence[Round], counts: Floats) -> Floats:
    """Each round's sums of speeds, from the published means with the smoothing taken out."""
    results = (each.results and [z.mean_speed_mps for z in each.results.zones] for each in entries)
    means = stack(results, counts.shape[1])
    if not (noise := run.scenario.derived.noise):
        return means * counts
    # A mean is a ratio of two filtered sums. The counts give the lower one, without its rounding.
    rows = np.flatnonzero([each.results is not None for each in entries])
    numbers = np.array([entries[row].number for row in rows], np.int64)
    decay = math.exp(-run.period_ns / 1e9 / noise.smoothing_s)
    kept = decay ** np.diff(numbers, prepend=numbers[:1])
    now, count, sums = means[rows], np.nan_to_num(counts[rows]), np.full_like(counts, np.nan)
    steps = zip(kept, count, strict=True)
    weights = accumulate(steps, lambda old, s: s[0] * old + s[1], initial=np.zeros(counts.shape[1]))
    filtered = np.array(list(weights))
    before = np.concatenate([now[:1], now[:-1]])
    before = np.where(np.isnan(before), now, before)
    sums[rows] = now * filtered[1:] - kept[:, np.newaxis] * before * filtered[:-1]
    return sums


def _decrypted(run: Run, entries: Sequence[Round], counts: Floats) -> Floats:
    """Each round's sums of speeds, as the key holder has them before it adds its own noise."""
    zones, scenario = counts.shape[1], run.scenario
    values = stack((each.sum and each.sum.values for each in entries), zones * run.values_per_zone)
    if not scenario.derived.noise:
        return run.zone_sums(values)[:, SPEED].reshape(counts.shape)
    seen, speeds = noisy.counts_and_speeds(values, scenario).T.reshape(2, *counts.shape)
    # The count's noise is now known, and half of it is expected to be in the sum of speeds too.
    corrected: Floats = speeds - (seen - counts) * scenario.reporting.max_speed_mps / 2
    return corrected
