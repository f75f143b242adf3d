# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The entries of a scenario's traffic, played as one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_scenario import Scenario
from cipherlane_traffic.equipment import Equipped
from cipherlane_traffic.errors import blame
from cipherlane_traffic.frame import NS_PER_S, Floats, Frame, offset_ns, to_ns
from cipherlane_traffic.player import Advice, Player, Trip


class Merged(Player):
    """Lasts until `duration_s`, or until the last entry has ended.

    Of several entries, the ids become INDEX/ID. Time is the first player's, and runs on after it.
    """

    def __init__(self, players: Mapping[str, Player], scenario: Scenario) -> None:
        """`players` are by the keys of their entries."""
        self._prefixes = {
            key: f"{key.removeprefix('traffic.')}/" if len(players) > 1 else "" for key in players
        }
        self._players = {
            key: Equipped(player, scenario.sources[key], scenario.seed, self._prefixes[key])
            for key, player in players.items()
        }
        self._playing = dict(self._players)
        self._rate_hz = scenario.reporting.rate_hz
        self._duration_ns = scenario.duration_s and to_ns(scenario.duration_s)
        self._rounds = 0
        self._led = 0, 0.0  # the first player's latest round, and its time

    def step(self) -> Frame | None:
        if self._duration_ns and offset_ns(self._rounds, self._rate_hz) >= self._duration_ns:
            return None
        parts = {}
        for key, player in list(self._playing.items()):
            with blame(key):
                if frame := player.step():
                    parts[key] = frame
                else:
                    del self._playing[key]
        self._rounds += 1
        if parts and len(self._prefixes) > 1:
            return self._join(parts)
        return next(iter(parts.values()), None)

    def advise(self, advice: Advice) -> None:
        for key, player in self._playing.items():
            prefix = self._prefixes[key]
            own = (vehicle for vehicle in advice if vehicle.startswith(prefix))
            player.advise({vehicle.removeprefix(prefix): advice[vehicle] for vehicle in own})

    def show(self, results: Any) -> None:
        for player in self._playing.values():
            player.show(results)

    def end(self) -> list[Trip]:
        trips = []
        for key, player in self._players.items():
            with blame(key):
                trips += [replace(trip, id=self._prefixes[key] + trip.id) for trip in player.end()]
        return trips

    def _join(self, parts: Mapping[str, Frame]) -> Frame:
        if leader := parts.get(next(iter(self._prefixes))):
            self._led = self._rounds, leader.time_s
        time_ns = to_ns(self._led[1]) + offset_ns(self._rounds - self._led[0], self._rate_hz)
        names = {name for part in parts.values() for name in part.fields}
        return Frame(
            time_ns / NS_PER_S,
            [self._prefixes[key] + vehicle for key, part in parts.items() for vehicle in part.ids],
            np.concatenate([part.x for part in parts.values()]),
            np.concatenate([part.y for part in parts.values()]),
            np.concatenate([part.speed for part in parts.values()]),
            [signal for part in parts.values() for signal in part.signals],
            {name: _join_field(name, parts.values()) for name in names},
            np.concatenate([_equipped(part) for part in parts.values()]),
        )


def _equipped(frame: Frame) -> NDArray[np.bool_]:
    return np.ones(len(frame.ids), np.bool_) if frame.equipped is None else frame.equipped


def _join_field(name: str, parts: Iterable[Frame]) -> Floats:
    """A source may lack only a field that is left to the guests. Its vehicles then report 0."""
    return np.concatenate([part.fields.get(name, np.zeros(len(part.ids))) for part in parts])
