# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Looks at a scenario's load before its run, and warns of what is likely to disappoint."""

import math
import os
from collections.abc import Iterator

from cipherlane_scenario import Scenario, checks, lay_out
from cipherlane_scenario.errors import show
from cipherlane_tools import host, privacy, pseudonyms
from cipherlane_tools.costs import costs_for
from cipherlane_tools.overload.air import Crowd
from cipherlane_tools.overload.round_trips import round_trip_warnings
from cipherlane_tools.overload.rounds import Rounds
from cipherlane_tools.progress import watching
from cipherlane_tools.resolving import Load, draft
from cipherlane_traffic.survey import Survey, span, survey

SURVEY_BUDGET_S = 5.0


def load_of(scenario: Scenario, survey_budget_s: float | None = SURVEY_BUDGET_S) -> Load:
    """Without a budget, another machine plays the traffic.

    Raises ScenarioError or TrafficError for what only C++ or the traffic can find wrong.
    """
    costs_us = costs_for(scenario)
    sizes = host.describe(draft(scenario, costs_us))
    if survey_budget_s is None:
        return Load(sizes, costs_us, None, scenario.reporting.capacity)
    is_live = all(source.LIVE for source in scenario.sources.values())
    seen = None if is_live else _survey(scenario, survey_budget_s)
    if seen:
        privacy.check_top_speed(scenario, seen)
    live = pseudonyms.live_peaks(scenario)
    peaks = map(sum, zip(seen.peak, live, strict=True)) if seen else live
    return Load(sizes, costs_us, seen, max(peaks) + len(scenario.keys.guests))


def _survey(scenario: Scenario, budget_s: float) -> Survey:
    with watching() as watch:
        return survey(scenario, budget_s, watch)


def warnings(scenario: Scenario, load: Load, runtime: str) -> Iterator[str]:
    yield from checks.warnings(scenario)
    yield from privacy.warnings(scenario)
    if load.survey:
        yield from _traffic_warnings(scenario, load.survey)
        yield from _overload_warnings(scenario, load, load.survey, runtime)


def _overload_warnings(scenario: Scenario, load: Load, seen: Survey, runtime: str) -> Iterator[str]:
    if load.sizes.air is None:
        return round_trip_warnings(scenario, max(seen.peak), load.sizes, load.costs_us)
    duration_s = seen.rounds / scenario.reporting.rate_hz if seen.complete else math.inf
    crowds = [
        Crowd(*each, duration_s)
        for each in zip(seen.peak, seen.at_start, seen.arrivals_per_s, strict=True)
    ]
    rounds = Rounds(scenario, crowds, load.sizes, load.sizes.air, load.costs_us)
    return rounds.warnings(runtime, cores=len(os.sched_getaffinity(0)))


def _traffic_warnings(scenario: Scenario, seen: Survey) -> Iterator[str]:
    reporting = scenario.reporting
    mixed = any(source.LIVE for source in scenario.sources.values())
    whole = "the recorded traffic" if mixed else "the traffic"
    surveyed = f"the first {seen.rounds / reporting.rate_hz:g} s of {whole}"
    part = surveyed if pseudonyms.is_partial(scenario, seen) else whole
    peaks = dict(zip((show(rsu.name) for rsu in scenario.rsus), seen.peak, strict=True))
    if seen.bounds is None:
        yield f"there is no vehicle in {part}"
    elif idle := [name for name, peak in peaks.items() if peak == 0]:
        yield (
            f"no vehicle comes in range of RSU {', '.join(idle)} in {part}, which spans "
            f"{span(seen.bounds)}"
        )
    few = [name for name, peak in peaks.items() if 0 < peak < reporting.min_cohort]
    if (
        few
        and not mixed
        and not scenario.private
        and any(station.role == "fleet" for station in lay_out(scenario))
    ):
        yield (
            f"RSU {', '.join(few)} never has reporting.min_cohort ({reporting.min_cohort}) "
            f"vehicles in range in {part}, so its sums will be withheld"
        )
    name, peak = max(peaks.items(), key=lambda entry: entry[1])
    if peak > reporting.capacity:
        yield (
            f"RSU {name} has up to {peak} vehicles in range, but counts no more than "
            f"reporting.capacity ({reporting.capacity})"
        )
