# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""How a round shares the air around one RSU: first slots, then repairs, then turns for joins."""

import math
from dataclasses import dataclass

from cipherlane_scenario import Scenario
from cipherlane_scenario.link import Link
from cipherlane_scenario.reporting import FIRST_JOIN_LIMIT_S
from cipherlane_tools.host import Air, Description

# These are the roles' own rules, from slots.cpp, announcer.cpp, fleet.cpp and turns.cpp.
_SLOTS_OF_PERIOD = 0.8
_SLOTS_OF_DEADLINE = 0.95
_WINDOW_OF_DEADLINE = 0.75
_MOST_USED_OF_QUEUE = 0.95
_SEAT_AHEAD_S = 0.6
_HEARING_LEAD = 3
_SHORTEST_HANDSHAKE_S = 0.003
_SMALL_BYTES = 50

_RUSH_S = 10  # over which the survey counts arrivals
_LONGEST_RUN_S = 3600  # that is assumed, also if the survey did not reach the end
_MAY_MISS = 0.004  # of the reports, for each cause
_LONGEST_LEAD_S = 3  # that is counted on, as traffic may begin just outside the range
_NOTICE_S = 0.5  # that a join needs
# What a join costs more in a crowd, apart from loss. Fitted to runs on `sim`.
_CROWD_EXTRA = 0.05
_CROWD_EXTRA_ON_SIDELINK = 0.3


def airtime_s(link: Link, size: float, packets: float = 1) -> float:
    return (packets * link.overhead_us + size * 8 / (link.bit_rate_mbps or math.inf)) / 1e6


