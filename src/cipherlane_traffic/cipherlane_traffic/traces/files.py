# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Finds a trace's files, and gives each to the reader that its content calls for."""

from collections.abc import Generator, Iterator, Sequence
from pathlib import Path

from cipherlane_traffic.errors import FileError, TrafficError, unreadable
from cipherlane_traffic.traces.fcd import read_fcd
from cipherlane_traffic.traces.gnss import NMEA_FIX
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.parquet_rows import is_parquet
from cipherlane_traffic.traces.samples import Block
from cipherlane_traffic.traces.sheet import is_workbook
from cipherlane_traffic.traces.side_files import SIDE_FILE
from cipherlane_traffic.traces.tables import read_tables
from cipherlane_traffic.traces.text import open_text

_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".gpx", ".nmea")
_NOT_TRACES = (".", "~$", "readme", "license", "licence")


def list_files(paths: Sequence[Path]) -> list[Path]:
    """The files, and the tables in the folders, each once. Raises TrafficError."""
    files = []
    for path in paths:
        try:
            found = [path] if path.is_file() else sorted(filter(_is_table, path.glob("*")))
        except OSError as error:
            raise unreadable(path, error) from None
        if not found:
            hint = "; for a rosbag use source: bag" if (path / "metadata.yaml").exists() else ""
            raise FileError(
                f"{path} is not a file, nor a folder with {', '.join(_SUFFIXES)} files{hint}"
            )
        files += found
    return list(dict.fromkeys(files))


def read_files(paths: Sequence[Path], layout: Layout, name: str) -> Generator[Block, None, None]:
    any_vehicle = False
    for block in _read(list_files(paths), layout):
        any_vehicle = any_vehicle or bool(block.samples)
        yield block
    if not any_vehicle:
        raise FileError(
            f"{name} has no vehicles with a time and a position, of the kinds that the key kinds "
            f"chooses: {', '.join(layout.kinds)}"
        )


def _read(files: list[Path], layout: Layout) -> Iterator[Block]:
    formats = {file: _format_of(file) for file in files}
    xml = next((file for file in files if formats[file] == "xml"), None)
    if xml is None:
        yield from read_tables(formats, layout)
    elif files[1:]:
        raise FileError(
            f"{xml} is XML, which is a whole trace; to play it with others, make traffic a list"
        )
    elif layout.columns or layout.where:
        key = "columns" if layout.columns else "where"
        raise TrafficError(f"is for tables, and {xml} is XML", f"traffic.{key}")
    else:
        with open_text(xml) as text:
            yield from read_fcd(text, str(xml), layout)


def _format_of(path: Path) -> str:
    """One of parquet, xlsx, gpx, xml, nmea and csv, by the file's content."""
    if is_parquet(path):
        return "parquet"
    if is_workbook(path):
        return "xlsx"
    with open_text(path) as text:
        head = text.read(8192)
    if head.lstrip("\ufeff \t\n").startswith("<"):
        return "gpx" if "<gpx" in head else "xml"
    return "nmea" if NMEA_FIX.search(head) else "csv"


def _is_table(file: Path) -> bool:
    name = file.name.lower().removesuffix(".gz")
    is_other = name.startswith(_NOT_TRACES) or SIDE_FILE.fullmatch(file.name)
    return name.endswith(_SUFFIXES) and not is_other and file.is_file()
