# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""How many vehicles' speeds a reader gets by subtracting one round from the next.

The reader is told how many reports each zone had in each round, and so when a vehicle came or
went. docs/explanation/audit.md gives the reasons.
"""

import math
from itertools import accumulate
from typing import Any

import numpy as np

from cipherlane_tools.analysis.reading import noisy
from cipherlane_tools.analysis.reading.rounds import COUNT, SPEED, Rounds, zone_sums
from cipherlane_tools.analysis.reading.run import Run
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
    own = run.rounds[rsu]
    own = own[own.closed | own.published]
    if not own.has_plaintexts.any():
        return None
    numbers, changes, speeds = own.number, own.changes[1:], own.changed_mps[1:]
    is_told = own.is_known | (own.closed & (own.counted == 0))
    counts = np.where(is_told[:, np.newaxis], own.plain_counted[..., COUNT], np.nan)
    follows = (np.diff(numbers) == 1) & (numbers[:-1] >= first_round)
    direction = np.diff(counts, axis=0)
    is_event = follows[:, np.newaxis] & (changes == 1) & np.isfinite(direction)
    readings = []
    for sums in (_published(run, own, counts), _decrypted(run, own, counts)):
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


def _published(run: Run, own: Rounds, counts: Floats) -> Floats:
    """Each round's sums of speeds, from the published means with the smoothing taken out."""
    means = own.results[..., SPEED]
    if not (noise := run.scenario.derived.noise):
        return means * counts
    # A mean is a ratio of two filtered sums. The counts give the lower one, without its rounding.
    rows = np.flatnonzero(own.published)
    numbers = own.number[rows]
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


def _decrypted(run: Run, own: Rounds, counts: Floats) -> Floats:
    """Each round's sums of speeds, as the key holder has them before it adds its own noise."""
    scenario = run.scenario
    if not scenario.derived.noise:
        return zone_sums(own.sum, scenario)[..., SPEED]
    seen, speeds = noisy.counts_and_speeds(own.sum, scenario).T.reshape(2, *counts.shape)
    # The count's noise is now known, and half of it is expected to be in the sum of speeds too.
    corrected: Floats = speeds - (seen - counts) * scenario.reporting.max_speed_mps / 2
    return corrected
