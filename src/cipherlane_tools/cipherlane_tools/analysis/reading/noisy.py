# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A private run's sums, worked out from its ground truth apart from the roles' code."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from cipherlane_scenario import Resolved
from cipherlane_scenario.noise import first_count_sd
from cipherlane_tools.analysis.reading.rounds import RESULT, Rounds
from cipherlane_tools.analysis.stats import Floats

_STOPPED_IN_FLAG = 0.8  # of a stopped vehicle's weight
_STOPPED_IN_PAIR = 0.6


def top_steps(scenario: Resolved) -> int:
    reporting = scenario.reporting
    return max(math.floor(reporting.max_speed_mps / reporting.speed_step_mps + 0.5), 1)


def weigh(plain: NDArray[np.uint32], scenario: Resolved) -> NDArray[np.int64]:
    """What vehicles encrypt for these plain reports, by report and zone."""
    noise, fields = scenario.derived.noise, scenario.reporting.fields
    assert noise
    zones = plain.astype(np.int64)
    zones *= zones[..., :1].cumsum(axis=1) <= noise.zones
    pair = zones[..., 0] * noise.scale
    for at, field in enumerate(fields, 2):
        if field.name == "stopped":
            pair[zones[..., at] > 0] = round(_STOPPED_IN_PAIR * noise.scale)
            zones[..., at] *= round(_STOPPED_IN_FLAG * noise.scale)
        else:
            most = math.floor(field.max / field.step + 0.5)
            zones[..., at] = (zones[..., at] * noise.field_scale + most // 2) // most
    top = top_steps(scenario)
    zones[..., 1] = np.minimum((zones[..., 1] * noise.scale + top // 2) // top, pair)
    zones[..., 0] = pair - zones[..., 1]
    return zones


def counts_and_speeds(weighted: Floats | NDArray[np.int64], scenario: Resolved) -> Floats:
    """From one RSU's weighted sums, a row for each zone: its count and its sum of speeds in m/s."""
    noise, fields = scenario.derived.noise, scenario.reporting.fields
    assert noise
    in_flag = (1 - _STOPPED_IN_PAIR) / _STOPPED_IN_FLAG
    to_count = [1, 1, *(in_flag * (field.name == "stopped") for field in fields)]
    zones = weighted.reshape(-1, len(to_count)) / noise.scale
    top_mps = top_steps(scenario) * scenario.reporting.speed_step_mps
    return np.column_stack([zones @ to_count, zones[:, 1] * top_mps])


def smooth(rounds: Rounds, scenario: Resolved) -> None:
    """Repeats the key holder's filter over one RSU's rounds, for as long as the bags allow.

    It takes them as they were published. A first result's deviation shows that the filter began
    anew.
    """
    noise = scenario.derived.noise
    assert noise
    decay = math.exp(-scenario.derived.period_ns / 1e9 / noise.smoothing_s)
    noisy_sums, sds = (
        rounds.sum + rounds.key_holder_noise,
        rounds.results[:, 0, RESULT.index("count_sd")],
    )
    usable = np.flatnonzero(np.isfinite(noisy_sums).all(axis=(1, 2)) & ~np.isnan(sds))
    filtered = np.full_like(noisy_sums, np.nan)
    first_sd = first_count_sd(scenario, noise)
    sums: Floats | float = 0.0
    weights, squares, newest = 0.0, 0.0, 0
    for row in usable[np.argsort(rounds.decrypted_ns[usable], kind="stable")].tolist():
        number, sd = int(rounds.number[row]), float(sds[row])
        if math.isclose(sd, first_sd):
            sums, weights, squares = 0.0, 0.0, 0.0
        until = max(newest, number)
        kept, weight, newest = decay ** (until - newest), decay ** (until - number), until
        sums = kept * sums + weight * noisy_sums[row]
        weights, squares = kept * weights + weight, kept**2 * squares + weight**2
        # Another deviation means that the filter has had rounds which the bags lack.
        if math.isclose(sd, first_sd * math.sqrt(squares) / weights, rel_tol=1e-12):
            filtered[row] = sums / weights
    rounds.smoothed[:] = counts_and_speeds(filtered, scenario).reshape(rounds.smoothed.shape)
