# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The traffic lights of a scenario's zones: fixed plans, and the lights of its traffic source."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from cipherlane_traffic.errors import warn
from cipherlane_traffic.frame import NS_PER_S, Frame, Signal, to_ns

FROM_TRAFFIC = "traffic"
REACH_M = 15.0
"""How far a source's light may be from a zone's stop line. Further off, it is another road's."""

Window = tuple[float, float, float]
"""Seconds until the next green starts (0 while it is green) and ends, and the cycle."""

UNKNOWN: Window = (math.nan, math.nan, math.nan)


def stop_lines(scenario: Mapping[str, Any]) -> list[Sequence[float]]:
    """Those of the zones that take their light from the traffic source."""
    return [zone["stop_line"] for _, zone in _zones(scenario) if zone["signal"] == FROM_TRAFFIC]


def wanted(scenario: Mapping[str, Any]) -> bool:
    """Whether sources should fill `Frame.signals`."""
    return bool(stop_lines(scenario))


def phases(scenario: Mapping[str, Any]) -> Callable[[Frame], dict[str, Any]] | None:
    """A function from a frame to the fields of SignalPhases but `round`; None without signals."""
    zones = list(_zones(scenario))
    return _Phases(zones) if zones else None


def next_green(greens: Sequence[tuple[int, int]], cycle_ns: int, now_ns: int) -> Window:
    """Of a light that repeats. `greens` holds the start and length of each green of a cycle."""
    waits = []
    for start_ns, length_ns in greens:
        since_ns = (now_ns - start_ns) % cycle_ns
        from_ns = -since_ns if since_ns < length_ns else cycle_ns - since_ns
        waits.append((max(from_ns, 0), from_ns + length_ns))
    from_ns, until_ns = min(waits)
    return from_ns / NS_PER_S, until_ns / NS_PER_S, cycle_ns / NS_PER_S


def _zones(scenario: Mapping[str, Any]) -> Iterator[tuple[str, Mapping[str, Any]]]:
    for rsu in scenario.get("rsus", ()):  # traffic can be read without any
        yield from ((rsu["name"], zone) for zone in rsu["zones"] if zone.get("signal"))


class _Phases:
    def __init__(self, zones: Sequence[tuple[str, Mapping[str, Any]]]) -> None:
        self._zones = zones
        self._places: list[tuple[float, float]] | None = None
        self._nearest: list[int | None] = [None] * len(zones)  # indices of Frame.signals
        self._warned = False

    def __call__(self, frame: Frame) -> dict[str, Any]:
        self._match(frame)
        now_ns = to_ns(frame.time_s)
        windows = [
            _planned(zone["signal"], now_ns)
            if zone["signal"] != FROM_TRAFFIC
            else _observed(frame.signals, nearest)
            for (_, zone), nearest in zip(self._zones, self._nearest, strict=True)
        ]
        green_from_s, green_until_s, cycle_s = np.array(windows, dtype=np.float64).T.copy()
        return {
            "rsu": [rsu for rsu, _ in self._zones],
            "zones": [zone["name"] for _, zone in self._zones],
            "green_from_s": green_from_s,
            "green_until_s": green_until_s,
            "cycle_s": cycle_s,
        }

    def _match(self, frame: Frame) -> None:
        """Finds each zone's light again if the lights have changed, as they do with the map."""
        places = [(signal.x, signal.y) for signal in frame.signals]
        # A paused source gives no lights, though another entry's vehicles may drive on.
        paused = not places and (self._places is not None or not frame.ids)
        if paused or places == self._places:
            return
        self._places = places
        for at, (rsu, zone) in enumerate(self._zones):
            if zone["signal"] != FROM_TRAFFIC:
                continue
            distances = [math.dist(place, zone["stop_line"]) for place in places]
            least = min(distances, default=math.inf)
            self._nearest[at] = distances.index(least) if least <= REACH_M else None
            if least > REACH_M and not self._warned:
                self._warned = True
                cause = (
                    f"the nearest light is {least:.0f} m from its stop_line, and the limit is "
                    f"{REACH_M:g} m"
                    if places
                    else "the traffic has no lights"
                )
                warn(f"zone {zone['name']!r} of RSU {rsu!r} gets no signal phases: {cause}")


def _planned(plan: Mapping[str, float], now_ns: int) -> Window:
    green = to_ns(plan["green_from_s"]), to_ns(plan["green_s"])
    return next_green([green], to_ns(plan["cycle_s"]), now_ns)


def _observed(signals: Sequence[Signal], index: int | None) -> Window:
    if index is None or not signals:
        return UNKNOWN
    signal = signals[index]
    return signal.green_from_s, signal.green_until_s, signal.cycle_s
