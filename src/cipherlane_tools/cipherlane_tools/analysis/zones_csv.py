# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""zones.csv: one row for each published round and zone."""

import csv
import math
from functools import cache
from typing import TextIO

import numpy as np

from cipherlane_tools.analysis.export import spreadsheet_text
from cipherlane_tools.analysis.figures.summary import Analysis
from cipherlane_tools.analysis.reading.rounds import COUNT, RESULT
from cipherlane_tools.analysis.stats import Floats, Table, joined, rows

_ROWS_A_BATCH = 10_000


def write_zones(analysis: Analysis, file: TextIO) -> None:
    run = analysis.run
    writer = csv.writer(file, lineterminator="\n")
    means = [f"mean_{field.name}" for field in run.fields]
    last = ("coverage", *means, "count_sd", "mean_speed_sd_mps")
    writer.writerow(("time_s", "rsu", "zone", "count", "mean_speed_mps", *last))
    table = zone_table(analysis)
    for start in range(0, len(table["round"]), _ROWS_A_BATCH):
        part = rows(table, slice(start, start + _ROWS_A_BATCH))
        times_s = np.array([run.traffic_time_s.get(n, math.nan) for n in part["round"].tolist()])
        names = (map(cache(spreadsheet_text), part[name]) for name in ("rsu", "zone"))
        figures = (part["mean_speed_mps"], *part["more"].T, *(part[name] for name in last[-2:]))
        columns = _numbers(times_s), *names, part["count"].tolist(), *map(_numbers, figures)
        writer.writerows(zip(*columns, strict=True))


def zone_table(analysis: Analysis) -> Table:
    """In the order of the rounds. `more` has the coverage, and then the mean of each field.

    NaN stands for what is unknown, withheld, or of no vehicle.
    """
    run, parts = analysis.run, []
    for name, own in run.rounds.items():
        row, zone = np.nonzero(np.isfinite(own.results[..., COUNT]))
        results = dict(zip(RESULT, own.results[row, zone].T, strict=True))
        counted, due = analysis.zone_counts[name][row, :, zone].T
        with np.errstate(all="ignore"):
            # Coverage is a ratio of exact counts, which would show through the noise.
            coverage = counted / (np.nan if run.scenario.private else due)
            sums = own.fields[row, zone] * [field.step for field in run.fields]
            more = np.column_stack([coverage, sums / results["count"][:, np.newaxis]])
        where = {
            "round": own.number[row],
            "rsu": np.array([name], object).repeat(len(row)),
            "zone": np.array([each.name for each in run.rsus[name].zones], object)[zone],
        }
        parts.append(where | results | {"count": results["count"].astype(np.int64), "more": more})
    table = joined(parts)
    parts.clear()
    return rows(table, np.argsort(table["round"], kind="stable"))


def _numbers(values: Floats) -> list[str]:
    """Few of them differ."""
    distinct, places = np.unique(values.view(np.int64), return_inverse=True)
    floats = distinct.view(np.float64).tolist()
    texts = [repr(round(each, 6)) if math.isfinite(each) else "" for each in floats]
    return list(map(texts.__getitem__, places.tolist()))
