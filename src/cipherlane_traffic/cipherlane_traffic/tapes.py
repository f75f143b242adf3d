# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Keeps the frames of a source in the cache, so that it is read or simulated only once.

A tape is a pickle for each frame, with the warnings that came with it, then one of the trips, and
last a checksum. It is named by all that its frames depend on, and appears whole or not at all.
"""

import hashlib
import os
import pickle
import sys
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache, partial
from importlib.resources import files
from pathlib import Path
from shutil import disk_usage
from tempfile import NamedTemporaryFile
from typing import IO

from cipherlane_traffic.caches import cache_folder, make_room
from cipherlane_traffic.digests import sha256
from cipherlane_traffic.errors import noting_warnings, warn_once
from cipherlane_traffic.frame import Frame, offset_ns, to_ns
from cipherlane_traffic.player import Player, Trip
from cipherlane_traffic.progress import READING

_MOST_BYTES = 256 << 20  # of one tape
_CHECKSUM_BYTES = 4
_PACKAGES = ("cipherlane_records", "cipherlane_scenario", "cipherlane_traffic")


@contextmanager
def taped(
    source: Callable[[], AbstractContextManager[Player]],
    recipe: Callable[[], object],
    rate_hz: float,
    duration_s: float | None,
) -> Iterator[Player]:
    """Plays the source's tape, or else the source, whose `end` then leaves a tape if it was whole.

    `recipe` gives all else that the frames depend on, or None if that is not known.
    """
    made_of = recipe()
    tape = cache_folder("traffic") / f"{name_for(made_of, rate_hz, duration_s)}.tape"

    def is_whole(rounds: int, has_ended: bool) -> bool:
        is_over = duration_s and offset_ns(rounds, rate_hz) >= to_ns(duration_s)
        return bool(has_ended or is_over) and recipe() == made_of  # A file may have been changed.

    with ExitStack() as stack:
        if made_of is None:
            yield stack.enter_context(source())
        elif file := _open_if_sound(tape, stack):
            yield _Playing(file)
        else:
            with noting_warnings() as warnings:
                player = stack.enter_context(source())
            yield _Recording(player, warnings, _Writer(tape, stack), is_whole)


def name_for(*made_of: object) -> str:
    """Of a file in the cache that today's code makes from these."""
    return hashlib.sha256(ascii((*made_of, _code_version())).encode()).hexdigest()[:32]


@cache
def _code_version() -> str:
    """Our own code by its content, and every library by its version."""
    code = (file for name in _PACKAGES for file in sorted(Path(str(files(name))).rglob("[!.]*.py")))
    libraries = {each.name for folder in sys.path for each in Path(folder).glob("*.dist-info")}
    return f"{sha256(code)} {sys.version} {sorted(libraries)}"


def _open_if_sound(tape: Path, stack: ExitStack) -> IO[bytes] | None:
    """Once it is open, it does not matter that another run removes it."""
    with suppress(OSError):
        file, checksum = stack.enter_context(tape.open("rb")), 0
        for block in iter(partial(file.read, 1 << 20), b""):
            checksum = zlib.crc32(block, checksum)
        if checksum == zlib.crc32(bytes(_CHECKSUM_BYTES)):  # as of all bytes that end in their own
            file.seek(0)
            os.utime(file.fileno())
            return file
    return None


class _Playing(Player):
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._size = os.fstat(file.fileno()).st_size
        self._latest: Frame | None = None
        self._next: Frame | list[Trip] = self._read()

    def step(self) -> Frame | None:
        if not isinstance(self._next, Frame):
            return None
        if self._latest:
            READING.get()("Reading the traffic", self._file.tell() / self._size)
        frame = self._latest = self._next
        self._next = self._read()
        return frame

    def end(self) -> list[Trip]:
        if not isinstance(self._next, Frame):
            return self._next
        end_ns = to_ns(self._next.time_s)
        self._file.seek(self._size - _CHECKSUM_BYTES - 8)
        self._file.seek(int.from_bytes(self._file.read(8), "little"))
        trips = pickle.load(self._file)[0]
        return [each for each in trips if to_ns(each.depart_s) + to_ns(each.travel_time_s) < end_ns]

    def _read(self) -> Frame | list[Trip]:
        stored: tuple[Frame | list[Trip], bool, list[str]] = pickle.load(self._file)
        item, has_same_ids, warnings = stored
        for warning in warnings:
            warn_once(warning)
        if has_same_ids and self._latest and isinstance(item, Frame):
            return replace(item, ids=self._latest.ids)
        return item


class _Recording(Player):
    def __init__(
        self,
        player: Player,
        warnings: list[str],
        writer: "_Writer",
        is_whole: Callable[[int, bool], bool],
    ) -> None:
        self._player = player
        self._warnings = warnings  # those that are not on the tape yet
        self._writer = writer
        self._is_whole = is_whole
        self._ids: Sequence[str] | None = None
        self._rounds = 0
        self._has_ended = False

    def step(self) -> Frame | None:
        with noting_warnings() as warnings:
            frame = self._player.step()
        self._warnings += warnings
        if frame:
            is_same, self._ids = frame.ids == self._ids, frame.ids
            self._writer.add(
                (replace(frame, ids=()) if is_same else frame, is_same, self._warnings)
            )
            self._warnings = []
            self._rounds += 1
        self._has_ended = not frame
        return frame

    def end(self) -> list[Trip]:
        trips = self._player.end()
        if self._is_whole(self._rounds, self._has_ended):
            self._writer.finish((trips, False, self._warnings))
        return trips


class _Writer:
    """A tape is only a saving, so one that cannot be written is given up in silence."""

    def __init__(self, tape: Path, stack: ExitStack) -> None:
        self._tape = tape
        self._file: IO[bytes] | None = None
        self._checksum = self._size = self._room = 0
        stack.callback(self._give_up)
        with suppress(OSError):
            make_room(tape.parent, _MOST_BYTES)
            self._room = min(_MOST_BYTES, disk_usage(tape.parent).free // 10)
            self._file = NamedTemporaryFile(dir=tape.parent, suffix=".part")  # noqa: SIM115

    def add(self, item: object) -> None:
        if self._file:
            self._write(pickle.dumps(item, pickle.HIGHEST_PROTOCOL))

    def finish(self, last: object) -> None:
        """The tape ends with where the last item starts."""
        start = self._size
        self.add(last)
        self._write(start.to_bytes(8, "little"))
        self._write(self._checksum.to_bytes(_CHECKSUM_BYTES, "little"))
        if self._file:
            with suppress(OSError):
                self._file.flush()
                Path(self._file.name).replace(self._tape)
        self._give_up()

    def _write(self, data: bytes) -> None:
        self._size += len(data)
        self._checksum = zlib.crc32(data, self._checksum)
        if self._file and self._size <= self._room:
            with suppress(OSError):
                self._file.write(data)
                return
        self._give_up()

    def _give_up(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):
                file.close()
