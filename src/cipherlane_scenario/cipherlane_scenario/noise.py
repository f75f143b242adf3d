# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Works out the noise that a scenario's `privacy` needs. docs/explanation/privacy.md derives it."""

import math

from pydantic import BaseModel

from cipherlane_scenario import geometry
from cipherlane_scenario.model import Scenario

SCALE = 100
"""What a vehicle weighs in a zone's sums. So speeds go in hundredths of the top speed."""

_FIELDS_SCALE = SCALE / 2  # of all fields together, which raises the noise by 12% at most
_BRAKING_S = 5.0
# A longer filter takes out more noise, and lags more. The best length grows with the noise, and is
# this for a count that drifts by 1.6 vehicles in a second, or by 5 in ten.
_DRIFT = 1.6


class Noise(BaseModel, defer_build=True):
    """`roles::Noise` of the core describes these."""

    sigma: int
    scale: int
    field_scale: int
    zones: int
    braking_rounds: int
    smoothing_s: float


def noise_of(scenario: Scenario) -> Noise | None:
    """None if its sums are exact."""
    if (privacy := scenario.private) is None:
        return None
    rate_hz = scenario.reporting.rate_hz
    fields = sum(field.name != "stopped" for field in scenario.reporting.fields)
    field_scale = int(_FIELDS_SCALE / math.sqrt(max(fields, 1)))
    zones = geometry.depth([geometry.shape(rsu, zone) for _, rsu, zone in scenario.zones()])
    rounds = math.ceil(round(privacy.window_s * rate_hz, 9))
    squared_sensitivity = rounds * zones * (SCALE**2 + fields * field_scale**2)
    sigma = math.ceil(
        math.sqrt(squared_sensitivity / (2 * rho_for(privacy.epsilon, privacy.delta)))
    )
    return Noise(
        sigma=sigma,
        scale=SCALE,
        field_scale=field_scale,
        zones=zones,
        braking_rounds=math.ceil(_BRAKING_S * rate_hz),
        smoothing_s=max(round(2 * sigma / SCALE / math.sqrt(rate_hz) / _DRIFT, 3), 0.001),
    )


def first_count_sd(scenario: Scenario, noise: Noise) -> float:
    """Of a count from one round. It adds two values and half of `stopped`, each with two noises."""
    stopped = any(field.name == "stopped" for field in scenario.reporting.fields)
    return noise.sigma / noise.scale * math.sqrt(2 * (2 + stopped / 4))


def rho_for(epsilon: float, delta: float) -> float:
    """The largest rho for which rho-zCDP gives (epsilon, delta)-DP.

    By Corollary 13 of Canonne, Kamath and Steinke, "The Discrete Gaussian for Differential
    Privacy", every order above 1 gives a rho that is safe. This searches for the best.
    """

    def rho_at(log_excess: float) -> float:
        excess = math.exp(log_excess)
        order = 1 + excess
        slack = (math.log(delta) + math.log(order)) / excess + math.log1p(1 / excess)
        return (epsilon + slack) / order

    low, high = -20.0, 20.0
    for _ in range(100):
        left, right = (2 * low + high) / 3, (low + 2 * high) / 3
        low, high = (left, high) if rho_at(left) < rho_at(right) else (low, right)
    return rho_at(low)
