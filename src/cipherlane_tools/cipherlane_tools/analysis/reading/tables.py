# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Records as tables, with a row for each entry of their parallel arrays."""

import sys
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_records import TOPICS, typestore
from cipherlane_tools.analysis.reading.records import Record
from cipherlane_tools.analysis.stats import Table, joined, rows

_FIRST = ("round", "rsu", "zones")
_LEFT_OUT = ("header", "time_s")  # The round gives the time, from any bag.
_RECORDS_A_BATCH = 200


def record_table(kind: str, records: Iterable[Record]) -> Table:
    """Every field: where and when, then the names, then the numbers."""
    _, definitions = typestore().fielddefs[TOPICS[kind].type]
    types = {name: of for name, of in definitions if name not in _LEFT_OUT}
    names = [name for name, of in types.items() if _is_text(of)]
    fields = dict.fromkeys(name for name in (*_FIRST, *names, *types) if name in types)
    table = spread(records, list(fields))
    return {"zone" if name == "zones" else name: column for name, column in table.items()}


def spread(records: Iterable[Record], fields: list[str]) -> Table:
    """Repeats each single value along its record's arrays, which must run in parallel."""
    values = map(attrgetter(*fields), records)
    batches = iter(lambda: list(islice(values, _RECORDS_A_BATCH)), [])
    parts = [
        dict(zip(fields, columns, strict=True)) for columns in filter(None, map(_columns, batches))
    ]
    return joined(parts or [dict.fromkeys(fields, np.empty(0, np.int64))])


def split(table: Table, *keys: str) -> dict[tuple[str, ...], Table]:
    """The rows of each value that the key columns take."""
    groups: dict[tuple[str, ...], list[int]] = defaultdict(list)
    for index, key in enumerate(zip(*(table[name] for name in keys), strict=True)):
        groups[key].append(index)
    return {key: rows(table, np.array(at)) for key, at in groups.items()}


def _is_text(definition: Any) -> bool:
    """A string, or an array of them."""
    of = definition[1][0]
    return _is_text(of) if isinstance(of, tuple) else bool(of == "string")


def _columns(batch: Sequence[tuple[Any, ...]]) -> list[NDArray[Any]]:
    arrays = [at for at, value in enumerate(batch[0]) if isinstance(value, list | np.ndarray)]
    batch = [each for each in batch if len({len(each[at]) for at in arrays}) <= 1]
    sizes = [len(each[arrays[0]]) for each in batch] if arrays else 1
    return [
        _column(values) if at in arrays else _column(values).repeat(sizes)
        for at, values in enumerate(zip(*batch, strict=True))
    ]


def _column(values: Sequence[Any]) -> NDArray[Any]:
    """Whole numbers are signed, so that their differences are right."""
    if isinstance(values[0], str | list):
        texts = values if isinstance(values[0], str) else chain.from_iterable(values)
        return np.fromiter(map(sys.intern, texts), object)
    column = np.concatenate(values) if isinstance(values[0], np.ndarray) else np.array(values)
    return column.astype(np.int64) if column.dtype.kind == "u" else column
