# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The first join: how long the vehicles that are in range at the start need to join."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from cipherlane_tools.analysis.figures.coverage import FIRST_JOIN_LIMIT_NS
from cipherlane_tools.analysis.figures.handshakes import link_event
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.stats import rows


@dataclass(frozen=True)
class FirstJoin:
    first_round: int  # the first with anybody in range
    end_round: int  # the first that latency and coverage take in
    last_round: int  # by which all had reported or left, or else the one after the run
    complete: bool  # whether that came before the run's end
    left_in: Sequence[int]  # for each vehicle that left without a report, the round


def find_first_join(run: Run) -> FirstJoin | None:
    """None if nobody was ever in range."""
    if not (occupied := run.joining.occupied):
        return None
    first, after, done_in = occupied.start, occupied.stop, run.joining.done_in
    last = after if done_in is None else min(done_in, after)
    left_in = [number for number in run.joining.left_in if number <= last]
    limit = first + math.ceil(FIRST_JOIN_LIMIT_NS / run.period_ns)
    return FirstJoin(first, min(last, limit), last, last < after, left_in)


def join_duration_s(run: Run, join: FirstJoin) -> float:
    """From the first handshake until the last of the first vehicles had joined, or left.

    If the run ended before that, or the bags lack those events, it is counted in rounds.
    """
    events = rows(run.link_events, run.link_events["dialer"] != 0)
    names = ("rsu", "link", "time_ns", "duration_ns", "event")
    links, joined = run.joining.links, link_event("JOINED")
    joined_ns: dict[tuple[str, int], int] = {}
    start_ns = math.inf
    for rsu, link, own_ns, duration_ns, event in zip(*(events[n] for n in names), strict=True):
        if (time_ns := run.clocks.vehicle_to_tmc(rsu, int(link), int(own_ns))) is not None:
            start_ns = min(start_ns, time_ns - int(duration_ns))
            if event == joined and (key := (rsu, int(link))) in links:
                joined_ns[key] = min(time_ns, joined_ns.get(key, time_ns))

    ahead_s = run.scenario.reporting.join_ahead_s
    if math.isfinite(start_ns):  # In real time, the first round may have started sooner.
        ahead_s = min(ahead_s, max(join.first_round * run.period_ns - start_ns, 0) / 1e9)

    def until_s(number: int) -> float:
        return ahead_s + (number - join.first_round) * run.period_ns / 1e9

    if not (join.complete and links and links <= joined_ns.keys()):
        return until_s(join.last_round)
    joined_s = (max(joined_ns.values()) - start_ns) / 1e9
    return max([joined_s, *map(until_s, join.left_in)])
