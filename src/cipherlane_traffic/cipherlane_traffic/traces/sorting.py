# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Puts samples in time order, by a merge sort through a temporary file."""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

import numpy as np

from cipherlane_traffic.errors import FileError
from cipherlane_traffic.traces.samples import Samples, join

_RUN = 32_768  # samples that are sorted at once
_PIECE = 1024  # one of each run is in memory, where the runs overlap in time
_MERGED = 8192


def sort_samples(batches: Iterable[Samples]) -> Iterator[Samples]:
    """By time, file and line. All are read before the first is yielded."""
    try:
        # An unnamed database spills to a temporary file, which vanishes even if we are killed.
        with closing(sqlite3.connect("", check_same_thread=False)) as database:
            database.execute("PRAGMA cache_size = -256")  # KiB; a piece is read only once
            database.execute("CREATE TABLE pieces (start, samples)")
            database.execute("CREATE INDEX by_start ON pieces (start)")
            database.executemany("INSERT INTO pieces VALUES (?, ?)", _pieces(batches))
            yield from _merge(database.execute("SELECT * FROM pieces ORDER BY start"))
    except sqlite3.Error as error:
        raise FileError(
            f"cannot sort the traffic by time in a temporary file: {error}; TMPDIR sets its folder"
        ) from None


def _pieces(batches: Iterable[Samples]) -> Iterator[tuple[int, bytes]]:
    for run in _runs(batches):
        for start in range(0, len(run), _PIECE):
            piece = run[start : start + _PIECE].compact()
            yield int(piece.time_ns[0]), pickle.dumps(piece)


def _runs(batches: Iterable[Samples]) -> Iterator[Samples]:
    parts, size = [], 0
    for batch in batches:
        parts.append(batch)
        if (size := size + len(batch)) >= _RUN:
            yield _sorted(parts)
            parts, size = [], 0
    if parts:
        yield _sorted(parts)


def _merge(pieces: Iterable[tuple[int, bytes]]) -> Iterator[Samples]:
    """The pieces are in the order of their starts, so what is before a start is final."""
    parts: list[Samples] = []
    wanted = _MERGED
    for start_ns, piece in pieces:
        if wanted <= 0:
            merged = _sorted(parts)
            final = int(merged.time_ns.searchsorted(start_ns))
            yield merged[:final]
            parts, wanted = [merged[final:]], max(_MERGED, len(merged) - final)
        parts.append(pickle.loads(piece))
        wanted -= len(parts[-1])
    if parts:
        yield _sorted(parts)


def _sorted(parts: list[Samples]) -> Samples:
    samples = join(parts)
    return samples[np.lexsort((*samples.notes.T, samples.time_ns))]
