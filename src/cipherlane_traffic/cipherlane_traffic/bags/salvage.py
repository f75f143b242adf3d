# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The records of a .db3 file that SQLite will not read.

SQLite finds rows through inner pages, which are written after the rows they lead to, so a cut can
hide everything before it. This goes through the leaf pages instead, and tells rosbag2's tables
apart by the shape of their rows. The layout is that of SQLite's "Database File Format".
"""

import os
import struct
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

MessageRow = tuple[int, int, int, bytes]
"""id, topic_id, timestamp, data."""

_Value = int | str | bytes | None

_MAGIC = b"SQLite format 3\0"
_TABLE_LEAF = 0x0D
_HEADER_BYTES = {0x02: 12, 0x05: 12, 0x0A: 8, _TABLE_LEAF: 8}  # of each kind of page with cells
_INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
_CONSTANTS = {0: None, 8: 0, 9: 1}
_BROKEN = (IndexError, KeyError, ValueError, struct.error)


class Pages:
    """A database file as pages. `size` is 0 if it is none."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = self.count = 0
        self.cut = False
        header = file.read(100)
        if len(header) == 100 and header.startswith(_MAGIC):
            size, promised, free = struct.unpack_from(">H10xI4xI", header, 16)
            self.size = 65536 if size == 1 else max(size, 512)
            self.count, rest = divmod(file.seek(0, os.SEEK_END), self.size)
            self.cut = rest > 0 or self.count < promised
            if not self.cut and not free:  # a freed page may be all zeros
                self._leave_out_zeros()

    def read(self, number: int) -> bytes:
        if not 1 <= number <= self.count:
            raise IndexError(number)
        self._file.seek((number - 1) * self.size)
        return self._file.read(self.size)

    def _leave_out_zeros(self) -> None:
        """An interrupted download may have its full length, with zeros for what never came."""
        last = self.count
        while not (written := len(self.read(last).rstrip(b"\0"))):
            last -= 1
        page = self.read(last)
        starts: tuple[int, ...] = ()
        if header := _HEADER_BYTES.get(page[0]):
            with suppress(struct.error):
                starts = struct.unpack_from(f">{int.from_bytes(page[3:5], 'big')}H", page, header)
        if last < self.count or not all(0 < start < written for start in starts):
            self.count, self.cut = last - 1, True


class Salvage:
    def __init__(self, pages: Pages) -> None:
        self._pages = pages
        self.topics: list[tuple[int, str, str]] = []
        self._leaves: list[tuple[int, int]] = []  # the first message id of a page, and its number
        for number in range(2, pages.count + 1):
            for key, values in self._rows(number):
                match values:
                    case [None, int(), int(), bytes()]:
                        self._leaves.append((key, number))
                        break
                    case [None, str(name), str(kind), "cdr", *_]:
                        self.topics.append((key, name, kind))
        self._leaves.sort()

    def messages(self) -> Iterator[MessageRow]:
        done = -1
        for _, number in self._leaves:
            for key, values in self._rows(number):
                match values:
                    # A freed page may still hold rows that have moved to another.
                    case [None, int(topic), int(time_ns), bytes(data)] if key > done:
                        done = key
                        yield key, topic, time_ns, data

    def _rows(self, number: int) -> Iterator[tuple[int, list[_Value]]]:
        """The whole rows of a page, if it is a table's leaf."""
        page = self._pages.read(number)
        (cells,) = struct.unpack_from(">H", page, 3)
        if page[0] != _TABLE_LEAF or 8 + 2 * cells > len(page):
            return
        for at in struct.unpack_from(f">{cells}H", page, 8):
            with suppress(*_BROKEN):
                length, at = _varint(page, at)
                key, at = _varint(page, at)
                yield key, _values(self._payload(page, at, length))

    def _payload(self, page: bytes, at: int, length: int) -> bytes:
        size = len(page)
        most, least = size - 35, (size - 12) * 32 // 255 - 23
        if length <= most:
            return page[at : at + length]
        if length > size * self._pages.count:
            raise ValueError(length)
        local = least + (length - least) % (size - 4)
        local = local if local <= most else least
        payload = bytearray(page[at : at + local])
        link = page[at + local : at + local + 4]
        while len(payload) < length:
            overflow = self._pages.read(int.from_bytes(link, "big"))
            link = overflow[:4]
            payload += overflow[4:]
        return bytes(payload[:length])


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for index in range(at, at + 8):
        value = value << 7 | data[index] & 0x7F
        if data[index] < 0x80:
            return value, index + 1
    return value << 8 | data[at + 8], at + 9


def _values(record: bytes) -> list[_Value]:
    values: list[_Value] = []
    header_end, at = _varint(record, 0)
    end = header_end
    while at < header_end:
        kind, at = _varint(record, at)
        if kind in _CONSTANTS:
            values.append(_CONSTANTS[kind])
            continue
        start, end = end, end + (_INTEGER_BYTES[kind] if kind < 12 else (kind - 12) // 2)
        field = record[start:end]
        if kind < 12:
            values.append(int.from_bytes(field, "big", signed=True))
        else:
            values.append(field.decode() if kind % 2 else field)
    if end != len(record):
        raise ValueError(end)
    return values
