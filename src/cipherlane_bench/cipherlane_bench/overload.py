# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The rows with twice the vehicles that the air can carry, of which many then leave."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from cipherlane_bench import timeline
from cipherlane_bench.figures import Figure, Target
from cipherlane_bench.road import RoadLoad
from cipherlane_bench.seeds import Seeds
from cipherlane_bench.session import RoadRun, Session

_WINDOW_S = 10
_AFTER_FALL_S = 15
_STANDING_S = 55  # Joining takes up to 40 s.
_MOVING_S = 30


def standing(session: Session, name: str, radio: RoadLoad) -> Iterator[Figure]:
    """At capacity every slot is taken to count, which no run at capacity could better."""
    slots = session.capacity(radio)
    load = replace(radio, traffic="standing unevenly", vehicles=2 * slots)
    seeds = Seeds.measure(session, name, _falling(load, _STANDING_S, slots))
    yield seeds.figure("capacity", "", lambda run: run.load.falls_to, min)
    yield from _figures(seeds, lambda run: run.load.falls_to)


def moving(session: Session, name: str, radio: RoadLoad) -> Iterator[Figure]:
    """24 arrivals a second fall to 10. Joins take air, so capacity is a run with 12 a second."""
    load = replace(radio, vehicles=240, duration_s=_MOVING_S)
    full = Seeds.measure(session, f"{name}, at capacity", load)
    yield full.coverage()
    yield full.figure("counted a round", "", _counted, min)
    yield from full.common()
    counted = {(run.load.profile, run.load.seed): _counted(run) for run in (*full.ours, *full.none)}
    seeds = Seeds.measure(session, name, _falling(replace(load, vehicles=480), _MOVING_S, 200))
    yield from _figures(seeds, lambda run: counted[run.load.profile, run.load.seed])


def _falling(load: RoadLoad, at_s: int, vehicles: int) -> RoadLoad:
    return replace(load, duration_s=at_s + _AFTER_FALL_S, falls_at_s=at_s, falls_to=vehicles)


def _figures(seeds: Seeds, at_capacity: Callable[[RoadRun], float]) -> Iterator[Figure]:
    yield seeds.figure("counted a round", "", _counted, min)
    yield seeds.figure(
        "counted, over that at capacity",
        "%",
        lambda run: timeline.share(_counted(run), at_capacity(run)),
        min,
        Target("at least", 0.8),
    )
    yield seeds.figure(
        "coverage of the best zone less the worst",
        "points",
        lambda run: 100 * timeline.zone_gap(_window(run)),
        max,
        Target("at most", 5),
    )
    yield seeds.figure(
        f"from the fall until coverage is {timeline.FULL_COVERAGE:.0%}",
        "s",
        lambda run: timeline.seconds_until_full(run.measured.timeline[run.load.falls_at_s :]),
        max,
        Target("at most", 10),
    )
    yield from seeds.common()


def _window(run: RoadRun) -> timeline.Timeline:
    """The last seconds of the full load."""
    return run.measured.timeline[: run.load.falls_at_s or run.load.duration_s][-_WINDOW_S:]


def _counted(run: RoadRun) -> float:
    return timeline.counted_a_round(_window(run))
