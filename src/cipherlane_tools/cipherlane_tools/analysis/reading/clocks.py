# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Which roles of a run had clocks of their own, and how to bring their times together."""

import itertools
import math
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from cipherlane_scenario import Station
from cipherlane_scenario.model import is_loopback
from cipherlane_tools.analysis.reading.info import RunInfo
from cipherlane_tools.analysis.reading.offsets import MAX_DRIFT_PPM, Bounds, Offset
from cipherlane_tools.analysis.stats import distribution

Reading = Any  # a ClockReading


class Correction(NamedTuple):
    """What to add to a time, and how far from the truth that may leave it."""

    shift_ns: int
    uncertainty_ns: float  # NaN where the clocks may differ, and were not measured


_EXACT = Correction(0, 0)
_UNMEASURED = Correction(0, math.nan)


class _Pair:
    """The readings that one station took of one listener's clock, in the order taken.

    Times are the listener's.
    """

    def __init__(self, readings: Sequence[Reading]) -> None:
        self.readings = readings
        self.offset = Offset((each.remote_ns, _bounds(each)) for each in readings)
        # A vehicle's new estimate holds for the rounds that had not begun by its old one.
        ends = (new.received_ns + old.applied_ns for old, new in itertools.pairwise(self.readings))
        self._applied_until = list(itertools.accumulate(ends, max))

    def applied_ns(self, start_ns: int) -> int:
        return int(self.readings[bisect_left(self._applied_until, start_ns)].applied_ns)


class Clocks:
    """Two roles share a clock unless the scenario puts them on two machines, or a reading shows
    that they do not. Their times are then taken as they are.
    """

    def __init__(self, info: RunInfo, by_bag: Sequence[Iterable[Reading]]) -> None:
        self._apart = set(_apart_by_scenario(info, len(by_bag)))
        self._pairs: dict[tuple[str, bool, str], _Pair] = {}
        self._by_link: dict[tuple[str, int], _Pair | None] = {}
        for (rsu, backhaul, station), own in sorted(_in_order(by_bag).items()):
            pair = None
            if (rsu, backhaul) in self._apart or any(each.applied_ns for each in own):
                pair = self._pairs[rsu, backhaul, station] = _Pair(own)
            if not backhaul:
                self._by_link.update({(rsu, each.link): pair for each in own})

    @property
    def differ(self) -> bool:
        """Whether any time is corrected."""
        return bool(self._pairs)

    def of_sample(self, rsu: str, links: Iterable[int], start_ns: int) -> Correction:
        """From a round's start to when these links' sender took it to be, on the RSU's clock."""
        for link in links if self.differ else ():
            if (rsu, link) in self._by_link:
                if (pair := self._by_link[rsu, link]) is None:
                    return _EXACT
                bounds = pair.offset.at(start_ns)
                return Correction(bounds.middle - pair.applied_ns(start_ns), bounds.uncertainty)
        return _UNMEASURED if (rsu, False) in self._apart else _EXACT

    def of_tmc(self, rsu: str, tmc_ns: int) -> Correction:
        """From the TMC's clock to the RSU's."""
        if (pair := self._pairs.get((rsu, True, rsu))) is None:
            return _UNMEASURED if (rsu, True) in self._apart else _EXACT
        bounds = pair.offset.at(tmc_ns)
        return Correction(-bounds.middle, bounds.uncertainty)

    def rsu_to_tmc(self, rsu: str, rsu_ns: int) -> int:
        return _to_listener(self._pairs.get((rsu, True, rsu)), rsu_ns)

    def vehicle_to_tmc(self, rsu: str, link: int, vehicle_ns: int) -> int | None:
        """None for a link that never came up, and so may have been on any clock."""
        if self.differ and (rsu, link) not in self._by_link:
            return None
        return self.rsu_to_tmc(rsu, _to_listener(self._by_link.get((rsu, link)), vehicle_ns))

    def summarize(self) -> dict[str, Any]:
        offsets = []
        for (rsu, backhaul, station), pair in self._pairs.items():
            bounds = pair.offset.bounds
            middles_ms = [each.middle / 1e6 for each in bounds]
            offsets.append(
                {
                    "rsu": rsu,
                    "station": station,
                    "backhaul": bool(backhaul),
                    "offset_ms": distribution(middles_ms)["p50"],
                    "uncertainty_ms": distribution([b.uncertainty / 1e6 for b in bounds])["p50"],
                    "change_ms": middles_ms[-1] - middles_ms[0],
                    "readings": len(bounds),
                    "steps": pair.offset.steps,
                }
            )
        return {"max_drift_ppm": MAX_DRIFT_PPM, "offsets": offsets}

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """For each reading of separate clocks: rsu, station, backhaul, the listener's time, the
        reading's own two bounds, and the offset and its uncertainty by all readings.
        """
        for (rsu, backhaul, station), pair in self._pairs.items():
            for each in pair.readings:
                known = pair.offset.at(each.remote_ns)
                key = (rsu, station, backhaul, each.remote_ns)
                yield (*key, *_bounds(each), known.middle, known.uncertainty)


def _in_order(by_bag: Sequence[Iterable[Reading]]) -> dict[tuple[str, bool, str], list[Reading]]:
    """By RSU, hop and station. A bag's own order holds, since a clock may have been set back."""
    timed: list[tuple[int, tuple[str, bool, str], Reading]] = []
    for readings in by_bag:
        latest_ns: dict[tuple[str, bool, str], int] = defaultdict(int)
        for each in readings:
            if each.sent_ns <= each.received_ns:
                key = each.rsu, each.backhaul, each.station
                latest_ns[key] = max(latest_ns[key], each.received_ns)
                timed.append((latest_ns[key], key, each))
    grouped = defaultdict(list)
    for _, key, each in sorted(timed, key=lambda entry: entry[0]):
        grouped[key].append(each)
    return grouped


def _bounds(reading: Reading) -> Bounds:
    return Bounds(reading.remote_ns - reading.received_ns, reading.remote_ns - reading.sent_ns)


def _to_listener(pair: _Pair | None, time_ns: int) -> int:
    if pair is None:
        return time_ns
    # Offsets are looked up by the listener's time, which the first look finds nearly.
    return time_ns + pair.offset.at(time_ns + pair.offset.at(time_ns).middle).middle


def _apart_by_scenario(info: RunInfo, bags: int) -> Iterator[tuple[str, bool]]:
    """Each RSU's hops that may cross machines, as (its name, whether that is the backhaul)."""
    if info.modelled or (info.runtime == "udp" and bags == 1):
        return  # Such a recorder hears only its own machine.
    stations = [each for each in info.scenario.derived.stations if each.listens]
    machines = {each.name: _machine(each) for each in stations}
    for rsu in (each for each in stations if each.role != "tmc"):
        if machines[rsu.name]:
            yield rsu.name, False  # The scenario does not say where vehicles are.
        if any(machines[name] != machines[rsu.name] for name in rsu.dials):
            yield rsu.name, True


def _machine(station: Station) -> str | None:
    """None for loopback."""
    listens = station.listens
    return None if listens is None or is_loopback(listens.host) else listens.host
