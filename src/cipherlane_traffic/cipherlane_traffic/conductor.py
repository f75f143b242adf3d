# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Publishes a scenario's traffic, one frame a round. The same logic serves every runtime."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from itertools import chain, islice
from typing import Protocol

from cipherlane_records import decode, encode
from cipherlane_scenario import Resolved, Scenario, Station
from cipherlane_scenario.sources import Carla
from cipherlane_traffic.drivers import Drivers
from cipherlane_traffic.errors import TrafficError, warn
from cipherlane_traffic.frame import NS_PER_S, Frame, to_ns
from cipherlane_traffic.player import Player
from cipherlane_traffic.progress import telling_the_run
from cipherlane_traffic.records import NO_ROUND, FrameRecords, trip_columns
from cipherlane_traffic.sim_time import Clock, OnClock
from cipherlane_traffic.sources import has_live_frames, open_traffic
from cipherlane_traffic.survey import RangeWatch

READY_TIMEOUT_S = 60

Records = Iterable[tuple[str, bytes]]

_POLL_NS = 50_000_000
_START_MARGIN_NS = 200_000_000
_JOIN_MARGIN_NS = 50_000_000
_LIVE_LEAD_NS = 100_000_000
_LINGER_NS = 1_200_000_000  # two status reports and a commit of the bag


class OutletClosedError(Exception):
    """Whoever took the frames has gone, so the run is over."""


class Outlet(Protocol):
    def publish(self, record: str, cdr: bytes) -> None: ...

    def watch(self, record: str, handle: Callable[[bytes], None]) -> None:
        """Has the CDR of each such record handled while the conductor waits."""


class SimOutlet(Outlet, Protocol):
    """An outlet to a simulation, whose time stands still while a watched record is handled."""

    def play_until(self, round_: int | None) -> None:
        """Lets time run until that round is about to start, or with None to the end."""


class LiveOutlet(Outlet, Protocol):
    """An outlet to stations that run in real time."""

    def now_ns(self) -> int:
        """Unix time."""

    def receive_statuses(self, timeout_ns: int) -> list[bytes]:
        """The CDR of RoleStatus records, waiting at most `timeout_ns` for one."""

    def unmatched(self) -> list[str]:
        """The subscribers that would still miss what is published."""

    def tell_fleet(self, record: str, cdr: bytes) -> bool:
        """Sends a frame that is not for others to see. False if there is no way to."""

    def sleep_until(self, time_ns: int) -> None:
        """Statuses are of no interest after the first call."""


class Pace(Protocol):
    frames_at_once: int
    """So many frames of a recording may be due at the start, with no time to read them."""

    def line_up(self, frames: Records) -> None:
        """Takes the first frame of a recording with NO_ROUND, so that its vehicles may join."""

    def next_round(self) -> int:
        """Waits until the next frame is due, and returns its round."""

    def finish(self) -> None:
        """Waits until the last round has played out."""


def conduct(scenario: Scenario, outlet: Outlet, pace: Pace, clock: Clock | None = None) -> None:
    """With `clock`, the traffic follows that and not the rounds."""
    # The sources are open, or have failed, before the stations are waited for.
    with (
        telling_the_run() as count_round,
        open_traffic(
            scenario, lockstep=isinstance(pace, VirtualTime), with_tapes=not _is_steered(scenario)
        ) as traffic,
        closing(RangeWatch(scenario)) as watch,
    ):
        if any(entry.draw for entry in scenario.sources_of(Carla)):
            outlet.watch("ZoneResults", partial(_show, traffic))
        records = FrameRecords(scenario)
        try:
            for number, frame in _rounds(scenario, traffic, outlet, pace, clock, records):
                for record, cdr in records.of(number, frame):
                    outlet.publish(record, cdr)
                watch.see(frame)
                count_round()
        finally:  # A run that is cut short has its trips too.
            if trips := traffic.end():
                with suppress(OutletClosedError):
                    outlet.publish(
                        "Trips", encode("Trips", **trip_columns(trips, named=scenario.record.truth))
                    )
    pace.finish()


def _is_steered(scenario: Scenario) -> bool:
    return any(entry.following for entry in scenario.sources.values())


def _rounds(
    scenario: Scenario,
    traffic: Player,
    outlet: Outlet,
    pace: Pace,
    clock: Clock | None,
    records: FrameRecords,
) -> Iterator[tuple[int, Frame]]:
    """Steps a recording before the wait for each round, and other traffic as late as can be."""
    drivers = Drivers()
    if steered := _is_steered(scenario):
        outlet.watch("AdvisedSpeeds", drivers.hear)
    if clock:
        traffic = OnClock(traffic, scenario, clock)
    elif not has_live_frames(scenario):
        frames = iter(traffic)
        if not (first := list(islice(frames, pace.frames_at_once))):
            return
        pace.line_up(records.frames(NO_ROUND, first[0]))
        if not steered:
            yield from ((pace.next_round(), each) for each in chain(first, frames))
            return
        yield pace.next_round(), first[0]
    for number in iter(pace.next_round, None):
        if clock and not clock():
            continue  # it has not started
        if advice := drivers.changes():
            traffic.advise(advice)
        if not (frame := traffic.step()):
            return
        yield number, frame


def _show(traffic: Player, cdr: bytes) -> None:
    if results := decode("ZoneResults", cdr):
        traffic.show(results)


