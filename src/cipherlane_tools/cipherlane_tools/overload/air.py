# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""How a round shares the air around one RSU: first slots, then repairs, then turns for joins."""

import math
from dataclasses import dataclass

from cipherlane_scenario import Scenario
from cipherlane_scenario.link import Link
from cipherlane_tools.analysis.figures.coverage import FIRST_JOIN_LIMIT_NS
from cipherlane_tools.host import Air, Description

# These are the roles' own rules, from slots.cpp, fleet.cpp and turns.cpp.
_SLOTS_OF_PERIOD = 0.8
_SLOTS_OF_DEADLINE = 0.95
_SEAT_AHEAD_S = 0.6
_SHORTEST_HANDSHAKE_S = 0.003
_SMALL_BYTES = 50

_MAY_MISS = 0.004  # of the reports, for each cause
_JOINS_OF_FREE_AIR = 0.8  # arrivals come in bunches, and above this they wait too long


def airtime_s(link: Link, size: float, packets: float = 1) -> float:
    return (packets * link.overhead_us + size * 8 / (link.bit_rate_mbps or math.inf)) / 1e6


@dataclass(frozen=True)
class Crowd:
    """The traffic of one RSU."""

    peak: int
    at_start: int = 0
    arrivals_per_s: float = 0
    duration_s: float = math.inf


class AirPlan:
    """One RSU's air at one rate. A `margin` above 1 plans for so many times the vehicles."""

    def __init__(
        self,
        scenario: Scenario,
        sizes: Description,
        air: Air,
        crowd: Crowd,
        rate_hz: float,
        margin: float = 1,
    ) -> None:
        self._link = link = scenario.link.model_copy(update=sizes.radio)
        self._sizes, self._air, self._crowd, self._margin = sizes, air, crowd, margin
        self._period_s, self._ahead_s = 1 / rate_hz, scenario.reporting.join_ahead_s
        self._delay_s = link.delay_ms / 1000
        self._slot_s = air.slot_us / 1e6
        # A vehicle has its seat from a little before it is in range until a little after.
        ahead_s = min(_SEAT_AHEAD_S, self._ahead_s) if air.collides else self._ahead_s
        spare = crowd.arrivals_per_s * min(ahead_s + self._period_s, 2 * self._ahead_s)
        self._seats = margin * (crowd.peak + min(spare / 2, crowd.peak))
        self._slots_s = self._seats * self._slot_s / (1 - min(link.loss, 0.5))

    def slots_share(self) -> float:
        """The slots that the vehicles need, as a share of those that the period allows."""
        return self._slots_s / (_SLOTS_OF_PERIOD * self._period_s)

    def deadline_s(self) -> float:
        """The shortest that gives each vehicle a slot, and the lost reports time to be repeated."""
        arrival_s = self._delay_s + self._link.jitter_ms / 1000
        repaired_s = self._reports_end_s(self._seats, _MAY_MISS)
        return max((self._slots_s + arrival_s) / _SLOTS_OF_DEADLINE, repaired_s)

    def joins_share(self) -> float:
        """The air that joins and pads need, as a share of what they can have."""
        free = _JOINS_OF_FREE_AIR * self._free_share(self._seats)
        return self._turns_share() / free if free > 0 else math.inf

    def first_join_s(self) -> float | None:
        """How long it takes, if that is long enough to lower the run's coverage."""
        crowd, steps, total_s = self._crowd, 8, 0.0
        for step in range(steps):  # Each vehicle that has joined takes air from the rest.
            free = self._free_share(self._seats * (step + 0.5) / steps) - self._turns_share()
            total_s += self._margin * crowd.at_start / steps * self._join_s() / max(free, 0.01)
        left_out_s = FIRST_JOIN_LIMIT_NS / 1e9
        over_s = total_s - self._ahead_s - left_out_s
        if over_s <= 0 or crowd.duration_s <= left_out_s:
            return None
        missed = over_s**2 / (2 * total_s) / (crowd.duration_s - left_out_s)
        return total_s if missed > _MAY_MISS else None

    def joins_between_rounds(self) -> bool:
        """Whether vehicles arrive unforeseen between two rounds, and are then too slow to join."""
        arrivals = self._crowd.arrivals_per_s * self._period_s
        return self._period_s > self._ahead_s and arrivals > _MAY_MISS * self._crowd.peak

    def _join_s(self) -> float:
        """With what the turns do not count: asks, calls and the RSU's answers."""
        handshake_s = self._air.handshake_us / 1e6
        handshake_s = max(handshake_s, _SHORTEST_HANDSHAKE_S) if handshake_s else 0
        small_s = 8 * airtime_s(self._link, _SMALL_BYTES)
        return (handshake_s + self._air.pad_us / 1e6 + small_s) / (1 - self._link.loss)

    def _turns_share(self) -> float:
        """Of the time. A vehicle sends more pads only if it stays for longer than one lasts."""
        crowd, pads_per_s = self._crowd, 0.0
        if lasts_s := self._sizes.encryption["reports_per_pad"] * self._period_s:
            stays = crowd.peak > 0.8 * lasts_s * crowd.arrivals_per_s
            pads_per_s = crowd.peak / lasts_s if stays else 0
        pads = pads_per_s * self._air.pad_us / 1e6
        return self._margin * (crowd.arrivals_per_s * self._join_s() + pads)

    def _free_share(self, seats: float) -> float:
        """Of the time. The RSU gives no turns while it waits for a report."""
        held_s = self._reports_end_s(seats, 0.5 / max(seats, 1))
        free = 1 - min(held_s / self._period_s, _SLOTS_OF_PERIOD)
        if other := self._link.background:
            free *= 1 - self._crowd.peak * other.rate_hz * airtime_s(self._link, other.bytes)
        return free

    def _reports_end_s(self, seats: float, left: float) -> float:
        """When, in a round, no more than the share `left` of its reports is still missing."""
        link, end_s = self._link, seats * self._slot_s
        if link.radio == "sidelink" and link.sidelink.resources == "sensed":
            end_s = max(end_s, link.sidelink.window_ms / 1000)
        missing = link.loss if "nack" in link.recovery and self._sizes.report_packets == 1 else 0
        if missing > left:
            end_s = max(end_s, link.repair_after_ms / 1000)
        wait_s = 2 * (self._delay_s + self._slot_s) + (link.jitter_ms + 1) / 1000
        for copies in range(1, 13):
            if missing <= left:
                break
            end_s += wait_s + seats * missing * min(copies, 3) * self._slot_s
            missing *= link.loss + (1 - link.loss) * link.loss ** min(copies, 3)
        return end_s + self._delay_s
