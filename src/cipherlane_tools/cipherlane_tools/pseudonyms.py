# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""How many pseudonyms are made before a run.

A stored key folder must hold enough. A run that makes its own keys issues more as it needs them,
so there these numbers only move work to before its start.
"""

import math

from cipherlane_scenario import Scenario
from cipherlane_scenario.security import MAX_PSEUDONYMS
from cipherlane_traffic.survey import RUSH_S, Survey

_HEADROOM = 1.1
_EXTRA = 8
_MOST_AHEAD = 10_000  # at all RSUs together
_MOST_SPARE_KEYS = 1000
_SPARES_PER_S = 30  # that are made during a run, in about a quarter of a core
_LIVE_VEHICLES = 200  # in a simulator that others fill
_LIVE_CROWDING = 2  # the most vehicles at an RSU, over its even share
_LIVE_TURNOVER_S = 120.0  # in which as many again come into its range
_LIVE_HORIZON_S = 300.0


def to_store(scenario: Scenario, survey: Survey | None) -> list[int]:
    """For each RSU, one for every visit that was surveyed, and a guess at the live ones."""
    rsus = len(scenario.rsus)
    if (given := scenario.keys.pseudonyms) is not None:
        return [given] * rsus
    turnover = 1 + min(scenario.duration_s or math.inf, _LIVE_HORIZON_S) / _LIVE_TURNOVER_S
    visits = zip(survey.visits if survey else [0] * rsus, live_peaks(scenario), strict=True)
    counts = (round((seen + live * turnover) * _HEADROOM) + _EXTRA for seen, live in visits)
    return [min(count, MAX_PSEUDONYMS) for count in counts]


def for_one_run(
    scenario: Scenario, survey: Survey | None, *, virtual_time: bool = False
) -> tuple[list[int], int]:
    """Those to make now for each RSU, and the keys that the fleet is to keep ready for more."""
    counts = to_store(scenario, survey)
    if virtual_time:  # Time waits for each, and its key comes from a pool. A key file needs one.
        return [1] + [0] * (len(counts) - 1), 0
    if scenario.keys.pseudonyms is not None:
        return counts, 0
    ahead = [min(count, _MOST_AHEAD // len(counts)) for count in counts]
    if survey is None or live_vehicles(scenario) or is_partial(scenario, survey):
        return ahead, min(scenario.reporting.capacity, _MOST_SPARE_KEYS)
    if sum(survey.arrivals_per_s) <= _SPARES_PER_S:
        ahead = list(map(min, ahead, _before_the_spares(scenario, survey)))
    rush = math.ceil(sum(survey.arrivals_per_s) * RUSH_S) + _EXTRA
    return ahead, min(sum(counts) - sum(ahead), rush, _MOST_SPARE_KEYS)


def _before_the_spares(scenario: Scenario, survey: Survey) -> list[int]:
    """For each RSU, the visits that begin before the fleet can have made keys for them, and one."""
    needs = survey.at_start
    for second, visits in enumerate(survey.early_visits):
        made = max(second - scenario.reporting.join_ahead_s, 0) * _SPARES_PER_S / len(needs)
        needs = [max(need, each - int(made)) for need, each in zip(needs, visits, strict=True)]
    return [need + 1 for need in needs]


def is_partial(scenario: Scenario, survey: Survey | None) -> bool:
    """Whether the recorded traffic may hold visits that the survey did not see."""
    names = {each.source for each in scenario.sources.values() if not each.LIVE}
    return survey is not None and not survey.complete and names != {"synthetic"}


def live_vehicles(scenario: Scenario) -> int:
    """How many vehicles to provide for in the simulators that no survey can read."""
    live = [each for each in scenario.sources.values() if each.LIVE and each.source != "topics"]
    return sum(each.known_vehicles or _LIVE_VEHICLES for each in live)


def live_peaks(scenario: Scenario) -> list[int]:
    """A guess at the most of those at each RSU, whose share grows with the RSUs in its range."""
    rsus, vehicles = scenario.rsus, live_vehicles(scenario)
    near = (
        sum(math.dist(rsu.position, other.position) <= rsu.range_m for other in rsus)
        for rsu in rsus
    )
    return [math.ceil(vehicles * min(_LIVE_CROWDING * count / len(rsus), 1)) for count in near]
