# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The applications' records as tables, with a row for each entry of their parallel arrays."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np

from cipherlane_tools.analysis.correctness import is_region_right
from cipherlane_tools.analysis.run import Record, Run
from cipherlane_tools.analysis.stats import Table

# The record of each table, and the fields that become its columns.
TABLES = {
    "congestion": ("Congestion", "round rsu zones count congested"),
    "queues": ("Queues", "round rsu zones stopped length_m"),
    "heatmap": ("Heatmap", "round rsu zones x y count level"),
    "regions": ("RegionResult", "round region reporters count mean_speed_mps"),
    "signals": ("SignalPhases", "round rsu zones green_from_s green_until_s cycle_s"),
    "green_windows": ("GreenWindows", "round rsu zones open_s close_s mean_speed_mps"),
    "advice": ("AdviceTruth", "round rsu zones vehicle window_round distance_m speed_mps"),
    "hard_braking": ("HardBraking", "round rsu zones events total"),
    "fields": ("FieldResults", "round rsu zones fields sums"),
}
_SINGULAR = {"zones": "zone", "fields": "field", "sums": "sum"}


def application_table(run: Run, name: str) -> Table:
    """One of TABLES, in the order of the rounds. `regions` also has `rsus` and `right`."""
    kind, fields = TABLES[name]
    records = sorted(run.records[kind], key=lambda record: record.round)
    table = spread(records, fields.split())
    if name == "congestion":
        table["congested"] = table["congested"].astype(np.bool_)
    elif name == "regions":
        table["rsus"] = np.fromiter((tuple(each.rsus) for each in records), object)
        table["right"] = np.fromiter((is_region_right(each, run) for each in records), object)
    return {_SINGULAR.get(column, column): values for column, values in table.items()}


def spread(records: Iterable[Record], fields: list[str]) -> Table:
    """Repeats each single value along its record's arrays, which must run in parallel."""
    parts: dict[str, list[Any]] = {name: [] for name in fields}
    for record in records:
        columns = {name: _column(getattr(record, name)) for name in fields}
        if "fields" in columns:  # the sums are zone after zone, and in each, field after field
            columns["zones"] = columns["zones"].repeat(len(record.fields))
            columns["fields"] = np.tile(columns["fields"], len(record.zones))
        lengths = {len(column) for column in columns.values() if column.ndim} or {1}
        if len(lengths) == 1:
            for name, column in columns.items():
                parts[name].append(column if column.ndim else column.repeat(*lengths))
    return {name: np.concatenate(part or [np.empty(0, np.int64)]) for name, part in parts.items()}


def split(table: Table, *keys: str) -> dict[tuple[str, ...], Table]:
    """The rows of each value that the key columns take."""
    rows: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, key in enumerate(zip(*(table[name] for name in keys), strict=True)):
        rows[key].append(index)
    return {key: {name: column[at] for name, column in table.items()} for key, at in rows.items()}


def _column(value: Any) -> Any:
    """Whole numbers are signed, so that their differences are right."""
    column = np.asarray(value, object if isinstance(value, str | list) else None)
    return column.astype(np.int64) if column.dtype.kind == "u" else column
