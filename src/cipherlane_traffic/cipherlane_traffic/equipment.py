# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Decides which vehicles are equipped, and which of those follow advice."""

from dataclasses import replace
from functools import lru_cache
from hashlib import blake2b
from typing import Any

import numpy as np

from cipherlane_scenario.sources import Source
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.player import Advice, Player, Trip


def _draws(seed: int, vehicle: str) -> tuple[float, float]:
    """Two numbers from 0 to 1. No share goes into them, so a smaller share is within a larger."""
    digest = blake2b(f"{seed}/{vehicle}".encode(errors="surrogatepass"), digest_size=12).digest()
    first, second = (int.from_bytes(half, "little") / 2**48 for half in (digest[:6], digest[6:]))
    return first, second


class Equipped(Player):
    """Marks the equipped vehicles of a source, and keeps advice from those that do not follow."""

    def __init__(self, player: Player, entry: Source, seed: int, prefix: str) -> None:
        """A vehicle is drawn by its id in the run's frames, which starts with `prefix`."""
        self._player = player
        self._entry = entry
        self._seed = seed
        self._prefix = prefix
        self._is_equipped = lru_cache(maxsize=1 << 17)(self._draw_equipped)
        self._follows = lru_cache(maxsize=1 << 17)(self._draw_follows)

    def step(self) -> Frame | None:
        frame = self._player.step()
        if not frame or self._entry.equipped == 1:
            return frame
        return replace(frame, equipped=np.fromiter(map(self._is_equipped, frame.ids), np.bool_))

    def advise(self, advice: Advice) -> None:
        self._player.advise({name: advice[name] for name in advice if self._follows(name)})

    def show(self, results: Any) -> None:
        self._player.show(results)

    def end(self) -> list[Trip]:
        return [
            replace(
                trip, equipped=self._is_equipped(trip.id), follows_advice=self._follows(trip.id)
            )
            for trip in self._player.end()
        ]

    def _draw_equipped(self, vehicle: str) -> bool:
        return _draws(self._seed, self._prefix + vehicle)[0] < self._entry.equipped

    def _draw_follows(self, vehicle: str) -> bool:
        draw = _draws(self._seed, self._prefix + vehicle)[1]
        return draw < self._entry.following and self._is_equipped(vehicle)
