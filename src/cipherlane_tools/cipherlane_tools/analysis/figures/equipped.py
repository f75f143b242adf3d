# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The share of the vehicles that are equipped, and the step from their counts to all vehicles."""

import numpy as np
from numpy.typing import ArrayLike

from cipherlane_tools.analysis.reading.run import COUNT, Run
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
    for rsu in run.rsus:
        entries = [e for e in run.rounds(rsu) if e.of_all is not None and e.in_range is not None]
        if entries:
            equipped += float(np.array([each.of_equipped for each in entries])[..., COUNT].sum())
            everyone += float(np.array([each.of_all for each in entries])[..., COUNT].sum())
    return ratio(equipped, everyone)
