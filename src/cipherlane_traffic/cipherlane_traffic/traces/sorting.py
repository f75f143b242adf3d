# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Puts samples in time order, by a merge sort through temporary files."""

import heapq
import pickle
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from operator import itemgetter
from tempfile import SpooledTemporaryFile
from typing import IO

import numpy as np

from cipherlane_traffic.errors import FileError
from cipherlane_traffic.progress import READING
from cipherlane_traffic.traces.samples import BATCH, Samples, join

_RUN = 16 * BATCH  # samples that are sorted at once
_PIECE = BATCH // 2  # one of each run is in memory while they are merged
_WAYS = 32  # so many runs of one length are merged into a longer one


def sort_samples(batches: Iterable[Samples]) -> Iterator[Samples]:
    """By time, file and line. All are read before the first is yielded."""
    try:
        with ExitStack() as stack:
            runs: list[IO[bytes]] = []
            size = given = 0

            def keep(run: Iterable[Samples]) -> None:
                # The file has no name, so it vanishes even if we are killed.
                runs.append(stack.enter_context(SpooledTemporaryFile(max_size=64 * _PIECE)))
                _write(run, runs[-1])

            for number, run in enumerate(_runs(batches), start=1):
                keep([run])
                size += len(run)
                length = _WAYS
                while number % length == 0:
                    runs, short = runs[:-_WAYS], runs[-_WAYS:]
                    keep(_merge(short))
                    length *= _WAYS
            for samples in _merge(runs):
                given += len(samples)
                READING.get()("Putting the traffic in order", given / (size or 1))
                yield samples
    except OSError as error:
        raise FileError(
            f"cannot sort the traffic by time in a temporary file: {error.strerror or error}; "
            "TMPDIR sets its folder"
        ) from None


def _runs(batches: Iterable[Samples]) -> Iterator[Samples]:
    parts, size = [], 0
    for batch in batches:
        parts.append(batch)
        if (size := size + len(batch)) >= _RUN:
            yield _sorted(parts)
            parts, size = [], 0
    if parts:
        yield _sorted(parts)


def _write(run: Iterable[Samples], file: IO[bytes]) -> None:
    for samples in run:
        for start in range(0, len(samples), _PIECE):
            pickle.dump(samples[start : start + _PIECE].compact(), file, pickle.HIGHEST_PROTOCOL)


def _read(file: IO[bytes]) -> Iterator[tuple[int, Samples]]:
    """Each piece with its first time. The file is then closed."""
    with file:
        size = file.tell()
        file.seek(0)
        while file.tell() < size:
            piece = pickle.load(file)
            yield piece.time_ns[0], piece


def _merge(runs: Iterable[IO[bytes]]) -> Iterator[Samples]:
    """Takes the pieces in the order of their starts, so what is before a start is final."""
    parts: list[Samples] = []
    wanted = _RUN // 2
    for start_ns, piece in heapq.merge(*map(_read, runs), key=itemgetter(0)):
        if wanted <= 0:
            merged = _sorted(parts)
            final = int(merged.time_ns.searchsorted(start_ns))
            yield merged[:final]
            parts, wanted = [merged[final:]], max(_RUN // 2, len(merged) - final)
        parts.append(piece)
        wanted -= len(piece)
    if parts:
        yield _sorted(parts)


def _sorted(parts: list[Samples]) -> Samples:
    samples = join(parts)
    return samples[np.lexsort((*samples.notes.T, samples.time_ns))]
