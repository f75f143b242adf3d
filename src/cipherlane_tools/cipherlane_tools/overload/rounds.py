# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Whether the air and this machine can carry a run's rounds of reports."""

from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from cipherlane_scenario import Scenario, lay_out
from cipherlane_tools.host import Air, Description
from cipherlane_tools.overload.advice import ADVISED_SHARE, advise, fitting, worded
from cipherlane_tools.overload.air import AirPlan, Crowd
from cipherlane_tools.overload.machine import Work

_ADVISED_MARGIN = 1.05
_HEAD_STARTS_S = (1, 2, 3)
_LOST = "so reports will be lost or late"


class Rounds:
    def __init__(
        self,
        scenario: Scenario,
        crowds: Sequence[Crowd],
        sizes: Description,
        air: Air,
        costs_us: Mapping[str, float],
    ) -> None:
        self._scenario, self._crowds, self._sizes, self._air = scenario, crowds, sizes, air
        self._reporting = scenario.reporting
        self._link = scenario.link.model_copy(update=sizes.radio)
        self._air_name = (
            f"the link's airtime ({self._link.label}, {self._link.bit_rate_mbps:g} Mbit/s)"
        )
        self._work = Work([crowd.peak for crowd in crowds], sizes, costs_us)

    def warnings(self, runtime: str, cores: int) -> Iterator[str]:
        """One at most: the first thing that does not fit, with options that make all fit."""
        limits = self._limits(runtime, cores)
        rate_hz, cpu_s = self._reporting.rate_hz, self._work.cpu_s
        busy_s = max(limits.values(), default=0)
        if problem := next(self._problems(limits), None):
            yield f"{problem}; {self._advice(busy_s)}"
        elif runtime == "sim" and cpu_s * rate_hz > 1:
            advice = advise(
                self._reporting,
                lambda hz: 0 if cpu_s * hz <= ADVISED_SHARE else None,
                "use fewer vehicles or a lighter profile",
            )
            yield (
                f"{self._work.vehicles} vehicles at {rate_hz:g} Hz need {cpu_s * rate_hz:.1f} s of "
                f"CPU for each simulated second, so the simulation will be slower than real time; "
                f"{advice}"
            )

    def _advice(self, busy_s: float) -> str:
        """The highest rate that fits, with the shortest head start that it needs."""
        reporting, own_s = self._reporting, self._reporting.join_ahead_s
        choices = [
            changes
            for ahead_s in (own_s, *(each for each in _HEAD_STARTS_S if each > own_s))
            for changes in fitting(
                reporting,
                partial(self._deadline_ms, busy_s, ahead_s),
                {"join_ahead_s": ahead_s} if ahead_s > own_s else {},
            )
        ]
        best = max(choices, key=lambda each: each.get("rate_hz", reporting.rate_hz), default={})
        otherwise = "use fewer vehicles, a lighter profile or a faster link"
        if any(plan.joins_share() > 1 for plan in self._plans(1, own_s, _ADVISED_MARGIN)):
            otherwise = f"{otherwise}: joins alone fill the air"
        return worded(best, otherwise)

    def _limits(self, runtime: str, cores: int) -> dict[str, float]:
        """For how many seconds a round keeps each thing busy, apart from the air."""
        limits = {}
        if runtime != "sim":
            transport = self._scenario.transport if runtime == "ros" else "udp"
            has_tmc = any(station.role == "tmc" for station in lay_out(self._scenario))
            limits = self._work.limits(transport, cores, has_tmc=has_tmc)
        if (mbps := self._link.pace_mbps) and self._work.vehicles:
            limits[f"a vehicle's pacing ({mbps:g} Mbit/s)"] = self._work.bytes * 8 / mbps / 1e6
        return limits

    def _plans(self, rate_hz: float, ahead_s: float, margin: float = 1) -> list[AirPlan]:
        return [
            AirPlan(self._scenario, self._sizes, self._air, crowd, rate_hz, ahead_s, margin)
            for crowd in self._crowds
        ]

    def _problems(self, limits: Mapping[str, float]) -> Iterator[str]:
        rate_hz, deadline_ms = self._reporting.rate_hz, self._reporting.deadline_ms
        plans = self._plans(rate_hz, self._reporting.join_ahead_s)
        vehicles = f"{self._work.vehicles} vehicles at {rate_hz:g} Hz"

        shares = {name: round_s * rate_hz for name, round_s in limits.items()}
        shares[f"the slots in {self._air_name}"] = max(plan.slots_share() for plan in plans)
        if shares[name := max(shares, key=shares.__getitem__)] > 1:
            mbps = self._work.vehicles * self._work.bytes * 8 * rate_hz / 1e6
            sent = f"{mbps:.{0 if mbps >= 10 else 2}f} Mbit/s"
            yield f"{vehicles} send {sent} and need {shares[name]:.0%} of {name}, {_LOST}"

        if max(plan.joins_share() for plan in plans) > 1:
            arrivals = max(crowd.arrivals_per_s for crowd in self._crowds)
            turns = f"{arrivals:.3g} joins a second" if arrivals else "their pads"
            yield f"{vehicles} leave too little of {self._air_name} for {turns}, {_LOST}"

        delay_ms = self._link.delay_ms + self._link.jitter_ms
        times_ms = {name: round_s * 1000 + delay_ms for name, round_s in limits.items()}
        times_ms[self._air_name] = max(plan.deadline_s() for plan in plans) * 1000
        if times_ms[name := max(times_ms, key=times_ms.__getitem__)] > deadline_ms:
            cause = (
                f"link.delay_ms and link.jitter_ms hold a report up for as much as {delay_ms:g} ms"
                if delay_ms > times_ms[name] / 2
                else f"a round's reports need {times_ms[name]:.0f} ms of {name}"
            )
            yield f"{cause}, so reports will miss the deadline of {deadline_ms:g} ms"

        if any(plan.first_join_share() > 1 for plan in plans):
            yield (
                f"the first join needs so much of {self._air_name} that it lowers the coverage "
                "of a run of this length"
            )

    def _deadline_ms(self, busy_s: float, ahead_s: float, rate_hz: float) -> float | None:
        """What this rate needs with room to spare, or None if it does not fit."""
        plans = self._plans(rate_hz, ahead_s, _ADVISED_MARGIN)
        if busy_s * rate_hz > ADVISED_SHARE or any(
            max(plan.slots_share(), plan.joins_share(), plan.first_join_share()) > 1
            or plan.may_join_late()
            for plan in plans
        ):
            return None
        last_ms = busy_s * 1000 + self._link.delay_ms + self._link.jitter_ms
        needed_ms = max(last_ms / ADVISED_SHARE, *(plan.deadline_s() * 1000 for plan in plans))
        if rate_hz < self._reporting.rate_hz and needed_ms > self._reporting.deadline_ms:
            return max(needed_ms, min(800 / rate_hz, 500))  # No less than that rate's default.
        return needed_ms
