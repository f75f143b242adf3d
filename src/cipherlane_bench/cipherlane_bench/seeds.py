# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Figures over several seeds, with `none` beside them, and those that every such row has."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from cipherlane_bench import timeline
from cipherlane_bench.figures import NEVER, Cell, Figure, Target, Worst
from cipherlane_bench.road import RoadLoad
from cipherlane_bench.session import RoadRun, Session


@dataclass(frozen=True)
class Seeds:
    """The runs of one load. Both lists are in the order of the seeds."""

    name: str
    ours: Sequence[RoadRun]
    none: Sequence[RoadRun]

    @staticmethod
    def measure(session: Session, name: str, load: RoadLoad) -> "Seeds":
        return Seeds(name, *session.measure_seeds([load, replace(load, profile="none")]))

    def figure(
        self,
        label: str,
        unit: str,
        read: Callable[[RoadRun], float],
        worst: Worst,
        target: Target | None = None,
    ) -> Figure:
        ours, none = (
            Cell.of_seeds({run.number: read(run) for run in runs}, worst)
            for runs in (self.ours, self.none)
        )
        return Figure(f"{self.name}: {label}", unit, ours, none, Cell(), target)

    def coverage(self, target: Target | None = None) -> Figure:
        return self.figure("coverage", "%", lambda run: run.measured.coverage, min, target)

    def p99(self, target: Target | None = None) -> Figure:
        return self.figure("p99", "ms", lambda run: run.measured.p99_ms, max, target)

    def common(self) -> Iterator[Figure]:
        yield self.figure(
            "coverage with the first join", "%", lambda run: run.measured.coverage_with_join, min
        )
        yield self.figure("wrong rounds", "", lambda run: run.measured.wrong_rounds, max, NEVER)
        if self.ours[0].load.traffic == "motorway":
            yield self.figure("mean in range, emptiest seed", "", _in_range, min)
            yield self.figure("mean in range, fullest seed", "", _in_range, max)


def _in_range(run: RoadRun) -> float:
    """Before the load falls, if it does."""
    return timeline.due_a_round(run.measured.timeline[: run.load.falls_at_s or None])