class VirtualTime:
    """Rounds from 0, as fast as the outlet takes them."""

    frames_at_once = 1

    def __init__(self, outlet: SimOutlet) -> None:
        self._outlet = outlet
        self._round = -1

    def line_up(self, frames: Records) -> None:
        """The simulation has them wait for all of `join_ahead_s`, which takes no real time."""

    def next_round(self) -> int:
        self._round += 1
        self._outlet.play_until(self._round)
        return self._round

    def finish(self) -> None:
        self._outlet.play_until(None)


class RealTime:
    """Rounds on the Unix clock, from when the stations are ready. Guests may come at any time."""

    def __init__(
        self, scenario: Resolved, outlet: LiveOutlet, fleet_only: bool, on_clock: bool = False
    ) -> None:
        self._outlet = outlet
        self._unready = {
            (station.node, station.name): _called(station)
            for station in scenario.derived.stations
            if (station.node == "fleet" if fleet_only else station.role != "vehicle")
        }
        self._period_ns = scenario.derived.period_ns
        self._join_ahead_ns = to_ns(scenario.reporting.join_ahead_s)
        self._deadline_ns = to_ns(scenario.reporting.deadline_ms) // 1000
        self._lead_ns = self._lead(max(self._join_ahead_ns, self._period_ns))
        self._least_lead_ns = min(self._period_ns, _START_MARGIN_NS) // 4
        self._restart_ns = max(self._join_ahead_ns + _JOIN_MARGIN_NS, _START_MARGIN_NS)
        if on_clock or has_live_frames(scenario):
            # Nothing is known ahead, and the later a sample is taken the truer it is.
            self._lead_ns = self._restart_ns = min(self._period_ns // 2, _LIVE_LEAD_NS)
            self._least_lead_ns = self._lead_ns // 4
        # An RSU on another machine may be ahead by its clock, and then needs the whole lead.
        self._lines_up = not fleet_only and scenario.station_with("fleet") is not None
        self._first_lead_ns = self._restart_ns
        self._steered = _is_steered(scenario)
        self.frames_at_once = 1 if self._steered else self._lead_ns // self._period_ns + 1
        self._round: int | None = None
        self._warned = False

    def line_up(self, frames: Records) -> None:
        """Waits until they have joined, but no longer than `join_ahead_s`."""
        self._wait_for_stations()
        if not (self._lines_up and all(self._outlet.tell_fleet(*frame) for frame in frames)):
            return
        self._first_lead_ns = _JOIN_MARGIN_NS
        give_up_ns = self._outlet.now_ns() + self._join_ahead_ns
        while (left_ns := give_up_ns - self._outlet.now_ns()) > 0:
            if any(map(_have_joined, self._outlet.receive_statuses(min(left_ns, _POLL_NS)))):
                return

    def next_round(self) -> int:
        if self._round is None:
            self._wait_for_stations()
            due = self._first_reachable_round(self._first_lead_ns)
        else:
            due = self._round + 1
            if self._steered:  # Advice can act only on frames that are still to be published.
                self._lead_ns = self._restart_ns = min(self._lead_ns, self._lead(_LIVE_LEAD_NS))
        while True:
            self._outlet.sleep_until(due * self._period_ns - self._lead_ns)
            left_ns = due * self._period_ns - self._outlet.now_ns()
            if left_ns >= self._least_lead_ns:
                self._round = due
                return due
            self._warn_once()
            due = self._first_reachable_round(self._restart_ns)

    def finish(self) -> None:
        if self._round is not None:
            self._outlet.sleep_until(self._round * self._period_ns + self._deadline_ns + _LINGER_NS)

    def _lead(self, least_ns: int) -> int:
        """A whole number of periods and a half, to stay clear of the work at a round's start."""
        return math.ceil(least_ns / self._period_ns - 0.5) * self._period_ns + self._period_ns // 2

    def _first_reachable_round(self, lead_ns: int) -> int:
        earliest_ns = self._outlet.now_ns() + lead_ns
        return -(-earliest_ns // self._period_ns)

    def _wait_for_stations(self) -> None:
        give_up_ns = self._outlet.now_ns() + READY_TIMEOUT_S * NS_PER_S
        while missing := [*self._unready.values(), *self._outlet.unmatched()]:
            if self._outlet.now_ns() >= give_up_ns:
                raise TrafficError(f"not ready after {READY_TIMEOUT_S} s: {', '.join(missing)}")
            for cdr in self._outlet.receive_statuses(_POLL_NS):
                if (status := decode("RoleStatus", cdr)) and status.ready:
                    self._unready.pop((status.role, status.name), None)

    def _warn_once(self) -> None:
        if not self._warned:
            self._warned = True
            warn("the traffic fell behind real time; its frames move to later rounds")


def _have_joined(cdr: bytes) -> bool:
    """By a RoleStatus. One from before the fleet had the frame counts no vehicles."""
    if not (status := decode("RoleStatus", cdr)) or status.role != "fleet":
        return False
    counts = {counter.name: counter.value for counter in status.counters}
    return bool(counts.get("vehicles")) and not counts.get("waiting_to_join")


def _called(station: Station) -> str:
    the_one = {"fleet": "the fleet", "tmc": "the TMC"}
    return the_one.get(station.node, f"{station.node.upper()} {station.name!r}")
