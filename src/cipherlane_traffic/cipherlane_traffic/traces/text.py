# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Opens a trace as text, going by its content rather than its name."""

import gzip
import io
import lzma
import os
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

from charset_normalizer import from_bytes

from cipherlane_traffic.errors import FileError, unreadable
from cipherlane_traffic.packed import check_growth
from cipherlane_traffic.progress import READING

_HEAD_BYTES = 64 * 1024
_NARROW = ["utf_8", "cp1252"]
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_NOT_ASCII = bytes(range(128, 256))
_PACKED: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b\x08": gzip.open, b"\xfd7z": lzma.open}
_OTHER_FORMATS = {
    b"PAR1": "gzipped Parquet",
    b"PK\x03\x04": "a zip archive",
    b"\xd0\xcf\x11\xe0": "an .xls spreadsheet",
    b"BZh9": "a bzip2 archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    b"SQLite format": "a database or a rosbag (for source: bag)",
    b"\x89MCAP": "a rosbag (for source: bag)",
}


class _Watched(io.FileIO):
    def readinto(self, buffer: Any) -> int | None:
        share = self.tell() / (os.fstat(self.fileno()).st_size or 1)
        READING.get()(f"Reading {Path(str(self.name)).name}", share)
        return super().readinto(buffer)


class _Unpacked(io.RawIOBase):
    def __init__(self, packed: BinaryIO, unpack: Callable[..., Any]) -> None:
        self._packed = packed
        self._file: io.BufferedIOBase = unpack(packed)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            check_growth(self._packed.tell(), self._file.tell())
        except ValueError as error:
            raise OSError(error) from None
        return self._file.readinto(buffer)


@contextmanager
def open_bytes(path: Path) -> Iterator["io.BufferedReader[Any]"]:
    """The file's content, unpacked. Errors while reading become TrafficError."""
    try:
        with io.BufferedReader(_Watched(path), _HEAD_BYTES) as file:
            unpack = _PACKED.get(file.peek()[:3])
            yield io.BufferedReader(_Unpacked(file, unpack), _HEAD_BYTES) if unpack else file
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise unreadable(path, error) from None


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """The file's text, with any line ending as "\\n". Errors while reading become TrafficError."""
    with open_bytes(path) as raw:
        head = raw.peek()
        for magic, kind in _OTHER_FORMATS.items():
            if head.startswith(magic):
                raise FileError(
                    f"{path} is {kind}; the formats are Parquet and .xlsx, and CSV, GPX, NMEA, "
                    "SUMO's XML, pcap and JSON, plain, .gz or .xz"
                )
        # A stray byte can only matter in an id, and escaping keeps those distinct.
        with io.TextIOWrapper(raw, _encoding(head), "backslashreplace") as text:
            yield text


def _encoding(head: bytes) -> str:
    """From the start of the file, which may end within a character.

    A table is no prose, so no text is too disorderly, and valid UTF-8 is taken for UTF-8.
    """
    candidates = _WIDE if b"\0" in head[:4] else _NARROW
    matches = from_bytes(head.rstrip(_NOT_ASCII), threshold=100, cp_isolation=candidates)
    is_utf_8 = any("utf_8" in each.could_be_from_charset for each in matches)
    return "utf_8_sig" if is_utf_8 or (best := matches.best()) is None else best.encoding
