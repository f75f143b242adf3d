# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Makes SUMO's drivers follow advice.

In SUMO's default speed mode a set speed is only a wish. The driver still keeps a safe gap, the
right of way and the lights, and the vehicle's own acceleration and braking. A lower speed factor
would do the same, but SUMO would then not count the slow driving as time lost.
"""

from libsumo import vehicle

from cipherlane_traffic.player import Advice

_OWN_SPEED = -1  # hands a vehicle back to its driver


class Followers:
    def __init__(self) -> None:
        self._own_factors: dict[str, float] = {}  # of those that have advice

    def follow(self, advice: Advice) -> None:
        """From SUMO's next step on, which comes after the one that the last frame was moving to."""
        present = set(vehicle.getIDList()) if advice else set()
        for name, speed_mps in advice.items():
            if speed_mps is not None and name in present:
                self._keep(name, speed_mps)
            elif (own := self._own_factors.pop(name, None)) and name in vehicle.getLoadedIDList():
                vehicle.setSpeed(name, _OWN_SPEED)
                vehicle.setSpeedFactor(name, own)

    def _keep(self, name: str, speed_mps: float) -> None:
        """A slow driver speeds up to the advice, within the limit. The limit slows nobody."""
        factor = vehicle.getSpeedFactor(name)
        own = self._own_factors.setdefault(name, factor)
        limit_mps = vehicle.getAllowedSpeed(name) / factor
        if speed_mps < limit_mps:
            vehicle.setSpeedFactor(name, max(own, speed_mps / limit_mps))
            vehicle.setSpeed(name, speed_mps)
        else:
            vehicle.setSpeedFactor(name, max(own, 1))
            vehicle.setSpeed(name, max(speed_mps, own * limit_mps))
