# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Decodes the records that name every vehicle in every round, with a number for each name.

`rosbags` takes each name by itself, and that would be most of the time of a large run's analysis.
"""

import itertools
import struct
from collections import defaultdict
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_records import TOPICS, decode, typestore
from cipherlane_tools.analysis.reading.records import Record

Vehicles = NDArray[np.int32]  # numbers that stand for the vehicles' names

_NUMBERED = {"TrafficFrame": "ids", "EquippedFrame": "ids", "ReportsTruth": "vehicle"}
_BYTE_ORDERS = {b"\0\0": ">", b"\0\1": "<"}
_HEADER_BYTES = _WORD = 4


class Names:
    """Numbers the vehicles in the order in which they first appear."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = defaultdict(itertools.count().__next__)
        self._last: dict[tuple[str, str], tuple[bytes, Vehicles]] = {}  # by type and RSU

    def numbers_of(self, names: Sequence[str]) -> Vehicles:
        return np.fromiter(map(self._numbers.__getitem__, names), np.int32, len(names))

    def decode(self, kind: str, cdr: bytes) -> Record | None:
        """None if the bytes are malformed."""
        if kind not in _NUMBERED:
            return decode(kind, cdr)
        try:
            return self._decode(kind, cdr)
        except (KeyError, ValueError, struct.error):
            return None

    def _decode(self, kind: str, cdr: bytes) -> Record:
        reader, values = _Reader(cdr), dict[str, Any]()
        for name, (_, detail) in typestore().fielddefs[TOPICS[kind].type][1]:
            of: Any = detail[0]  # a base type, or the element of a sequence
            if name == _NUMBERED[kind]:
                values[name] = self._vehicles(reader, (kind, values.get("rsu", "")))
            elif of == "string":
                values[name] = reader.string()
            elif isinstance(of, str):
                values[name] = reader.numbers(of, 1).item()
            elif of[1][0] == "string":
                values[name] = reader.strings()
            else:
                values[name] = reader.numbers(of[1][0], reader.length())
        if len(cdr) - reader.at >= _WORD:
            raise ValueError("bytes are left over")
        return SimpleNamespace(**values)

    def _vehicles(self, reader: "_Reader", key: tuple[str, str]) -> Vehicles:
        """Most rounds have the same vehicles as the round before."""
        start = reader.align(_WORD)
        if key in self._last and reader.cdr.startswith(self._last[key][0], start):
            reader.at += len(self._last[key][0])
        else:
            numbers = self.numbers_of(reader.strings())
            self._last[key] = reader.cdr[start : reader.at], numbers
        return self._last[key][1]


class _Reader:
    def __init__(self, cdr: bytes) -> None:
        self.cdr, self.at = cdr, _HEADER_BYTES
        self._order = _BYTE_ORDERS[cdr[:2]]

    def align(self, size: int) -> int:
        self.at += (_HEADER_BYTES - self.at) % size
        return self.at

    def length(self) -> int:
        length: int = struct.unpack_from(f"{self._order}I", self.cdr, self.align(_WORD))[0]
        self.at += _WORD
        return length

    def numbers(self, name: str, count: int) -> NDArray[Any]:
        dtype = np.dtype(self._order + np.dtype(name).char)
        values = np.frombuffer(self.cdr, dtype, count, self.align(dtype.itemsize if count else 1))
        self.at += values.nbytes
        return values

    def string(self) -> str:
        length = self.length()
        start, self.at = self.at, self.at + length
        if self.cdr.index(0, start) != self.at - 1:
            raise ValueError("a string does not end where it should")
        return self.cdr[start : self.at - 1].decode()

    def strings(self) -> list[str]:
        """Each is a word with its length, then its text, a zero, and padding up to the next word.

        So the words that have a zero byte are in turn a length and the end of a text.
        """
        if not (count := self.length()):
            return []
        rest = self.cdr[self.at :]
        words = np.frombuffer(rest + b"\xff" * (-len(rest) % _WORD), f"{self._order}u4")
        with_zero = np.flatnonzero(((words - 0x01010101) & ~words & 0x80808080) != 0)
        starts, ends = with_zero[: 2 * count].reshape(count, 2).T
        lengths = words[starts].astype(np.intp)
        padding = _WORD * (ends - starts) - lengths
        if starts[0] or (starts[1:] - ends[:-1] != 1).any() or (padding // _WORD).any():
            raise ValueError("the strings do not follow one another")
        spans = np.column_stack([np.full(count, _WORD), lengths, padding]).ravel()
        is_text = np.tile([False, True, False], count).repeat(spans)
        text = words.view(np.uint8)[: len(is_text)][is_text]
        strings: list[str] = text.tobytes().decode().split("\0")[:-1]
        if len(strings) != count or text[lengths.cumsum() - 1].any():
            raise ValueError("a string does not end where it should")
        self.at += len(is_text) - int(padding[-1])
        return strings
