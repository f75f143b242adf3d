# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What became of each round, and whether its decrypted sum was right."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from cipherlane_tools.analysis.reading import noisy
from cipherlane_tools.analysis.reading.rounds import Rounds
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import Bools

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
    wrong: list[dict[str, Any]] = field(default_factory=list)
    failed_at: Counter[str] = field(default_factory=Counter)  # lost or implausible, by RSU

    def summarize(self) -> dict[str, Any]:
        counts = {name: value for name, value in vars(self).items() if name != "failed_at"}
        return counts | checks(self.checked, self.wrong)


def checks(checked: int, wrong: list[dict[str, Any]]) -> dict[str, Any]:
    """The figures of any kind of sum. Each entry of `wrong` has a place, and then its `round`."""
    count = len(wrong) if checked else None
    return {"checked": checked, "wrong": count, "first_wrong": wrong[:_WRONG_LISTED]}


def count_outcomes(run: Run) -> Outcomes:
    outcomes = Outcomes()
    for rsu, own in run.rounds.items():
        outcomes.published += int(own.published.sum())
        summed = own.closed & ((own.counted > 0) | own.has_sum)
        checked, right = check_rounds(run, own)
        outcomes.total += int(summed.sum())
        outcomes.checked += int((summed & checked).sum())
        wrong = own.number[summed & checked & ~right].tolist()
        outcomes.wrong += [{"rsu": rsu, "round": number} for number in wrong]
        end_ns = run.recorded_until_ns.get(run.key_holder_of(rsu))
        for row in np.flatnonzero(summed & ~own.published):
            closed_ns = run.clocks.rsu_to_tmc(rsu, int(own.closed_ns[row]))
            if own.withheld[row]:
                outcomes.withheld += 1
            elif own.refused[row]:
                outcomes.implausible += 1
                outcomes.failed_at[rsu] += 1
            elif end_ns is None or closed_ns + _IN_FLIGHT_NS > end_ns:
                outcomes.pending += 1
            else:
                outcomes.lost += 1
                outcomes.failed_at[rsu] += not run.missing

    # Without ground truth, only the key holder's counters tell a refused sum from a lost one.
    refused = run.counter("sums_decrypted") - run.counter("results_published")
    unexplained = min(outcomes.lost, max(0, refused - outcomes.implausible))
    outcomes.implausible += unexplained
    outcomes.lost -= unexplained
    if run.missing:  # their results may be in the part that cannot be read
        outcomes.pending, outcomes.lost = outcomes.pending + outcomes.lost, 0
    return outcomes


def check_rounds(run: Run, own: Rounds) -> tuple[Bools, Bools]:
    """For each round: whether the bags have what it takes to check it, and whether it was right."""
    count, mean_mps, plain = own.results[..., 0], own.results[..., 1], own.plain_counted
    if run.scenario.derived.noise:
        checked = own.decrypted & own.has_noise & own.closed & (own.is_known | (own.counted == 0))
        agreeing = agrees_with_noise(
            count, mean_mps, own.smoothed[..., 0], own.smoothed[..., 1], run
        )
        shown = (agreeing | np.isnan(own.smoothed[..., 0])).all(axis=1)
        return checked, (own.sum == own.rsu_noise + own.weighted).all(axis=(1, 2)) & shown

    tolerance = run.info.encryption.get("tolerance", 0)
    is_large = (count >= run.scenario.reporting.min_cohort)[..., np.newaxis]
    expected = np.where(is_large, plain[..., 2:], np.nan)
    fields = np.isclose(own.fields, expected, rtol=0, atol=tolerance, equal_nan=True)
    shown = (
        (own.reporters == own.counted)
        & ~own.misnamed
        & agrees(count, mean_mps, plain[..., 0], plain[..., 1], run).all(axis=1)
        & (fields.all(axis=(1, 2)) | ~own.has_fields)
    )
    right = (np.abs(own.sum - plain) <= tolerance).all(axis=(1, 2)) & (shown | ~own.published)
    return own.decrypted & own.is_known, right


def agrees_with_noise(
    count: Any, mean_mps: Any, true_count: Any, speeds_mps: Any, run: Run, share: float = 1
) -> Any:
    """Whether counts, which were divided by `share`, and means agree with the smoothed sums."""
    slack = (share < 1) / 2 + 0.5 + _ROUNDING_STEPS
    top_mps = noisy.top_steps(run.scenario) * run.scenario.reporting.speed_step_mps
    true_mps = np.clip(speeds_mps / np.where(true_count > 0, true_count, np.nan), 0, top_mps)
    is_near = np.isnan(mean_mps) | (np.abs(mean_mps - true_mps) < 1e-6)
    return is_near & (np.abs(count * share - np.maximum(true_count, 0)) <= slack)


@np.errstate(all="ignore")  # A damaged mean may be infinite.
def agrees(
    count: Any,
    mean_mps: Any,
    true_count: Any,
    speed_steps: Any,
    run: Run,
    withheld: bool = False,
    sums: int = 1,
) -> Any:
    """Whether counts and means, made of so many decrypted values, agree with the plaintext."""
    tolerance = run.info.encryption.get("tolerance", 0) * sums
    is_hidden = withheld | (count < max(run.scenario.reporting.min_cohort, 1))
    published_steps = mean_mps * count / run.scenario.reporting.speed_step_mps
    is_near = np.abs(published_steps - speed_steps) <= tolerance + _ROUNDING_STEPS
    return (np.abs(count - true_count) <= tolerance) & np.where(
        is_hidden, np.isnan(mean_mps), is_near
    )
