# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Gives each of a trace's files to the reader that its content calls for."""

from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from cipherlane_traffic.errors import FileError, TrafficError
from cipherlane_traffic.traces.fcd import read_fcd
from cipherlane_traffic.traces.gnss import NMEA_FIX
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.listing import list_files
from cipherlane_traffic.traces.parquet_rows import is_parquet
from cipherlane_traffic.traces.samples import Block
from cipherlane_traffic.traces.sheet import is_workbook
from cipherlane_traffic.traces.tables import read_tables
from cipherlane_traffic.traces.text import open_bytes, open_text
from cipherlane_traffic.v2x.bsm import is_json
from cipherlane_traffic.v2x.capture import is_capture
from cipherlane_traffic.v2x.files import read_messages

_OF_MESSAGES = ("capture", "json")


def read_files(paths: Sequence[Path], layout: Layout, name: str) -> Generator[Block, None, None]:
    any_vehicle = False
    for block in _read(list_files(paths), layout, name):
        any_vehicle = any_vehicle or bool(block.samples)
        yield block
    if not any_vehicle:
        raise FileError(
            f"{name} has no vehicles with a time and a position, of the kinds that the key kinds "
            f"chooses: {', '.join(layout.kinds)}"
        )


def _read(files: list[Path], layout: Layout, name: str) -> Iterator[Block]:
    formats = {file: _format_of(file) for file in files}
    special = next((file for file in files if formats[file] in ("xml", *_OF_MESSAGES)), None)
    if special is None:
        yield from read_tables(formats, layout)
        return
    is_xml = formats[special] == "xml"
    what = f"{special} is {'XML' if is_xml else 'a capture or JSON'}"
    if files[1:] and not {*formats.values()} <= {*_OF_MESSAGES}:
        raise FileError(
            f"{what}, which is a whole trace; to play it with others, make traffic a list"
        )
    if layout.columns or layout.where:
        key = "columns" if layout.columns else "where"
        raise TrafficError(f"is for tables, and {what}", f"traffic.{key}")
    if is_xml:
        with open_text(special) as text:
            yield from read_fcd(text, str(special), layout)
    else:
        yield from read_messages(formats, layout, name)


def _format_of(path: Path) -> str:
    """One of parquet, xlsx, capture, json, gpx, xml, nmea and csv, by the file's content."""
    if is_parquet(path):
        return "parquet"
    if is_workbook(path):
        return "xlsx"
    with open_bytes(path) as file:
        if is_capture(file.read(12)):
            return "capture"
    with open_text(path) as text:
        head = text.read(8192)
    if is_json(head):
        return "json"
    if head.lstrip("\ufeff \t\n").startswith("<"):
        return "gpx" if "<gpx" in head else "xml"
    return "nmea" if NMEA_FIX.search(head) else "csv"
