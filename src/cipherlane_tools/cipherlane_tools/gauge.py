# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Follows a run's rounds from outside its conductor."""

import math
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from cipherlane_tools.progress import watching
from cipherlane_traffic.progress import GAUGED, OWN_GAUGE


@dataclass(frozen=True)
class Gauge:
    file: str
    """For a conductor that is a program of its own, as its variable GAUGE."""
    show: Callable[[], None]


@contextmanager
def open_gauge(rounds: int | None) -> Iterator[Gauge]:
    """For a run of so many rounds. If that is not known, it goes by how much has been read."""

    def show() -> None:
        played, read = GAUGED.unpack(os.pread(memory.fileno(), GAUGED.size, 0))
        if played:
            watch("Running", played / rounds if rounds else read or math.nan)
        elif read:
            watch("Reading the traffic", read)

    with os.fdopen(os.memfd_create("gauge"), "wb", 0) as memory, watching(after_s=0) as watch:
        memory.write(bytes(GAUGED.size))
        token = OWN_GAUGE.set(file := f"/proc/{os.getpid()}/fd/{memory.fileno()}")
        try:
            yield Gauge(file, show)
        finally:
            OWN_GAUGE.reset(token)
