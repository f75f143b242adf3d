# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Finds a trace's files. It imports no reader, as a run that plays a tape needs none."""

import re
from collections.abc import Sequence
from pathlib import Path

from cipherlane_traffic.errors import FileError, unreadable

_SUFFIXES = (".csv", ".tsv", ".txt", ".parquet", ".xlsx", ".gpx", ".nmea")
_MESSAGE_SUFFIXES = (".pcap", ".pcapng", ".json", ".jsonl", ".ndjson")
_NOT_TRACES = (".", "~$", "readme", "license", "licence")
_SIDE_FILE = re.compile(r".*_(recording|tracks)Meta\.csv")
_TRACKS = re.compile(r"(.*_)tracks\.csv(\.gz)?")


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


def side_files(path: Path) -> dict[str, Path]:
    """Those that highD and its kin keep beside it, by what their names end in."""
    found = _TRACKS.fullmatch(path.name)
    kinds = ("recordingMeta", "tracksMeta")
    files = {what: path.with_name(f"{found[1]}{what}.csv") for what in kinds} if found else {}
    return {what: file for what, file in files.items() if file.is_file()}


def _traces_in(folder: Path) -> list[Path]:
    """Its tables; or else its captures and JSON, which beside tables are something else."""
    files = sorted(folder.glob("*"))
    tables = [file for file in files if _is_trace(file, _SUFFIXES)]
    return tables or [file for file in files if _is_trace(file, _MESSAGE_SUFFIXES)]


def _is_trace(file: Path, suffixes: tuple[str, ...]) -> bool:
    name = file.name.lower().removesuffix(".gz").removesuffix(".xz")
    is_other = name.startswith(_NOT_TRACES) or _SIDE_FILE.fullmatch(file.name)
    return name.endswith(suffixes) and not is_other and file.is_file()
