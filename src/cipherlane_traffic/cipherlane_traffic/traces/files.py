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
from cipherlane_traffic.traces.text import open_bytes, open_text
from cipherlane_traffic.v2x.bsm import is_json
from cipherlane_traffic.v2x.capture import is_capture
from cipherlane_traffic.v2x.files import read_messages

_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".gpx", ".nmea")
_MESSAGE_SUFFIXES = (".pcap", ".pcapng", ".json", ".jsonl", ".ndjson")
_OF_MESSAGES = ("capture", "json")
_NOT_TRACES = (".", "~$", "readme", "license", "licence")


def list_files(paths: Sequence[Path]) -> list[Path]:
    """The files, and the traces in the folders, each once. Raises TrafficError."""
    files = []
    for path in paths:
        try:
            found = [path] if path.is_file() else _traces_in(path)
        except OSError as error:
            raise unreadable(path, error) from None
        if not found:
            hint = "; for a rosbag use source: bag" if (path / "metadata.yaml").exists() else ""
            suffixes = ", ".join(_SUFFIXES + _MESSAGE_SUFFIXES)
            raise FileError(f"{path} is not a file, nor a folder with {suffixes} files{hint}")
        files += found
    return list(dict.fromkeys(files))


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


def _traces_in(folder: Path) -> list[Path]:
    """Its tables; or else its captures and JSON, which beside tables are something else."""
    files = sorted(folder.glob("*"))
    tables = [file for file in files if _is_trace(file, _SUFFIXES)]
    return tables or [file for file in files if _is_trace(file, _MESSAGE_SUFFIXES)]


def _is_trace(file: Path, suffixes: tuple[str, ...]) -> bool:
    name = file.name.lower().removesuffix(".gz").removesuffix(".xz")
    is_other = name.startswith(_NOT_TRACES) or SIDE_FILE.fullmatch(file.name)
    return name.endswith(suffixes) and not is_other and file.is_file()