def _default_window_ms(rate_hz: float, deadline_ms: float) -> int:
    return int(min(max(min(_WINDOW_OF_DEADLINE * deadline_ms, 600 / rate_hz), 20), 100))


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
        ahead_s: float,
        margin: float = 1,
    ) -> None:
        self._link = link = scenario.link.model_copy(update=sizes.radio)
        self._sizes, self._air, self._crowd, self._margin = sizes, air, crowd, margin
        self._period_s, self._ahead_s = 1 / rate_hz, ahead_s
        self._delay_s = link.delay_ms / 1000
        self._slot_s = air.slot_us / 1e6
        # A vehicle has its seat from a little before it is in range until a little after.
        seated_s = min(_SEAT_AHEAD_S, ahead_s) if air.collides else ahead_s
        spare = crowd.arrivals_per_s * min(seated_s + self._period_s, 2 * ahead_s)
        self._seats = margin * (crowd.peak + min(spare / 2, crowd.peak))
        repeated = min(link.loss, 0.5) if sizes.report_packets == 1 else 0  # Others have parity.
        self._slots_s = self._seats * self._slot_s / (1 - repeated)
        # Sensed resources lie in a window. By default it follows the rate and the deadline.
        self._window_s, self._window_follows = math.inf, False
        if link.radio == "sidelink" and link.sidelink.resources == "sensed":
            own, window_ms = scenario.reporting, link.sidelink.window_ms
            self._window_follows = window_ms == _default_window_ms(own.rate_hz, own.deadline_ms)
            self._window_s = (
                _default_window_ms(rate_hz, math.inf) if self._window_follows else window_ms
            ) / 1000
        # A head start spreads a rush of joins. More than the default was measured to gain little.
        self._lead_s = min(ahead_s, 1) * (_HEARING_LEAD if air.collides else 1)
        self._arrivals_per_s = margin * crowd.arrivals_per_s * _RUSH_S / (_RUSH_S + self._lead_s)

    def slots_share(self) -> float:
        """The slots that the vehicles need, as a share of those that any deadline allows."""
        return self._slots_s / min(_SLOTS_OF_PERIOD * self._period_s, self._window_s)

    def slots_deadline_s(self) -> float:
        """The shortest that gives each vehicle a slot."""
        if self._window_follows:
            return self._slots_s / _WINDOW_OF_DEADLINE
        return (self._slots_s + self._delay_s + self._link.jitter_ms / 1000) / _SLOTS_OF_DEADLINE

    def deadline_s(self) -> float:
        """The shortest that also gives the lost reports time to be repeated."""
        return max(self.slots_deadline_s(), self._reports_end_s(self._seats, _MAY_MISS))

    def joins_share(self) -> float:
        """The air that joins and pads need, as a share of what they can have."""
        free = self._free_share(self._seats)
        if other := self._link.background:
            free *= 1 - self._crowd.peak * other.rate_hz * airtime_s(self._link, other.bytes)
        needed = self._arrivals_per_s * self._join_s() + self._pads_share()
        return needed / free if free > 0 else math.inf

    def first_join_share(self) -> float:
        """The reports that the first join costs a run, as a share of those that it may cost."""
        crowd, step_s = self._crowd, 0.25
        if not crowd.at_start or not self._join_s() or crowd.duration_s <= FIRST_JOIN_LIMIT_S:
            return 0
        present = self._margin * (crowd.at_start + crowd.peak) / 2
        waiting = self._margin * crowd.at_start + self._arrivals_per_s * self._lead_s
        extra = _CROWD_EXTRA_ON_SIDELINK if self._link.radio == "sidelink" else _CROWD_EXTRA
        join_s = self._join_s() * (1 + extra + self._link.loss)
        end_s, missed_s = min(crowd.duration_s, _LONGEST_RUN_S), 0.0
        now_s = -min(self._ahead_s, 1)  # A longer wait was measured to gain little.
        while waiting > 0 and now_s < end_s:
            # Each vehicle that has joined takes air from the rest, once the rounds have begun.
            free = self._free_share(max(present - waiting, 0) if now_s >= 0 else 0)
            waiting -= step_s * free / join_s
            if now_s >= 0:  # Some leave before their turn.
                waiting += step_s * self._arrivals_per_s * (1 - min(waiting / present, 1))
            missed_s += step_s * max(waiting, 0) if now_s >= FIRST_JOIN_LIMIT_S else 0
            now_s += step_s
        return missed_s / (_MAY_MISS * present * (end_s - FIRST_JOIN_LIMIT_S))

    def may_join_late(self) -> bool:
        """Whether vehicles may miss their first round. They look ahead only once a round."""
        notice_s = min(self._ahead_s, _LONGEST_LEAD_S) - self._period_s
        many = self._crowd.arrivals_per_s * self._period_s > _MAY_MISS * self._crowd.peak
        return many and self._slot_s > 0 and notice_s < _NOTICE_S

    def _join_s(self) -> float:
        """With what the turns do not count: asks, calls and the RSU's answers."""
        handshake_s = self._air.handshake_us / 1e6
        handshake_s = max(handshake_s, _SHORTEST_HANDSHAKE_S) if handshake_s else 0
        small_s = 8 * airtime_s(self._link, _SMALL_BYTES)
        return (handshake_s + self._air.pad_us / 1e6 + small_s) / (1 - self._link.loss)

    def _pads_share(self) -> float:
        """Of the time. A vehicle sends more pads only if it stays for longer than one lasts."""
        crowd, lasts_s = self._crowd, self._sizes.encryption["reports_per_pad"] * self._period_s
        if not lasts_s or crowd.peak <= 0.8 * lasts_s * crowd.arrivals_per_s:
            return 0
        return float(self._margin * crowd.peak / lasts_s * self._air.pad_us / 1e6)

    def _free_share(self, seats: float) -> float:
        """Of the time. The RSU gives no turns while it waits for a report."""
        held_s = self._reports_end_s(seats, 0.5 / max(seats, 1))
        usable = 1 if self._air.collides else _MOST_USED_OF_QUEUE
        return usable - min(held_s / self._period_s, _SLOTS_OF_PERIOD)

    def _reports_end_s(self, seats: float, left: float) -> float:
        """When, in a round, no more than the share `left` of its reports is still missing."""
        link, end_s = self._link, seats * self._slot_s
        if self._window_s < math.inf:  # Those that choose need some room to choose from.
            end_s *= 8 / 7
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
