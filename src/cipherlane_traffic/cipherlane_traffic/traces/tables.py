# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The steps of a table or a receiver's log, and of several such files that are one trace."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path

from cipherlane_traffic.errors import FileError, warn_once
from cipherlane_traffic.traces.csv_rows import Csv
from cipherlane_traffic.traces.gnss import read_gpx, read_nmea
from cipherlane_traffic.traces.header import Header
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.order import group_samples
from cipherlane_traffic.traces.parquet_rows import open_parquet
from cipherlane_traffic.traces.rows import read_rows
from cipherlane_traffic.traces.samples import EVER, Block, Samples, from_rows, shifted
from cipherlane_traffic.traces.sheet import open_sheet
from cipherlane_traffic.traces.side_files import labels_of, with_frame_rate
from cipherlane_traffic.traces.sorting import sort_samples
from cipherlane_traffic.traces.text import open_text

_LOGS = {"gpx": read_gpx, "nmea": read_nmea}
# SUMO writes in time order, so its larger files are taken at their word instead of read twice.
_TRUST_SUMO_FROM_BYTES = 16 * 1024 * 1024
_SPARE_COPY_FROM_BYTES = 64 * 1024 * 1024


def read_tables(formats: Mapping[Path, str], layout: Layout) -> Iterator[Block]:
    """Takes each file with its format. Only one is open at a time, so there may be thousands."""
    paths = list(formats)
    folder = Path(os.path.commonpath([path.parent for path in paths]))
    in_degrees: dict[bool, Path] = {}  # a file in degrees, and one that is not
    from_sumo = False

    def all_rows() -> Iterator[Samples]:
        nonlocal from_sumo
        empty = []
        for index, path in enumerate(paths):
            with _open_rows(path, formats[path], layout, folder) as (header, rows):
                if not (first := next(rows, None)):
                    empty.append(path)
                    continue
                from_sumo = bool(header and header.from_sumo and not paths[1:])
                in_degrees[not header or header.degrees] = path
                if len(in_degrees) > 1:
                    raise FileError(
                        f"{in_degrees[True]} is in degrees and {in_degrees[False]} is not; "
                        "make traffic a list of them"
                    )
                for samples in chain([first], rows):
                    samples.notes[:, 1] = index
                    yield samples
        if empty and paths[1:]:
            others = f", nor have {len(empty) - 1} more of the files" if empty[1:] else ""
            warn_once(f"{empty[0]} has no vehicles{others}")

    streams = not paths[1:] and _can_stream(paths[0], formats[paths[0]], layout)
    in_order = all_rows() if streams else sort_samples(all_rows())
    if (first := next(in_order, None)) is not None:
        names = [str(path) for path in paths]
        yield from group_samples(chain([first], in_order), names, from_sumo, True in in_degrees)


def _can_stream(path: Path, kind: str, layout: Layout) -> bool:
    """A very large table may have no room for a sorted copy, so it is read to learn its order."""
    if kind not in ("csv", "parquet"):
        return False
    with _open_rows(path, kind, layout, path.parent) as (header, rows):
        if header and header.from_sumo and path.stat().st_size >= _TRUST_SUMO_FROM_BYTES:
            return True
        if path.stat().st_size < _SPARE_COPY_FROM_BYTES:
            return False
        latest_ns = EVER
        for samples in rows:
            if (samples.time_ns < shifted(samples.time_ns, latest_ns)).any():
                return False
            latest_ns = samples.time_ns[-1]
        return True


@contextmanager
def _open_rows(
    path: Path, kind: str, layout: Layout, folder: Path
) -> Iterator[tuple[Header | None, Iterator[Samples]]]:
    """A receiver's log has no header, and is in degrees.

    Without a column of ids, the vehicle is named after the file's path within `folder`.
    """
    name = os.fsencode(path.relative_to(folder)).decode(errors="backslashreplace")
    vehicle = re.sub(r"\.\w+(\.gz)?$", "", name)
    if kind in _LOGS:
        layout.supplied(())
        with open_text(path) as text:
            yield None, from_rows(_LOGS[kind](text, str(path), vehicle, layout))
        return
    layout = with_frame_rate(path, layout)
    with ExitStack() as stack:
        if kind == "parquet":
            table = stack.enter_context(open_parquet(path, layout))
        else:
            opened = open_sheet(path, layout) if kind == "xlsx" else open_text(path)
            table = Csv(stack.enter_context(opened), str(path), layout).table()
        yield table.header, read_rows(table, layout, vehicle, labels_of(path))
