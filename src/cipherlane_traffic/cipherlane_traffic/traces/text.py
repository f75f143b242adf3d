# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Opens a trace as text, going by its content rather than its name."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from cipherlane_traffic.errors import TrafficError

_GZIP = b"\x1f\x8b"
_OTHER_FORMATS = {
    b"PAR1": "gzipped Parquet",
    b"PK\x03\x04": "a spreadsheet or zip archive",
    b"\xd0\xcf\x11\xe0": "a spreadsheet",
    b"\xfd7zXZ": "an xz archive",
    b"BZh9": "a bzip2 archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
    b"SQLite format": "a database or a rosbag (for source: bag)",
    b"\x89MCAP": "a rosbag (for source: bag)",
}


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    """The file's text, with any line ending as "\\n". Errors while reading become TrafficError."""
    try:
        with ExitStack() as stack:
            raw: io.BufferedReader | gzip.GzipFile = stack.enter_context(path.open("rb"))
            if raw.peek(2).startswith(_GZIP):
                raw = stack.enter_context(gzip.GzipFile(fileobj=raw))
            head = raw.peek(16)
            for magic, kind in _OTHER_FORMATS.items():
                if head.startswith(magic):
                    raise TrafficError(
                        f"{path} is {kind}; the formats are Parquet, and CSV and SUMO's FCD XML, "
                        "plain or .gz",
                        "traffic.path",
                    )
            # Bytes of a legacy code page can only matter in ids, and escaping keeps those distinct.
            yield stack.enter_context(
                io.TextIOWrapper(raw, encoding=_encoding(head), errors="backslashreplace")
            )
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise TrafficError(f"cannot read {path}: {cause}", "traffic.path") from None


def _encoding(head: bytes) -> str:
    if head.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    if head[0:1] == b"\0":
        return "utf-16-be"
    if head[1:2] == b"\0":
        return "utf-16-le"
    return "utf-8-sig"
