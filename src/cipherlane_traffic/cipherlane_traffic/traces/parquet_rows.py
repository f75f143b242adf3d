# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads the rows of a Parquet trace, a batch at a time. Its "lines" are its rows, from 1."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from cipherlane_traffic.errors import FileError, quote
from cipherlane_traffic.packed import check_growth
from cipherlane_traffic.traces.columns import Lines
from cipherlane_traffic.traces.header import Header, read_header
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.rows import Table

_BATCH_ROWS = 1024
_ROW_BYTES = 16  # the least that a row comes to, however well it was encoded
_BUFFER_BYTES = 64 * 1024  # without a buffer, each row group is read whole


def is_parquet(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return file.read(4) == b"PAR1"
    except OSError:
        return False  # whoever opens it next says why


@contextmanager
def open_parquet(path: Path, layout: Layout) -> Iterator[Table]:
    # Arrow's own allocator holds on to the pages that it has read.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    try:
        import pyarrow  # slow to import, and other formats do without
        import pyarrow.parquet
    except ImportError:
        raise FileError(f"{path} is Parquet: pip install pyarrow") from None
    try:
        with pyarrow.parquet.ParquetFile(path, buffer_size=_BUFFER_BYTES, pre_buffer=False) as file:
            groups = map(file.metadata.row_group, range(file.num_row_groups))
            unpacked = sum(max(each.total_byte_size, _ROW_BYTES * each.num_rows) for each in groups)
            check_growth(path.stat().st_size, unpacked)
            header = read_header(file.schema_arrow.names, layout)
            if complaint := header.complaint():
                raise FileError(f"{path}: {complaint}")
            yield Table(str(path), header, _cells(file, header, path))
    except (OSError, ValueError, pyarrow.ArrowException) as error:
        cause = " ".join(str(error).split())
        raise FileError(f"cannot read {path} as Parquet: {cause}") from None


def _cells(file: Any, header: Header, path: Path) -> Iterator[Lines]:
    """Cells go through text, which keeps every digit, so that one set of rules serves CSV too."""
    wanted = *header.columns.values(), *header.where, *header.fields
    used = {index: header.cells[index] for index in wanted if index is not None}
    names = list(set(used.values()))
    for name in names:
        if header.cells.count(name) > 1:
            raise FileError(f"{path} has two columns {quote(name)}")
    line = 1
    for batch in file.iter_batches(_BATCH_ROWS, columns=names, use_threads=False):
        cells = np.full((len(batch), len(header.cells)), "", object)
        for index, name in used.items():
            cells[:, index] = [cell or "" for cell in batch[name].cast("string").to_pylist()]
        yield Lines(line + np.arange(len(batch)), cells)
        line += len(batch)
