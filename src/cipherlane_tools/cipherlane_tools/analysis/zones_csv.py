# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""zones.csv: one row for each published round and zone."""

import csv
import math
from typing import TextIO

import numpy as np

from cipherlane_tools.analysis.export import spreadsheet_text
from cipherlane_tools.analysis.figures.summary import Analysis
from cipherlane_tools.analysis.reading.run import Record, Round
from cipherlane_tools.analysis.stats import Floats


def write_zones(analysis: Analysis, file: TextIO) -> None:
    run = analysis.run
    writer = csv.writer(file, lineterminator="\n")
    means = [f"mean_{field.name}" for field in run.fields]
    last = ("coverage", *means, "count_sd", "mean_speed_sd_mps")
    writer.writerow(("time_s", "rsu", "zone", "count", "mean_speed_mps", *last))
    for entry in sorted(run.rounds(), key=lambda entry: entry.number):
        if entry.results is None:
            continue
        zones = entry.results.zones
        time_s = _number(run.traffic_time_s.get(entry.number, math.nan))
        for zone, more in zip(zones, _coverage_and_means(analysis, entry, zones), strict=True):
            names = map(spreadsheet_text, (entry.rsu, zone.name))
            deviations = zone.count_sd, zone.mean_speed_sd_mps
            figures = map(_number, (zone.mean_speed_mps, *more.tolist(), *deviations))
            writer.writerow((time_s, *names, zone.count, *figures))


def _coverage_and_means(analysis: Analysis, entry: Round, zones: list[Record]) -> Floats:
    """A row for each zone, with NaN for what is unknown, withheld, or of no vehicle."""
    steps = [field.step for field in analysis.run.fields]
    counts = analysis.zone_counts[entry.rsu, entry.number]
    figures = np.full((len(zones), 1 + len(steps)), np.nan)
    means = figures[:, 1:]
    with np.errstate(all="ignore"):
        # Coverage is a ratio of exact counts, which would show through the noise.
        if (
            counts is not None
            and counts.shape[1] == len(zones)
            and not analysis.run.scenario.private
        ):
            figures[:, 0] = counts[0] / counts[1]
        if entry.fields is not None and entry.fields.sums.size == means.size:
            sums = entry.fields.sums.reshape(means.shape) * steps
            means[:] = sums / [[zone.count] for zone in zones]
    return figures


def _number(value: float) -> str:
    return repr(round(value, 6)) if math.isfinite(value) else ""
