# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The steps of a table, CSV or Parquet, and of several files that are one trace."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, pairwise
from pathlib import Path

from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.traces.csv_rows import CsvRows
from cipherlane_traffic.traces.layout import PLAIN, Layout
from cipherlane_traffic.traces.order import group_rows, sort_rows
from cipherlane_traffic.traces.parquet_rows import is_parquet, open_parquet
from cipherlane_traffic.traces.rows import Row, Rows
from cipherlane_traffic.traces.step import Step, warn_once
from cipherlane_traffic.traces.text import open_text

# SUMO writes in time order, so its larger files are taken at their word instead of read twice.
_TRUST_SUMO_FROM_BYTES = 16 * 1024 * 1024


def read_csv(path: Path, layout: Layout = PLAIN) -> Iterator[Step]:
    """Reads the file once to check it and to learn its order, and again for its steps."""
    with _open_rows(path, layout, path.parent) as rows:
        trusted = rows.from_sumo and path.stat().st_size >= _TRUST_SUMO_FROM_BYTES
        ordered = trusted or all(a.time_ns <= b.time_ns for a, b in pairwise(rows))
    with _open_rows(path, layout, path.parent) as rows:
        in_order = rows if ordered else sort_rows(rows)
        yield from group_rows(in_order, [str(path)], rows.from_sumo, rows.degrees)


def read_tables(paths: Sequence[Path], layout: Layout) -> Iterator[Step]:
    """Only one file is open at a time, so there may be thousands."""
    folder = Path(os.path.commonpath([path.parent for path in paths]))
    kinds: dict[bool, Path] = {}  # a file in degrees, and one that is not

    def all_rows() -> Iterator[Row]:
        empty = []
        for index, path in enumerate(paths):
            with _open_rows(path, layout, folder) as rows:
                kinds[rows.degrees] = path
                if len(kinds) > 1:
                    raise TrafficError(
                        f"{kinds[True]} is in degrees and {kinds[False]} is not; "
                        "make traffic a list of them",
                        "traffic.path",
                    )
                row = None
                for row in rows:
                    yield row._replace(file=index)
                if row is None:
                    empty.append(path)
        if empty:
            others = f", nor have {len(empty) - 1} more of the files" if empty[1:] else ""
            warn_once(f"{empty[0]} has no vehicles{others}")

    in_order = sort_rows(all_rows())
    if first := next(in_order, None):
        names = [str(path) for path in paths]
        yield from group_rows(chain([first], in_order), names, False, True in kinds)


@contextmanager
def _open_rows(path: Path, layout: Layout, folder: Path) -> Iterator[Rows]:
    """Without a column of ids, the vehicle is named after the file's path within `folder`."""
    with open_parquet(path, layout) if is_parquet(path) else _open_csv(path, layout) as rows:
        name = os.fsencode(path.relative_to(folder)).decode(errors="backslashreplace")
        rows.lone_vehicle = re.sub(r"\.\w+(\.gz)?$", "", name)
        yield rows


@contextmanager
def _open_csv(path: Path, layout: Layout) -> Iterator[Rows]:
    with open_text(path) as text:
        yield CsvRows(text, str(path), layout)
