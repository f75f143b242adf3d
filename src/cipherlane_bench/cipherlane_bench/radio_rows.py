# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The targets for traffic on a road, on each radio."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial

from cipherlane_bench import curves, overload, timeline
from cipherlane_bench.figures import COVERAGE, Cell, Figure, Target
from cipherlane_bench.road import RoadLoad
from cipherlane_bench.seeds import Seeds
from cipherlane_bench.session import Session
from cipherlane_scenario import ScenarioError
from cipherlane_tools import ns3, runtimes
from cipherlane_tools.errors import RunError

Row = Callable[[Session], Iterable[Figure]]

_NEARLY_ALL = Target("at least", 0.995)
_IN_TIME = Target("under", 100)
_JOIN_S = 20

_WIFI = RoadLoad("80211p")
_QUEUE = RoadLoad("queue", preset="cv2x", loss=0.1)
_DSRC = RoadLoad("queue", preset="dsrc")


def _motorway(name: str, load: RoadLoad, coverage: Target, p99: Target | None = None) -> Row:
    def row(session: Session) -> Iterator[Figure]:
        seeds = Seeds.measure(session, name, load)
        yield seeds.coverage(coverage)
        yield seeds.p99(p99)
        yield from seeds.common()

    return row


def _standing(session: Session) -> Iterator[Figure]:
    """Coverage leaves out at most 10 s of the first join, and this row allows it longer."""
    seeds = Seeds.measure(session, "Standing, 80211p", replace(_WIFI, traffic="standing"))
    yield seeds.figure(
        "all have joined",
        "s",
        lambda run: run.measured.join_s,
        max,
        Target("at most", _JOIN_S),
    )
    yield seeds.figure(
        f"coverage after {_JOIN_S} s",
        "%",
        lambda run: timeline.coverage(run.measured.timeline[_JOIN_S:]),
        min,
        _NEARLY_ALL,
    )
    yield seeds.coverage()
    yield seeds.p99(Target("at most", 80))
    yield from seeds.common()


def _sensed(session: Session) -> Iterator[Figure]:
    seeds = Seeds.measure(session, "Motorway, sidelink, sensed", RoadLoad("sidelink"))
    floor = {run.load.seed: run.measured.coverage for run in seeds.none}
    yield seeds.coverage()
    yield seeds.figure(
        "coverage under that of none",
        "points",
        lambda run: 100 * (floor[run.load.seed] - run.measured.coverage),
        max,
        Target("at most", 1),
    )
    yield seeds.p99()
    yield from seeds.common()


def _paper(session: Session) -> Iterator[Figure]:
    ((run,),) = session.measure_seeds([replace(_WIFI, profile="paper", duration_s=20)], seeds=[1])
    for label, unit, value in (
        ("coverage", "%", run.measured.coverage),
        ("coverage with the first join", "%", run.measured.coverage_with_join),
        ("rounds with a result", "", run.measured.published_rounds),
        ("wrong rounds", "", run.measured.wrong_rounds),
        ("mean in range", "", timeline.due_a_round(run.measured.timeline)),
    ):
        name = f"Motorway, 80211p, published ciphertexts: {label}"
        yield Figure(name, unit, Cell(), Cell(), Cell(value, run.number))


def _real_time(session: Session) -> Iterator[Figure]:
    if obstacle := runtimes.ros_obstacle():
        session.omit(f"realtime-80211p: {obstacle}")
        return
    load = replace(_WIFI, traffic="standing", vehicles=30, duration_s=20, runtime="ros")
    seeds = Seeds.measure(session, "Real time, 80211p, ros", load)
    yield seeds.coverage(COVERAGE)
    yield seeds.p99(_IN_TIME)
    yield seeds.figure("packets delivered late", "", lambda run: run.measured.late_packets, max)
    yield from seeds.common()


def _on_ns3(radio: str, rows: Mapping[str, Row]) -> dict[str, Row]:
    def if_built(name: str, session: Session) -> Iterator[Figure]:
        try:
            ns3.provide(radio)
        except (ScenarioError, RunError) as obstacle:
            session.omit(f"{name}: {str(obstacle).removeprefix('link.radio: ')}")
        else:
            yield from rows[name](session)

    return {name: partial(if_built, name) for name in rows}


RADIO_ROWS: Mapping[str, Row] = {
    **_on_ns3(
        "80211p",
        {
            "motorway-80211p": _motorway("Motorway, 80211p", _WIFI, COVERAGE, _IN_TIME),
            "paper-80211p": _paper,
            "standing-80211p": _standing,
            "cams-80211p": _motorway(
                "Motorway of 100 with CAMs, 80211p",
                replace(_WIFI, vehicles=100, cams=True),
                COVERAGE,
            ),
            "overload-80211p": partial(overload.standing, name="Overload, 80211p", radio=_WIFI),
            "curves-80211p": curves.row,
            "realtime-80211p": _real_time,
        },
    ),
    **_on_ns3(
        "lte",
        {
            "motorway-lte": _motorway(
                "Motorway, lte", RoadLoad("lte", duration_s=10), _NEARLY_ALL, _IN_TIME
            )
        },
    ),
    "motorway-sensed": _sensed,
    "motorway-assigned": _motorway(
        "Motorway, sidelink, assigned", RoadLoad("sidelink", resources="assigned"), COVERAGE
    ),
    "motorway-queue": _motorway("Motorway, lossy queue", _QUEUE, _NEARLY_ALL),
    "motorway-burst": _motorway(
        "Motorway, lossy queue, bursts of 4", replace(_QUEUE, burst_length=4), COVERAGE
    ),
    "overload-queue": partial(overload.standing, name="Overload, queue dsrc", radio=_DSRC),
    "overload-moving": partial(overload.moving, name="Moving overload, queue dsrc", radio=_DSRC),
}
