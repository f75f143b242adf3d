# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""zones.csv: one row for each published round and zone."""

from __future__ import annotations

import csv
import math
from typing import TextIO

from cipherlane_tools.analysis.run import Run

_FORMULA_STARTS = ("=", "+", "-", "@")


def write_zones(run: Run, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(("time_s", "rsu", "zone", "count", "mean_speed_mps"))
    for entry in sorted(run.rounds(), key=lambda entry: entry.number):
        if entry.results is not None:
            time_s = _number(run.traffic_time_s.get(entry.number, math.nan))
            rsu = _text(entry.rsu)
            writer.writerows(
                (time_s, rsu, _text(zone.name), zone.count, _number(zone.mean_speed_mps))
                for zone in entry.results.zones
            )


def _number(value: float) -> str:
    return repr(round(value, 6)) if math.isfinite(value) else ""


def _text(name: str) -> str:
    """A leading apostrophe keeps a spreadsheet from running the name as a formula."""
    return f"'{name}" if name.lstrip().startswith(_FORMULA_STARTS) else name
