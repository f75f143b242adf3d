# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The first join: how long the vehicles that are in range at the start need to join."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cipherlane_tools.analysis.figures.coverage import FIRST_JOIN_LIMIT_NS
from cipherlane_tools.analysis.reading.run import Run


@dataclass(frozen=True)
class FirstJoin:
    first_round: int  # the first with anybody in range
    end_round: int  # the first that latency and coverage take in
    last_round: int  # by which all had reported or left, or else the one after the run
    complete: bool  # whether that came before the run's end
    left_in: Sequence[int]  # for each vehicle that left without a report, the round


def find_first_join(run: Run) -> FirstJoin | None:
    """None if nobody was ever in range."""
    in_range: Counter[int] = Counter()
    reported: Counter[int] = Counter()
    for entry in run.rounds():
        if entry.sent:
            in_range[entry.number] += sum(sent.in_range for sent in entry.sent)
            reported[entry.number] += entry.reports_sent
        elif entry.in_range is not None:
            in_range[entry.number] += len(entry.in_range)
    occupied = sorted(+in_range)
    if not occupied:
        return None
    first, after = occupied[0], occupied[-1] + 1
    # A round in which all report ends it too. That needs no ground truth, but may never come.
    last = next((number for number in occupied if reported[number] >= in_range[number]), after)
    last, left_in = _follow_first_vehicles(run, first, last)
    limit = first + math.ceil(FIRST_JOIN_LIMIT_NS / run.period_ns)
    return FirstJoin(first, min(last, limit), last, last < after, left_in)


def join_duration_s(run: Run, join: FirstJoin) -> float:
    """From the first handshake until the last of the first vehicles had joined, or left.

    If the run ended before that, or the bags lack those events, it is counted in rounds.
    """
    events = [
        (time_ns, event)
        for event in run.records["LinkEvent"]
        if event.dialer and not event.backhaul
        if (time_ns := run.clocks.vehicle_to_tmc(event.rsu, event.link, event.time_ns)) is not None
    ]
    joined_ns: dict[tuple[str, int], int] = {}
    for time_ns, event in sorted(events, key=lambda each: each[0]):
        if event.event == event.JOINED:
            joined_ns.setdefault((event.rsu, event.link), time_ns)
    links = {
        (entry.rsu, int(link))
        for entry in run.rounds()
        if entry.number == join.last_round
        for sent in entry.sent
        for link in sent.link
    }

    def until_s(number: int) -> float:
        rounds = number - join.first_round
        return run.scenario.reporting.join_ahead_s + rounds * run.period_ns / 1e9

    if not (join.complete and links and links <= joined_ns.keys()):
        return until_s(join.last_round)
    start_ns: int = min(time_ns - event.duration_ns for time_ns, event in events)
    joined_s = (max(joined_ns[link] for link in links) - start_ns) / 1e9
    return max([joined_s, *map(until_s, join.left_in)])


def _follow_first_vehicles(run: Run, first: int, latest: int) -> tuple[int, list[int]]:
    """The round by which all had reported or left, `latest` at most, and when any of them left."""
    waiting = {
        entry.rsu: set(entry.in_range.tolist())
        for entry in run.rounds()
        if entry.number == first and entry.in_range is not None and len(entry.in_range)
    }
    left_in: list[int] = []
    done_in = []
    for rsu, vehicles in waiting.items():
        for entry in run.rounds(rsu):
            if not vehicles or entry.number > latest:
                break
            if entry.number < first:
                continue
            for each in entry.plaintexts:
                vehicles.difference_update(each.vehicles.tolist())
            if entry.in_range is not None:
                gone = vehicles.difference(entry.in_range.tolist())
                left_in += [entry.number] * len(gone)
                vehicles -= gone
            done_in.append(entry.number)
    return latest if any(waiting.values()) else max(done_in, default=latest), left_in
