# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The checks that look at more than one section. Each raises ScenarioError."""

import math

import shapely

from cipherlane_scenario import geometry, topology
from cipherlane_scenario.errors import ScenarioError, check_unique, child, names_in, show, suggest
from cipherlane_scenario.model import Scenario
from cipherlane_scenario.reporting import MAX_DEADLINE_PERIODS, MAX_VALUES
from cipherlane_scenario.rsus import Rsu, Zone
from cipherlane_scenario.sources import SOURCES

MAX_POINTS = 20_000

_MIN_AREA_M2 = 0.01
_STOP_LINE_BEYOND_M = 1000  # An RSU may stand up the road from its stop line, not on another map.


def check(scenario: Scenario) -> None:
    _check_names(scenario)
    _check_reporting(scenario)
    _check_validity(scenario)
    _check_sidelink(scenario)
    points = sum(len(zone.polygon or ()) for _, _, zone in scenario.zones())
    if points > MAX_POINTS:
        raise ScenarioError("rsus", f"must have at most {MAX_POINTS} polygon points, not {points}")
    for key, rsu, zone in scenario.zones():
        _check_polygon(f"{key}.polygon", rsu, zone)
        _check_signal(key, rsu, zone, scenario)
    topology.check(scenario)
    _check_regions(scenario)
    lights = (zone.signal and zone.stop_line for _, _, zone in scenario.zones())
    if scenario.applications.green_light and not any(lights):
        problem = "needs a zone with a stop_line and a signal"
        raise ScenarioError("applications.green_light", problem)


def warnings(scenario: Scenario) -> list[str]:
    """What is allowed, and yet seldom meant."""
    overhanging = [
        f"{key}.polygon reaches {farthest:.1f} m from RSU {show(rsu.name)}; vehicles beyond "
        f"range_m ({show(rsu.range_m)}) are not counted"
        for key, rsu, zone in scenario.zones()
        if zone.polygon
        and (farthest := max(math.dist(rsu.position, each) for each in zone.polygon)) > rsu.range_m
    ]
    if len(overhanging) > 1:
        overhanging = [f"{overhanging[0]} ({len(overhanging)} zones reach out of range)"]
    return [*overhanging, *topology.warnings(scenario)]


def _check_names(scenario: Scenario) -> None:
    names = names_in("rsus", scenario.rsus)
    names += [(f"keys.guests.{at}", name) for at, name in enumerate(scenario.keys.guests)]
    for key, name in names:
        if name in ("tmc", "fleet"):
            raise ScenarioError(key, f"{show(name)} is the name of another station")
    check_unique(names)
    for index, rsu in enumerate(scenario.rsus):
        check_unique(names_in(f"rsus.{index}.zones", rsu.zones))
    check_unique(names_in("reporting.fields", scenario.reporting.fields))
    check_unique(names_in("applications.regions", scenario.applications.regions))
    listeners = ["tmc", *(rsu.name for rsu in scenario.rsus)]
    for name in scenario.hosts:
        if name not in listeners:
            raise ScenarioError(child("hosts", name), f"not a station; {suggest(name, listeners)}")
    check_unique((child("hosts", name), address) for name, address in scenario.hosts.items())


def _check_reporting(scenario: Scenario) -> None:
    """Whether sums fit the encryption is for `cipherlane_host` to say."""
    reporting = scenario.reporting
    for name, limit in (("min_cohort", "capacity"), ("speed_step_mps", "max_speed_mps")):
        if (given := getattr(reporting, name)) > (most := getattr(reporting, limit)):
            problem = f"must be at most reporting.{limit} ({show(most)}), not {show(given)}"
            raise ScenarioError(f"reporting.{name}", problem)
    if reporting.deadline_ms > (longest_ms := MAX_DEADLINE_PERIODS * (1000 / reporting.rate_hz)):
        raise ScenarioError(
            "reporting.deadline_ms",
            f"must be at most {MAX_DEADLINE_PERIODS} periods ({show(longest_ms)} at "
            f"{show(reporting.rate_hz)} Hz), not {show(reporting.deadline_ms)}",
        )
    each = 2 + len(reporting.fields)
    for index, rsu in enumerate(scenario.rsus):
        if len(rsu.zones) * each > MAX_VALUES:
            raise ScenarioError(
                f"rsus.{index}.zones",
                f"must be at most {MAX_VALUES // each}, not {len(rsu.zones)}: a report holds "
                f"{MAX_VALUES} values, and a zone takes {each} with reporting.fields and the "
                "applications' own",
            )
        if scenario.encryption.scheme == "ckks-mean" and [z.polygon for z in rsu.zones] != [None]:
            raise ScenarioError(
                f"rsus.{index}.zones",
                "must be a single zone with no polygon, because scheme ckks-mean divides by the "
                "number of all reporters",
            )


