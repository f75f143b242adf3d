# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Records as tables, with a row for each entry of their parallel arrays."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from cipherlane_tools.analysis.reading.run import Record
from cipherlane_tools.analysis.stats import Table

_FIRST = ("round", "rsu", "zones")
_LEFT_OUT = ("__msgtype__", "header", "time_s")  # The round gives the time, from any bag.


def record_table(records: Sequence[Record]) -> Table:
    """Every field of at least one record: where and when, then the names, then the numbers."""
    values = {name: value for name, value in vars(records[0]).items() if name not in _LEFT_OUT}
    names = [name for name, value in values.items() if isinstance(value, str | list)]
    fields = dict.fromkeys(name for name in (*_FIRST, *names, *values) if name in values)
    table = spread(records, list(fields))
    return {"zone" if name == "zones" else name: column for name, column in table.items()}


def spread(records: Iterable[Record], fields: list[str]) -> Table:
    """Repeats each single value along its record's arrays, which must run in parallel."""
    parts: dict[str, list[Any]] = {name: [] for name in fields}
    for record in records:
        columns = {name: _column(getattr(record, name)) for name in fields}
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
