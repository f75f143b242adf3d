# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What became of each round, and whether its decrypted sum was right."""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from cipherlane_tools.analysis.run import Record, Round, Run
from cipherlane_tools.analysis.settings import Settings
from cipherlane_tools.analysis.stats import positions

# A sum that left the RSU this soon before the TMC's bag ended may still have been on its way.
_IN_FLIGHT_NS = 1_000_000_000
_ROUNDING_STEPS = 1e-3  # what floating point may cost when a published mean is turned into a sum


@dataclass
class Outcomes:
    total: int = 0
    published: int = 0
    withheld: int = 0
    implausible: int = 0
    lost: int = 0
    pending: int = 0
    checked: int = 0
    wrong: list[Round] = field(default_factory=list)
    failed_at: Counter[str] = field(default_factory=Counter)  # lost or implausible, by RSU


def count_outcomes(run: Run) -> Outcomes:
    outcomes = Outcomes()
    for entry in run.rounds():
        outcomes.published += entry.results is not None
        if entry.closed is None or not entry.counted:
            continue
        outcomes.total += 1
        if (right := is_right(entry, run.settings)) is not None:
            outcomes.checked += 1
            if not right:
                outcomes.wrong.append(entry)
        if entry.results is not None:
            continue
        decrypter = ("tmc", "tmc") if run.settings.needs_tmc else ("rsu", entry.rsu)
        end_ns = run.recorded_until_ns.get(decrypter)
        closed_ns = run.clocks.rsu_to_tmc(entry.rsu, entry.closed.closed_ns)
        if entry.closed.withheld:
            outcomes.withheld += 1
        elif entry.sum is not None and not entry.sum.published:
            outcomes.implausible += 1
            outcomes.failed_at[entry.rsu] += 1
        elif end_ns is None or closed_ns + _IN_FLIGHT_NS > end_ns:
            outcomes.pending += 1
        else:
            outcomes.lost += 1
            outcomes.failed_at[entry.rsu] += not run.missing

    # Without ground truth, only the TMC's counters tell a refused sum from a lost one.
    refused = run.counter("sums_decrypted", "tmc") - run.counter("results_published", "tmc")
    unexplained = min(outcomes.lost, max(0, refused - outcomes.implausible))
    outcomes.implausible += unexplained
    outcomes.lost -= unexplained
    if run.missing:  # their results may be in the part that cannot be read
        outcomes.pending, outcomes.lost = outcomes.pending + outcomes.lost, 0
    return outcomes


def is_region_right(result: Record, run: Run) -> bool | None:
    """Checks a RegionResult. None unless the bags have the plaintext of every report in it."""
    settings = run.settings
    if settings.inferred:
        return None
    reporters = count = speed_steps = hidden = zones = 0
    for rsu in result.rsus:
        entry = run.round(rsu, result.round)
        if entry is None or (expected := _plaintext_sum(entry)) is None:
            return None
        counts, steps = expected.reshape(-1, settings.values_per_zone)[:, :2].T
        reporters += entry.counted
        zones += len(counts)
        count += int(counts.sum())
        speed_steps += int(steps.sum())
        hidden += int(counts[counts < settings.min_cohort].sum())
    # The zones' own means, taken from the region's, would give away a few hidden vehicles.
    withheld = 0 < hidden < settings.min_cohort
    return (
        result.reporters == reporters
        and len(set(result.rsus)) == len(result.rsus)
        and _agrees(result, count, speed_steps, settings, withheld=withheld, sums=zones)
    )


def is_right(entry: Round, settings: Settings) -> bool | None:
    """None if the bags lack what it takes to check the round."""
    if entry.sum is None or (expected := _plaintext_sum(entry)) is None:
        return None
    tolerance = settings.encryption["tolerance"]
    decrypted = entry.sum.values
    if len(decrypted) != len(expected) or np.abs(decrypted - expected).max() > tolerance:
        return False
    if entry.results is None:
        return True
    names = [zone.name for zone in settings.rsus[entry.rsu].zones]
    by_zone = expected.reshape(len(names), -1)
    return (
        entry.results.reporters == entry.counted
        and [zone.name for zone in entry.results.zones] == names
        and all(
            _agrees(zone, count, steps, settings)
            for zone, (count, steps) in zip(
                entry.results.zones, by_zone[:, :2].tolist(), strict=True
            )
        )
        and (entry.fields is None or _fields_agree(entry.fields, entry.results, by_zone, settings))
    )


def _plaintext_sum(entry: Round) -> NDArray[np.int64] | None:
    if entry.closed is None or not entry.plaintexts:
        return None
    rows = positions(entry.closed.link, np.concatenate([each.link for each in entry.plaintexts]))
    if (rows < 0).any():
        return None
    values = np.concatenate([each.values for each in entry.plaintexts])
    total: NDArray[np.int64] = values[rows].sum(axis=0, dtype=np.int64)
    return total


def _agrees(
    zone: Record,
    count: int,
    speed_steps: int,
    settings: Settings,
    withheld: bool = False,
    sums: int = 1,
) -> bool:
    """Whether a count and mean, made of so many decrypted values, agree with the plaintext."""
    tolerance = settings.encryption["tolerance"] * sums
    if abs(zone.count - count) > tolerance:
        return False
    if withheld or zone.count < max(settings.min_cohort, 1):
        return math.isnan(zone.mean_speed_mps)
    published_steps = zone.mean_speed_mps * zone.count / settings.speed_step_mps
    return bool(abs(published_steps - speed_steps) <= tolerance + _ROUNDING_STEPS)


def _fields_agree(
    published: Record, results: Record, by_zone: NDArray[np.int64], settings: Settings
) -> bool:
    shown = np.array([zone.count >= settings.min_cohort for zone in results.zones])
    expected = np.where(shown[:, np.newaxis], by_zone[:, 2:], np.nan).ravel()
    tolerance = settings.encryption["tolerance"]
    return (
        list(published.zones) == [zone.name for zone in results.zones]
        and tuple(published.fields) == settings.fields
        and len(published.sums) == len(expected)
        and np.allclose(published.sums, expected, rtol=0, atol=tolerance, equal_nan=True)
    )
