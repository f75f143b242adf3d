# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Everything that can be checked and worked out before a run. It leaves nothing behind."""

import os
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cipherlane_tools import derive, host
from cipherlane_tools.costs import costs_for
from cipherlane_tools.errors import UserError
from cipherlane_tools.keyfiles import check_keys
from cipherlane_tools.overload import overload_warnings
from cipherlane_tools.scenario import Scenario
from cipherlane_tools.scenario.kinds import show, suggest
from cipherlane_traffic import TrafficError
from cipherlane_traffic.survey import Survey, survey

SURVEY_BUDGET_S = 5.0

_HANDSHAKE_PACKETS = 4
_JOINS_AT_ONCE = 4  # joins and pads are spread over time, while all report together
_PACKET_OVERHEAD_BYTES = 512  # what a socket's buffer is charged beside the payload


@dataclass(frozen=True)
class Plan:
    scenario: Scenario
    description: host.Description
    costs_us: Mapping[str, float]
    survey: Survey | None
    """None where another machine has the traffic."""

    def derived(self, keys_dir: Path, runtime: str) -> dict[str, Any]:
        values, sizes = self.scenario.values, self.description
        rsus = len(values["rsus"])
        vehicles = max(self.survey.peak) if self.survey else values["reporting"]["capacity"]
        from_each = sizes.report_packets + sizes.pad_packets + _HANDSHAKE_PACKETS
        return derive.derive(
            values,
            keys_dir=keys_dir,
            start_s=derive.SIM_EPOCH_S if runtime == "sim" else time.time(),
            pseudonyms=derive.count_pseudonyms(values, self.survey) if self.survey else [1] * rsus,
            burst_packets=max(vehicles, rsus) * from_each,
            burst_bytes=self._burst_bytes(vehicles, rsus),
            costs_us=self.costs_us,
        )

    def _burst_bytes(self, vehicles: int, rsus: int) -> int:
        """The receive buffer for a round's reports and a few joins, or for the RSUs' sums."""
        sizes = self.description
        report = sizes.report_bytes + sizes.report_packets * _PACKET_OVERHEAD_BYTES
        full_packet: int = self.scenario.values["link"]["mtu"] + _PACKET_OVERHEAD_BYTES
        pad = sizes.pad_packets * full_packet
        joins = min(vehicles, _JOINS_AT_ONCE) * (pad + _HANDSHAKE_PACKETS * full_packet)
        return max(vehicles * report + joins, rsus * (report + pad))

    def warnings(self, runtime: str) -> list[str]:
        """What is likely to make the run disappoint."""
        if self.survey is None:
            return self.scenario.warnings
        overloads = overload_warnings(
            self.scenario.values,
            runtime=runtime,
            peaks=self.survey.peak,
            description=self.description,
            costs_us=self.costs_us,
            cores=len(os.sched_getaffinity(0)),
        )
        traffic = _traffic_warnings(self.scenario.values, self.survey)
        return [*self.scenario.warnings, *traffic, *overloads]


def make_plan(scenario: Scenario, survey_budget_s: float | None = SURVEY_BUDGET_S) -> Plan:
    """Raises UserError for what only the C++ side or the traffic can find wrong."""
    description = host.describe(scenario, derive.provisional(scenario.values))
    costs_us = costs_for(scenario.values)
    try:
        seen = None if survey_budget_s is None else survey(scenario.values, survey_budget_s)
    except TrafficError as error:
        raise scenario.error(error) from None
    return Plan(scenario, description, costs_us, seen)


def plan_run(
    scenario: Scenario, runtime: str, role: str | None, survey_budget_s: float = SURVEY_BUDGET_S
) -> Plan:
    """A plan for a run, or for one role of it."""
    if role is not None:
        _check_role(scenario, runtime, role)
    if scenario.values["keys"]["dir"] is not None and runtime != "sim":
        check_keys(scenario, role)
    return make_plan(scenario, survey_budget_s if role in (None, "fleet") else None)


def _check_role(scenario: Scenario, runtime: str, role: str) -> None:
    if runtime == "sim":
        raise UserError("--role needs the runtime ros or udp; sim runs all roles in one process")
    listeners = ["tmc", *(rsu["name"] for rsu in scenario.values["rsus"])]
    guests = scenario.values["keys"]["guests"] if runtime == "ros" else []
    if role not in (roles := ["fleet", *listeners, *guests]):
        raise scenario.error(f"--role: there is no role {show(role)}; {suggest(role, roles)}")
    if missing := [name for name in listeners if name not in scenario.values["hosts"]]:
        raise scenario.error(f"hosts: --role needs a HOST:PORT for {', '.join(missing)}")
    if scenario.values["keys"]["dir"] is None:
        raise scenario.error("keys.dir: --role needs a folder from `cipherlane keys make`")


def _traffic_warnings(scenario: Mapping[str, Any], seen: Survey) -> Iterator[str]:
    reporting = scenario["reporting"]
    surveyed = f"the first {seen.rounds / reporting['rate_hz']:g} s of the traffic"
    part = surveyed if derive.is_estimate(scenario, seen) else "the traffic"
    peaks = dict(zip((show(rsu["name"]) for rsu in scenario["rsus"]), seen.peak, strict=True))
    if seen.bounds is None:
        yield f"there is no vehicle in {part}"
    elif idle := [name for name, peak in peaks.items() if peak == 0]:
        left, bottom, right, top = seen.bounds
        yield (
            f"no vehicle comes in range of RSU {', '.join(idle)} in {part}, which spans "
            f"x {left:.0f} to {right:.0f} and y {bottom:.0f} to {top:.0f}"
        )
    if few := [name for name, peak in peaks.items() if 0 < peak < reporting["min_cohort"]]:
        yield (
            f"RSU {', '.join(few)} never has reporting.min_cohort ({reporting['min_cohort']}) "
            f"vehicles in range in {part}, so its sums will be withheld"
        )
    name, peak = max(peaks.items(), key=lambda entry: entry[1])
    if peak > reporting["capacity"]:
        yield (
            f"RSU {name} has up to {peak} vehicles in range, but counts no more than "
            f"reporting.capacity ({reporting['capacity']})"
        )
    if derive.is_estimate(scenario, seen) and scenario["keys"]["pseudonyms"] is None:
        yield (
            f"the number of pseudonyms is estimated from {surveyed}; if they run out, free ones "
            "are reused, which lets an RSU link visits: set keys.pseudonyms"
        )
