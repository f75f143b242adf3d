# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What a function of the user's own sees of a run, and how it advises the vehicles."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from cipherlane_records import TOPICS, decode, encode, header_at, typestore
from cipherlane_scenario import Resolved
from cipherlane_scenario.errors import suggest
from cipherlane_traffic.conductor import Outlet

_FASTEST_MPS = 1000
_DEFAULT_FOR_S: float = getattr(  # noqa: B009
    typestore().types[TOPICS["SpeedAdvice"].type], "DEFAULT_FOR_S"
)


@dataclass(frozen=True)
class ZoneResult:
    count: int
    """The vehicles whose reports were counted."""
    estimated_count: float
    """All vehicles: `count`, divided by the equipped share. NaN if that share is not known."""
    mean_speed_mps: float
    """NaN where it is withheld."""
    count_sd: float
    """The standard deviation of the privacy noise in `count`. 0 if results are exact."""
    mean_speed_sd_mps: float


@dataclass(frozen=True)
class Result:
    """What was published for one RSU and round."""

    rsu: str
    round: int
    time_s: float
    """On the traffic's clock. NaN in a round without traffic, in which only guests report."""
    zones: Mapping[str, ZoneResult]


class Tmc:
    def __init__(self, scenario: Resolved, outlet: Outlet) -> None:
        self._zones = {rsu.name: [zone.name for zone in rsu.zones] for rsu in scenario.rsus}
        self._station = scenario.station_with("tmc")
        self._outlet = outlet
        self._when = {"header": header_at(0), "time_s": math.nan}  # of the latest result

    def advise(
        self, rsu: str, zone: str, speed_mps: float | None, for_s: float = _DEFAULT_FOR_S
    ) -> None:
        """Advises the vehicles in a zone of a speed, in place of that zone's earlier advice.

        None withdraws the advice. Raises ValueError.
        """
        if self._station is None:
            raise ValueError("advice comes from the TMC, and this scenario has no TMC")
        if TOPICS["SpeedAdvice"].name not in self._station.reads:
            raise ValueError("the TMC takes no advice while ros_topics is public between machines")
        if rsu not in self._zones:
            raise ValueError(f"there is no RSU {rsu!r}; {suggest(str(rsu), self._zones)}")
        if zone not in self._zones[rsu]:
            raise ValueError(
                f"RSU {rsu!r} has no zone {zone!r}; {suggest(str(zone), self._zones[rsu])}"
            )
        if speed_mps is not None and not 0 <= speed_mps <= _FASTEST_MPS:
            raise ValueError(f"speed_mps must be from 0 to {_FASTEST_MPS} or None, not {speed_mps}")
        if not for_s > 0:
            raise ValueError(f"for_s must be above 0, not {for_s}")
        speed = math.nan if speed_mps is None else float(speed_mps)
        advice = {"rsu": rsu, "zone": zone, "speed_mps": speed, "for_s": float(for_s)}
        self._outlet.publish("SpeedAdvice", encode("SpeedAdvice", **self._when, **advice))


OnResult = Callable[[Result, Tmc], object]


class Controller:
    """Calls the user's function with each result, and `on_round` with each round of the traffic."""

    def __init__(
        self,
        scenario: Resolved,
        outlet: Outlet,
        on_result: OnResult | None,
        on_round: Callable[[], None],
    ) -> None:
        self._share = scenario.reporting.assumed_equipped or math.nan
        self._tmc = Tmc(scenario, outlet)
        outlet.watch("TrafficClock", lambda _: on_round())
        if on_result:
            outlet.watch("ZoneResults", lambda cdr: self._take_results(cdr, on_result))

    def _take_results(self, cdr: bytes, on_result: OnResult) -> None:
        if results := decode("ZoneResults", cdr):
            zones = {
                zone.name: ZoneResult(
                    zone.count,
                    zone.count / self._share,
                    zone.mean_speed_mps,
                    zone.count_sd,
                    zone.mean_speed_sd_mps,
                )
                for zone in results.zones
            }
            self._tmc._when = {"header": results.header, "time_s": results.time_s}
            on_result(Result(results.rsu, results.round, results.time_s, zones), self._tmc)
