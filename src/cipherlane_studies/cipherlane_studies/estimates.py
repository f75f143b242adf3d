# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Means and rates with 95% confidence intervals."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cache
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

CONFIDENCE = 0.95


@dataclass(frozen=True)
class Estimate:
    """What the samples are too few to give is NaN."""

    value: float
    low: float
    high: float
    samples: int

    def __add__(self, other: Estimate) -> Estimate:
        """Adds the bounds, which errs on the wide side."""
        return Estimate(
            self.value + other.value,
            self.low + other.low,
            self.high + other.high,
            min(self.samples, other.samples),
        )

    def __mul__(self, factor: float) -> Estimate:
        """The factor is exact and not negative."""
        return Estimate(self.value * factor, self.low * factor, self.high * factor, self.samples)


def mean(samples: ArrayLike) -> Estimate:
    """With Student's t interval. Samples that are NaN are left out."""
    values = np.asarray(samples, np.float64)
    values = values[~np.isnan(values)]
    count = len(values)
    value = float(values.mean()) if count else math.nan
    margin = math.nan
    if count > 1:
        margin = t_quantile(count - 1) * float(values.std(ddof=1)) / math.sqrt(count)
    return Estimate(value, value - margin, value + margin, count)


def rate(successes: int, trials: int) -> Estimate:
    """With Wilson's score interval, which has a width even if every trial succeeds."""
    if not trials:
        return Estimate(math.nan, math.nan, math.nan, 0)
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = (successes + z**2 / 2) / (trials + z**2)
    margin = z * math.sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    low = centre - margin if successes else 0.0
    high = centre + margin if successes < trials else 1.0
    return Estimate(successes / trials, low, high, trials)


@cache
def t_quantile(freedom: int) -> float:
    """The t for which Student's distribution has CONFIDENCE of its mass between -t and t.

    Under t = sqrt(freedom) tan(a), the density of the angle a is cos(a)^(freedom - 1), up to a
    factor. That is smooth and bounded, so the trapezoid rule does.
    """
    widest = min(math.pi / 2, 10 / math.sqrt(freedom))  # the density is below 1e-21 beyond
    angles = np.linspace(0, widest, 20_001)
    density = np.cos(angles) ** (freedom - 1)
    mass = np.concatenate([[0], np.cumsum(density[1:] + density[:-1])])
    return math.sqrt(freedom) * math.tan(float(np.interp(CONFIDENCE * mass[-1], mass, angles)))
