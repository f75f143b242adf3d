# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""zones.csv: one row for each published round and zone."""

from __future__ import annotations

import csv
import math
from typing import TextIO

from cipherlane_tools.analysis.export import spreadsheet_text
from cipherlane_tools.analysis.run import Run


def write_zones(run: Run, file: TextIO) -> None:
    writer = csv.writer(file, lineterminator="\n")
    writer.writerow(("time_s", "rsu", "zone", "count", "mean_speed_mps"))
    for entry in sorted(run.rounds(), key=lambda entry: entry.number):
        if entry.results is not None:
            time_s = _number(run.traffic_time_s.get(entry.number, math.nan))
            rsu = spreadsheet_text(entry.rsu)
            writer.writerows(
                (time_s, rsu, spreadsheet_text(zone.name), zone.count, _number(zone.mean_speed_mps))
                for zone in entry.results.zones
            )


def _number(value: float) -> str:
    return repr(round(value, 6)) if math.isfinite(value) else ""