def _check_validity(scenario: Scenario) -> None:
    # Certificates are dated an hour back, for clocks that differ.
    needed_days = math.ceil(((scenario.duration_s or 0) + 3600) / 8640) / 10
    if (days := scenario.keys.valid_days) < needed_days:
        problem = f"must be at least {show(needed_days)} to outlast duration_s, not {show(days)}"
        raise ScenarioError("keys.valid_days", problem)


def _check_sidelink(scenario: Scenario) -> None:
    sidelink = scenario.link.sidelink
    if (given := sidelink.lifetime_ms) < (least := sidelink.window_ms):
        problem = f"must be at least link.sidelink.window_ms ({least}), not {given}"
        raise ScenarioError("link.sidelink.lifetime_ms", problem)


def _check_polygon(key: str, rsu: Rsu, zone: Zone) -> None:
    if zone.polygon is None:
        return
    if edges := geometry.crossing(zone.polygon):
        first, second = (" to ".join(f"[{show(x)}, {show(y)}]" for x, y in edge) for edge in edges)
        raise ScenarioError(key, f"crosses itself: the edge {first} meets the edge {second}")
    polygon = shapely.Polygon(zone.polygon)
    if polygon.area < _MIN_AREA_M2:
        problem = f"must enclose at least {_MIN_AREA_M2} square metres, not {polygon.area:.2g}"
        raise ScenarioError(key, problem)
    if (nearest := polygon.distance(shapely.Point(rsu.position))) >= rsu.range_m:
        raise ScenarioError(
            key,
            f"lies outside the range of RSU {show(rsu.name)}: its nearest point is "
            f"{nearest:.1f} m away and range_m is {show(rsu.range_m)}",
        )


def _check_signal(key: str, rsu: Rsu, zone: Zone, scenario: Scenario) -> None:
    limit = rsu.range_m + _STOP_LINE_BEYOND_M
    if zone.stop_line and (distance := math.dist(rsu.position, zone.stop_line)) > limit:
        problem = f"must be within {show(limit)} m of RSU {show(rsu.name)}, not {distance:.0f} m"
        raise ScenarioError(f"{key}.stop_line", problem)
    if zone.signal != "traffic":
        return
    if zone.stop_line is None:
        raise ScenarioError(f"{key}.stop_line", "is required, to find the traffic's light")
    sources = list(scenario.sources.values())
    if not any(source.HAS_MAP or source.HAS_LIGHTS for source in sources):
        others = " or ".join(name for name, source in SOURCES.items() if source.HAS_MAP)
        raise ScenarioError(
            f"{key}.signal",
            f"source {sources[0].source} has no lights; use {others}, "
            "or a fixed plan such as {cycle_s: 60, green_from_s: 0, green_s: 27}",
        )


def _check_regions(scenario: Scenario) -> None:
    if scenario.applications.regions and scenario.encryption.scheme == "ckks-mean":
        raise ScenarioError(
            "applications.regions",
            "under ckks-mean each RSU has divided its sum by its own count, so the sums cannot be "
            "added; use ckks",
        )
    rsus = {rsu.name: rsu for rsu in scenario.rsus}
    region_of: dict[str, str] = {}
    for index, region in enumerate(scenario.applications.regions):
        key = f"applications.regions.{index}"
        for at, name in enumerate(region.rsus):
            if name not in rsus:
                problem = f"there is no RSU {show(name)}; {suggest(name, rsus)}"
                raise ScenarioError(f"{key}.rsus.{at}", problem)
            if name in region_of:
                problem = f"RSU {show(name)} is already in the region {show(region_of[name])}"
                raise ScenarioError(f"{key}.rsus.{at}", problem)
            region_of[name] = region.name
        if region.capacity < (least := scenario.reporting.min_cohort):
            problem = f"must be at least reporting.min_cohort ({least}), not {region.capacity}"
            raise ScenarioError(f"{key}.capacity", problem)
        zones = [(rsus[name], zone) for name in region.rsus for zone in rsus[name].zones]
        if found := geometry.overlap([geometry.shape(*each) for each in zones]):
            *pair, (x, y) = found
            both = " and ".join(
                f"zone {show(zones[at][1].name)} of RSU {show(zones[at][0].name)}" for at in pair
            )
            problem = (
                f"{both} overlap at [{x:.1f}, {y:.1f}], where a vehicle would be counted twice"
            )
            raise ScenarioError(key, problem)
