# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""`rsus: auto`: RSUs at a map's junctions, or where the traffic is busiest."""

import math
from collections.abc import Iterator, Sequence
from itertools import islice

from cipherlane_scenario import Scenario, ScenarioError
from cipherlane_scenario.rsus import LEAST_PLACED_RANGE_M, Placement, Rsu
from cipherlane_scenario.sources import SOURCES, Source, Sumo, Synthetic
from cipherlane_traffic import sources
from cipherlane_traffic.errors import blame
from cipherlane_traffic.maps.approaches import junction_rsus
from cipherlane_traffic.maps.density import Density
from cipherlane_traffic.maps.junctions import junctions
from cipherlane_traffic.maps.network import Network, Point

_JUNCTION_SPACING_M = 25.0  # nearer nodes are parts of one junction


def place(scenario: Scenario, placement: Placement) -> list[Rsu]:
    """Raises ScenarioError or TrafficError."""
    at, entries = placement.at, scenario.sources
    mapped = next((key for key, entry in entries.items() if entry.HAS_MAP), None)
    if mapped and at != "traffic":
        with blame(mapped):
            network = sources.module_of(entries[mapped]).network(entries[mapped])
        if rsus := _at_junctions(scenario, placement, entries[mapped], network):
            return rsus
    if at == "junctions":
        others = " and ".join(name for name, source in SOURCES.items() if source.HAS_MAP)
        cause = "the map has no junction with traffic" if mapped else f"only {others} have maps"
        raise ScenarioError("rsus.at", f"cannot be junctions: {cause}")
    if all(map(_shows_no_places, entries.values())):
        raise ScenarioError(
            "rsus",
            f"cannot be placed: source {next(iter(entries.values())).source} has no "
            f"{'' if at else 'junctions, and no '}traffic to read ahead; list the RSUs",
        )
    return _at_busy_spots(_density(scenario, placement).spots(), placement)


def _shows_no_places(entry: Source) -> bool:
    """Live traffic cannot be read ahead, and synthetic traffic goes to wherever the RSUs are."""
    return entry.LIVE or isinstance(entry, Synthetic)


def _at_junctions(
    scenario: Scenario, placement: Placement, entry: Source, network: Network
) -> list[Rsu]:
    nodes = junctions(network)
    # Random traffic goes everywhere. Leaving it aside gives SUMO and CARLA the same RSUs.
    if len(nodes) > placement.count and isinstance(entry, Sumo) and not entry.generates:
        density = _density(scenario, placement)
        nodes = [node for node in nodes if density.around(node.position)]
        nodes.sort(key=lambda node: -density.around(node.position))
    # With junctions to spare, the RSUs go as far apart as their ranges have use for.
    places, spacing_m = [node.position for node in nodes], placement.range_m
    while True:
        chosen = list(islice(_apart(places, spacing_m), placement.count))
        if len(chosen) == placement.count or spacing_m <= _JUNCTION_SPACING_M:
            break
        spacing_m = max(0.75 * spacing_m, _JUNCTION_SPACING_M)
    if not chosen:
        return []
    return junction_rsus(network, [nodes[index] for index in chosen], placement.range_m)


def _at_busy_spots(spots: Sequence[Point], placement: Placement) -> list[Rsu]:
    """Each has its whole range as its zone, and the ranges do not meet."""
    if not spots:
        raise ScenarioError("rsus", "cannot be placed: the traffic has no vehicles in the run")
    extent_m = max(max(axis) - min(axis) for axis in zip(*spots, strict=True))
    fitting_m = max(extent_m / (2 * math.sqrt(placement.count)), LEAST_PLACED_RANGE_M)
    range_m = math.floor(min(fitting_m, placement.range_m))
    places = [(round(x, 1), round(y, 1)) for x, y in spots]
    chosen = islice(_apart(places, 2 * range_m + 0.1), placement.count)
    return [
        Rsu.read({"name": f"spot_{rank}", "position": list(places[index]), "range_m": range_m})
        for rank, index in enumerate(chosen, 1)
    ]


def _apart(places: Sequence[Point], spacing_m: float) -> Iterator[int]:
    """The index of each place that keeps the spacing from those yielded before."""
    kept: list[Point] = []
    for index, place in enumerate(places):
        if all(math.dist(place, other) >= spacing_m for other in kept):
            kept.append(place)
            yield index


def _density(scenario: Scenario, placement: Placement) -> Density:
    """The rate and seed are fixed, so that runs which differ in those get the same RSUs."""
    reporting = scenario.reporting.model_copy(update={"rate_hz": 1.0})
    look = scenario.model_copy(update={"seed": 1, "reporting": reporting})
    with sources.open_traffic(look, with_tapes=True, left_out=_shows_no_places) as traffic:
        density = Density(islice((frame for frame in traffic if frame.ids), placement.look_s))
        traffic.end()
    return density
