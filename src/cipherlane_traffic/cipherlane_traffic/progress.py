# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Lets a caller see how far the work on the traffic has come, also from another process."""

import os
import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

Watcher = Callable[[str, float], None]
"""Takes what is being done, and the share of it that is done, or NaN if that is not known."""

GAUGE = "CIPHERLANE_GAUGE"
"""A variable that names a file, in which the conductor keeps a `GAUGED` up to date."""
OWN_GAUGE: ContextVar[str] = ContextVar("gauge")
"""The same, for a conductor in this process or in a copy of it."""
GAUGED = struct.Struct("<Qd")
"""The rounds that were played, and the share of the traffic that was read."""


def unwatched(work: str, share: float) -> None:
    pass


READING: ContextVar[Watcher] = ContextVar("reading", default=unwatched)
"""Is told as a trace is read."""


@contextmanager
def watched_by(watch: Watcher) -> Iterator[None]:
    token = READING.set(watch)
    try:
        yield
    finally:
        READING.reset(token)


@contextmanager
def telling_the_run() -> Iterator[Callable[[], None]]:
    """Keeps the gauge, if there is one. Call what it gives after each round."""
    rounds, read = 0, 0.0

    def watch(_: str, share: float) -> None:
        nonlocal read
        read = share
        os.pwrite(gauge.fileno(), GAUGED.pack(rounds, read), 0)

    def count_round() -> None:
        nonlocal rounds
        rounds += 1
        watch("", read)

    try:
        gauge = Path(OWN_GAUGE.get("") or os.environ[GAUGE]).open("r+b", 0)  # noqa: SIM115
    except (KeyError, OSError):  # Nobody is looking.
        yield lambda: None
        return
    with gauge, watched_by(watch):
        yield count_round
