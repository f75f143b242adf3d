# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What subtracting one round from the next reveals, and the noise that stands against it."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from cipherlane_tools.analysis import verdicts
from cipherlane_tools.analysis.figures.audit import WITHIN_MPS
from cipherlane_tools.analysis.page.blocks import Block, Listing, Section
from cipherlane_tools.analysis.reading.rounds import RESULT
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import known

_READERS = {
    "speeds_recovered": "Anyone",
    "speeds_recovered_by_tmc": "The TMC",
    "speeds_guessed": "A blind guess",
}


def privacy_section(run: Run, summary: Mapping[str, Any]) -> Section:
    blocks = [_audit(summary["privacy"]), _noise(run)]
    return Section("Privacy", blocks, verdicts.noise(summary))


def _audit(found: Mapping[str, Any]) -> Block:
    if found["speeds_guessed"] is None:
        return None
    rows = [(reader, 100 * found[key]) for key, reader in _READERS.items()]
    times = f"the {found['events']:,} times" if found["events"] else "the times"
    caption = (
        f"Within {WITHIN_MPS} m/s, over {times} that one vehicle entered or left a zone. Anyone "
        "has the published results, and the TMC its decrypted sums. Both are told each zone's true "
        "count, and take any smoothing out. The blind guess is the one speed that fits most often, "
        "and needs no results. A share above it is a leak, and one below it is no proof of privacy."
    )
    table = [("Reader", "% of speeds"), *rows]
    return Listing("audit", "Speeds recovered by differencing", table, caption, bars=True)


def _noise(run: Run) -> Block:
    results = np.concatenate([own.results.reshape(-1, len(RESULT)) for own in run.rounds.values()])
    *_, count_sd, speed_sd = map(known, results.T)
    if not (noise := run.scenario.derived.noise) or not len(count_sd):
        return None
    deviations = {"Count, vehicles": count_sd, "Mean speed, m/s": speed_sd}
    rows = [
        (label, *np.percentile(values, [0, 50, 100]).tolist())
        for label, values in deviations.items()
        if len(values)
    ]
    caption = (
        "Standard deviations, as published with each result. They are largest at the start, and "
        f"leave out that smoothing makes results lag by {noise.smoothing_s:.3g} s."
    )
    heading = ("Value", "Least", "Median", "Most")
    return Listing("noise", "Uncertainty of the results", [heading, *rows], caption)
