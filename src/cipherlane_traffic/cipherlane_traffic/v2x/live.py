# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The vehicles that were heard of late, as a frame."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from cipherlane_traffic.errors import warn_once
from cipherlane_traffic.frame import NS_PER_S, Frame, to_ns
from cipherlane_traffic.traces.positions import MAX_REACH_M, from_origin
from cipherlane_traffic.v2x.cam import Cam
from cipherlane_traffic.v2x.senders import Senders

_LONGEST_INTERVAL_NS = NS_PER_S  # between the CAMs of a vehicle that stands


class LiveCams:
    def __init__(self, origin: Sequence[float], kinds: Collection[str], stale_s: float) -> None:
        self._origin, self._kinds, self._stale_ns = origin, kinds, to_ns(stale_s)
        self._senders = self._nobody()
        self._latest_ns = -math.inf

    def hear(self, now_ns: int, cam: Cam | None) -> None:
        if now_ns < self._latest_ns:  # a simulation or a bag has started again
            self._senders = self._nobody()
        self._latest_ns = now_ns
        if cam and (said := cam.said()):
            self._senders.hear(now_ns, *said)
        else:
            warn_once("CAMs that have no position are left out")

    def frame(self, now_ns: int, time_s: float) -> Frame:
        """A vehicle's latest message grows stale from when its next one is due."""
        states = {}
        for sender in self._senders:
            good_ns = min(sender.interval_ns, _LONGEST_INTERVAL_NS) + self._stale_ns
            is_fresh = 0 <= now_ns - sender.heard_ns <= good_ns
            if is_fresh and sender.kind in self._kinds and (speed := sender.speed) is not None:
                states[sender.vehicle] = *sender.last.status[:2], speed
        if not states:
            return Frame.empty(time_s)
        ids = np.array(sorted(states), object)
        longitudes, latitudes, speeds = np.array([states[vehicle] for vehicle in ids]).T
        metres = from_origin(longitudes, latitudes, self._origin)
        near = np.linalg.norm(metres, axis=0) <= MAX_REACH_M
        if not near.all():  # Anybody can send a CAM, so one must not end the run.
            warn_once(
                f"CAMs from more than {MAX_REACH_M // 1000} km from the origin {self._origin} are "
                "left out; the key origin is [latitude, longitude]"
            )
        return Frame(time_s, ids[near].tolist(), metres[0, near], metres[1, near], speeds[near])

    def _nobody(self) -> Senders:
        return Senders(_LONGEST_INTERVAL_NS + self._stale_ns)
