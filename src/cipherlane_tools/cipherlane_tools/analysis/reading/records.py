# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Records that are kept as they were recorded, so that a long run takes little memory."""

import weakref
from array import array
from collections.abc import Callable, Iterator
from functools import cache
from operator import attrgetter
from tempfile import SpooledTemporaryFile
from typing import Any

from cipherlane_records import decode

Record = Any  # a message as `rosbags` decodes it, with the fields of its .msg file

LAST_ROUND = 2**62
_IN_MEMORY_BYTES = 2**20


class Records:
    """Of one type. Beyond a megabyte they wait in a temporary file. Each use decodes them anew."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self._file = SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115
        self._starts = array("q", [0])
        weakref.finalize(self, self._file.close)

    def append(self, cdr: bytes) -> None:
        """All come before the first is read."""
        self._starts.append(self._starts[-1] + self._file.write(cdr))

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, index: int) -> Record:
        index = range(len(self))[index]
        start = self._file.seek(self._starts[index])
        return decode(self._kind, self._file.read(self._starts[index + 1] - start))

    def __iter__(self) -> Iterator[Record]:
        return map(self.__getitem__, range(len(self)))


@cache
def _getter(names: str) -> Callable[[Record], Any]:
    return attrgetter(*names.split())


def require_round(record: Record) -> None:
    if record.round > LAST_ROUND:
        raise ValueError("its round is beyond any clock")


def require_parallel(record: Record, arrays: str) -> None:
    if len(set(map(len, _getter(arrays)(record)))) > 1:
        raise ValueError(f"the arrays {arrays} differ in length")
