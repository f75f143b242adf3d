# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The vehicles of a snapshot, in the map frame."""

from collections.abc import Collection, Sequence

import carla
import numpy as np

from cipherlane_traffic.frame import Frame, Signal


def flip(x: float, y: float) -> tuple[float, float]:
    """Between CARLA's left-handed frame and the map frame, which is OpenDRIVE's, either way."""
    return x, 0.0 - y


class Vehicles:
    """Of one episode. It reads snapshots only: a destroyed actor's handle looks alive and still."""

    def __init__(self, world: carla.World, ignored_roles: Collection[str]) -> None:
        self._world = world
        self._ignored_roles = ignored_roles
        self._counts: dict[int, bool] = {}  # by actor

    def frame(
        self, snapshot: carla.WorldSnapshot, time_s: float, signals: Sequence[Signal]
    ) -> Frame:
        states = {state.id: state for state in snapshot}
        self._counts = {actor: counts for actor, counts in self._counts.items() if actor in states}
        if new := [actor for actor in states if actor not in self._counts]:
            self._counts |= {
                actor.id: self._is_traffic(actor) for actor in self._world.get_actors(new)
            }
        ids = sorted(actor for actor, counts in self._counts.items() if counts)
        rows = np.empty((3, len(ids)))
        for column, actor in enumerate(ids):
            place, velocity = states[actor].get_transform().location, states[actor].get_velocity()
            rows[:, column] = *flip(place.x, place.y), velocity.length()
        return Frame(time_s, [str(actor) for actor in ids], rows[0], rows[1], rows[2], signals)

    def _is_traffic(self, actor: carla.Actor) -> bool:
        role = actor.attributes.get("role_name")
        return actor.type_id.startswith("vehicle.") and role not in self._ignored_roles
