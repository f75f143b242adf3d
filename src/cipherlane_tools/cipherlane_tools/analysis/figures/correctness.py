# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What became of each round, and whether its decrypted sum was right."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_tools.analysis.reading import noisy
from cipherlane_tools.analysis.reading.run import Record, Round, Run

# A sum that left the RSU this soon before the TMC's bag ended may still have been on its way.
_IN_FLIGHT_NS = 1_000_000_000
_WRONG_LISTED = 20
_ROUNDING_STEPS = 1e-3  # what floating point may cost when a published mean is turned into a sum


@dataclass
class Outcomes:
    """Of all RSUs' rounds."""

    total: int = 0
    published: int = 0
    withheld: int = 0
    implausible: int = 0
    lost: int = 0
    pending: int = 0
    checked: int = 0
    wrong: list[Round] = field(default_factory=list)
    failed_at: Counter[str] = field(default_factory=Counter)  # lost or implausible, by RSU

    def summarize(self) -> dict[str, Any]:
        wrong = [{"rsu": entry.rsu, "round": entry.number} for entry in self.wrong]
        counts = {name: value for name, value in vars(self).items() if name != "failed_at"}
        return counts | checks(self.checked, wrong)


def checks(checked: int, wrong: list[dict[str, Any]]) -> dict[str, Any]:
    """The figures of any kind of sum. Each entry of `wrong` has a place, and then its `round`."""
    count = len(wrong) if checked else None
    return {"checked": checked, "wrong": count, "first_wrong": wrong[:_WRONG_LISTED]}


def count_outcomes(run: Run) -> Outcomes:
    outcomes = Outcomes()
    for entry in run.rounds():
        outcomes.published += entry.results is not None
        if entry.closed is None or not (entry.counted or entry.closed.sum_bytes):
            continue
        outcomes.total += 1
        if (right := is_right(entry, run)) is not None:
            outcomes.checked += 1
            if not right:
                outcomes.wrong.append(entry)
        if entry.results is not None:
            continue
        end_ns = run.recorded_until_ns.get(run.key_holder_of(entry.rsu))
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

    # Without ground truth, only the key holder's counters tell a refused sum from a lost one.
    refused = run.counter("sums_decrypted") - run.counter("results_published")
    unexplained = min(outcomes.lost, max(0, refused - outcomes.implausible))
    outcomes.implausible += unexplained
    outcomes.lost -= unexplained
    if run.missing:  # their results may be in the part that cannot be read
        outcomes.pending, outcomes.lost = outcomes.pending + outcomes.lost, 0
    return outcomes


def is_right(entry: Round, run: Run) -> bool | None:
    """None if the bags lack what it takes to check the round."""
    if run.scenario.derived.noise:
        return _is_right_with_noise(entry, run)
    if entry.sum is None or (expected := plaintext_sum(entry)) is None:
        return None
    tolerance = run.info.encryption["tolerance"]
    decrypted = entry.sum.values
    if len(decrypted) != len(expected) or np.abs(decrypted - expected).max() > tolerance:
        return False
    if entry.results is None:
        return True
    names = [zone.name for zone in run.rsus[entry.rsu].zones]
    by_zone = expected.reshape(len(names), -1)
    return (
        entry.results.reporters == entry.counted
        and [zone.name for zone in entry.results.zones] == names
        and all(
            agrees(zone, count, steps, run)
            for zone, (count, steps) in zip(
                entry.results.zones, by_zone[:, :2].tolist(), strict=True
            )
        )
        and (entry.fields is None or _fields_agree(entry.fields, entry.results, by_zone, run))
    )


def _is_right_with_noise(entry: Round, run: Run) -> bool | None:
    if entry.sum is None or entry.rsu_noise is None or entry.closed is None:
        return None
    expected = entry.rsu_noise
    if entry.counted:
        if (reports := _counted_reports(entry)) is None:
            return None
        weighted = noisy.weigh(reports, run.scenario).sum(axis=0)
        expected = expected + weighted if expected.shape == weighted.shape else weighted[:0]
    if not np.array_equal(entry.sum.values, expected):
        return False
    if entry.results is None or entry.smoothed is None:
        return True
    return len(entry.results.zones) == len(entry.smoothed) and all(
        agrees_with_noise(zone, count, speeds_mps, run)
        for zone, (count, speeds_mps) in zip(
            entry.results.zones, entry.smoothed.tolist(), strict=True
        )
    )


def agrees_with_noise(
    zone: Record, count: float, speeds_mps: float, run: Run, share: float = 1
) -> bool:
    """Whether a count, which was divided by `share`, and a mean agree with the smoothed sums."""
    if abs(zone.count * share - max(count, 0)) > (share < 1) / 2 + 0.5 + _ROUNDING_STEPS:
        return False
    top_mps = noisy.top_steps(run.scenario) * run.scenario.reporting.speed_step_mps
    return math.isnan(zone.mean_speed_mps) or (
        count > 0 and abs(zone.mean_speed_mps - min(max(speeds_mps / count, 0), top_mps)) < 1e-6
    )


def plaintext_sum(entry: Round) -> NDArray[np.int64] | None:
    reports = _counted_reports(entry)
    return None if reports is None else np.asarray(reports.sum(axis=0, dtype=np.int64))


def _counted_reports(entry: Round) -> NDArray[np.uint32] | None:
    counted = entry.counted_plaintexts()
    return counted.values if counted else None


def agrees(
    zone: Record,
    count: int,
    speed_steps: int,
    run: Run,
    withheld: bool = False,
    sums: int = 1,
) -> bool:
    """Whether a count and mean, made of so many decrypted values, agree with the plaintext."""
    tolerance = run.info.encryption["tolerance"] * sums
    if abs(zone.count - count) > tolerance:
        return False
    if withheld or zone.count < max(run.scenario.reporting.min_cohort, 1):
        return math.isnan(zone.mean_speed_mps)
    published_steps = zone.mean_speed_mps * zone.count / run.scenario.reporting.speed_step_mps
    return bool(abs(published_steps - speed_steps) <= tolerance + _ROUNDING_STEPS)


def _fields_agree(published: Record, results: Record, by_zone: NDArray[np.int64], run: Run) -> bool:
    shown = np.array([zone.count >= run.scenario.reporting.min_cohort for zone in results.zones])
    expected = np.where(shown[:, np.newaxis], by_zone[:, 2:], np.nan).ravel()
    tolerance = run.info.encryption["tolerance"]
    return (
        list(published.zones) == [zone.name for zone in results.zones]
        and list(published.fields) == [field.name for field in run.fields]
        and len(published.sums) == len(expected)
        and np.allclose(published.sums, expected, rtol=0, atol=tolerance, equal_nan=True)
    )
