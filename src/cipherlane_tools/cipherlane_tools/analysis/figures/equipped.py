# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The share of the vehicles that are equipped, and the step from their counts to all vehicles."""

import numpy as np
from numpy.typing import ArrayLike

from cipherlane_tools.analysis.reading.rounds import COUNT
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import Floats, ratio


def summarize_equipped(run: Run) -> dict[str, float | None]:
    shares = {each.equipped for each in run.scenario.sources.values() if each.source != "topics"}
    known = not run.info.inferred
    return {
        "share": shares.pop() if known and len(shares) == 1 else None,
        "measured_share": _measured_share(run),
        "assumed_share": assumed_share(run) if known else None,
    }


def assumed_share(run: Run) -> float | None:
    """What a reported count is divided by. Only a scenario without applications may lack one."""
    return run.scenario.reporting.assumed_equipped or _measured_share(run) or None


def of_all(run: Run, reported: ArrayLike) -> Floats:
    """How many there are in all, as an application has it."""
    return np.asarray(reported, np.float64) / (run.scenario.reporting.assumed_equipped or 1)


def whole(vehicles: Floats) -> Floats:
    """A half is rounded up, as the applications do it."""
    rounded: Floats = np.floor(vehicles + 0.5)
    return rounded


def _measured_share(run: Run) -> float | None:
    """Among the vehicles in the zones, over all rounds."""
    equipped = everyone = 0.0
    for own in run.rounds.values():
        known = own.has_traffic[:, np.newaxis] & np.isfinite(own.of_all[..., COUNT])
        equipped += float(own.of_equipped[..., COUNT][known].sum())
        everyone += float(own.of_all[..., COUNT][known].sum())
    return ratio(equipped, everyone)
