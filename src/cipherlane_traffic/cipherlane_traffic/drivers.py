# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Hands the advice that has reached the vehicles on to the source that drives them."""

from cipherlane_records import decode
from cipherlane_traffic.player import Advice

_FRAMES_VALID = 2  # in real time, a round's record may come just after the next frame


class Drivers:
    def __init__(self) -> None:
        self._frames = 0
        self._heard: dict[str, tuple[int, dict[str, float]]] = {}  # by RSU, with `_frames` then
        self._given: dict[str, float] = {}

    def hear(self, cdr: bytes) -> None:
        """Takes an AdvisedSpeeds record."""
        if record := decode("AdvisedSpeeds", cdr):
            speeds = dict(zip(record.vehicle, record.speed_mps.tolist(), strict=False))
            self._heard[record.rsu] = self._frames, speeds

    def changes(self) -> Advice:
        """Called before each frame. Of the speeds from two RSUs, the lower holds."""
        self._frames += 1
        advised: dict[str, float] = {}
        for heard_at, speeds in self._heard.values():
            if self._frames - heard_at > _FRAMES_VALID:
                continue
            for vehicle, speed in speeds.items():
                advised[vehicle] = min(speed, advised.get(vehicle, speed))
        given, self._given = self._given, advised
        return {
            vehicle: advised.get(vehicle)
            for vehicle in given | advised
            if advised.get(vehicle) != given.get(vehicle)
        }
