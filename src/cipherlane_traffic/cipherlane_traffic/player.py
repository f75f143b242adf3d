# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The one interface of all sources, recorded or live: a frame out and advice in, each round."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from cipherlane_traffic.frame import Frame

Advice = Mapping[str, float | None]
"""By a vehicle's id in the frames, the speed in m/s that it is to keep, or None to release it."""


@dataclass(frozen=True)
class Trip:
    """One that has ended. Trips.msg describes the fields."""

    id: str
    depart_s: float
    travel_time_s: float
    time_loss_s: float
    stops: float
    fuel_g: float
    equipped: bool = True
    follows_advice: bool = False


class Player(ABC):
    """A source that is open. Iterating over it steps it to its end."""

    @abstractmethod
    def step(self) -> Frame | None:
        """The next round's frame. None at the end, after which it is not called again."""

    def advise(self, advice: Advice) -> None:  # noqa: B027
        """Takes a round's advice, after its frame. Each holds until its vehicle gets another.

        Advice for a vehicle that has left is ignored, and a recording ignores all of it.
        """

    def show(self, results: Any) -> None:  # noqa: B027
        """Takes a ZoneResults record, for a source that can draw it in its world."""

    def end(self) -> list[Trip]:
        """Ends it, and gives the trips of the rounds that were played, if it counts trips."""
        return []

    def __iter__(self) -> Iterator[Frame]:
        return iter(self.step, None)


class _Playback(Player):
    def __init__(self, frames: Iterator[Frame]) -> None:
        self._frames = chain(list(islice(frames, 1)), frames)

    def step(self) -> Frame | None:
        return next(self._frames, None)


@contextmanager
def playback(frames: Generator[Frame, None, None]) -> Iterator[Player]:
    """Plays frames that no advice can change. It reads the first at once, as that may be slow."""
    with closing(frames):
        yield _Playback(frames)
