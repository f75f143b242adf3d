# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The lines of the results page's charts."""

from typing import Any

import numpy as np

from cipherlane_tools.analysis.charts import COLOURS, Line
from cipherlane_tools.analysis.figures.latency import by_round, running_jitter
from cipherlane_tools.analysis.figures.summary import Analysis
from cipherlane_tools.analysis.reading.rounds import COUNT, EXACT_SPEED
from cipherlane_tools.analysis.reading.run import SENDERS
from cipherlane_tools.analysis.stats import Floats, Ints, joined, positions

CHARTED_ZONES = 8
_STATUS_PERIOD_S = 0.5


class Series:
    """Puts values by round on one time axis, which starts at the run's first round."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._run = analysis.run
        self._rounds = analysis.run.numbers
        self._time_s = self.seconds(self._rounds)

    def seconds(self, number: Any) -> Any:
        """Of a round, or of an array of them."""
        first = self._rounds[0] if len(self._rounds) else number
        return (number - first) * float(self._run.period_ns) / 1e9

    def first_join_s(self) -> tuple[float, float] | None:
        join = self._analysis.join
        return (self.seconds(join.first_round), self.seconds(join.end_round)) if join else None

    def latency(self) -> list[Line]:
        timed = by_round(joined(list(self._run.latencies.values())))
        return [
            self._line(
                timed["round"], timed["max_ms"], COLOURS[1], label="slowest report", peaks=True
            ),
            self._line(timed["round"], timed["mean_ms"], COLOURS[0], label="mean"),
        ]

    def jitter(self) -> list[Line]:
        by_rsu = [by_round(each) for each in self._analysis.measured(self._run.latencies).values()]
        numbers = np.concatenate([each["round"][1:] for each in by_rsu])
        jitter = np.concatenate([running_jitter(each["mean_ms"]) for each in by_rsu])
        # A round's mean and peak over the RSUs are made like those over its reports.
        ones = np.ones(len(numbers), np.int64)
        both = by_round({"round": numbers, "ms": jitter, "margin_ms": jitter, "reports": ones})
        if len(both["round"]) == len(numbers):
            return [self._line(both["round"], both["mean_ms"], COLOURS[0])]
        return [
            self._line(both["round"], both["max_ms"], COLOURS[1], label="worst RSU", peaks=True),
            self._line(both["round"], both["mean_ms"], COLOURS[0], label="mean of the RSUs"),
        ]

    def coverage(self) -> list[Line]:
        covered = joined(list(self._analysis.coverages.values()))
        numbers, at = np.unique(covered["round"], return_inverse=True)
        counted, due = (np.bincount(at, covered[name]) for name in ("counted", "in_range"))
        return [self._line(numbers, 100 * counted / due, COLOURS[2])]

    def zones(self, rsu: str) -> tuple[list[Line], list[Line]]:
        """The counts and the mean speeds: for each zone, the truth and what was published."""
        own, counts, speeds = self._run.rounds[rsu], list[Line](), list[Line]()
        for index, zone in enumerate(self._run.rsus[rsu].zones[:CHARTED_ZONES]):
            colour, true = COLOURS[index], own.of_equipped[:, index]
            count, mean_mps, count_sd, speed_sd = own.results[:, index].T
            true_mps = true[:, EXACT_SPEED] / np.where(true[:, COUNT] > 0, true[:, COUNT], np.nan)
            for lines, truth, value, sd in (
                (counts, true[:, COUNT], count, count_sd),
                (speeds, true_mps, mean_mps, speed_sd),
            ):
                spread = self._on_axis(own.number, sd) if self._run.scenario.private else None
                lines.append(self._line(own.number, truth, colour, backdrop=True))
                lines.append(self._line(own.number, value, colour, label=zone.name, spread=spread))
        return counts, speeds

    def air(self) -> list[Line]:
        """Mbit/s in each direction, from the roles' counters. Time starts at their first status."""
        series = {role: lives.bytes_sent() for role, lives in self._run.lives.items()}
        sent = {role: np.array(sorted(each)).T for role, each in series.items() if each}
        if not sent:
            return []
        start_ns = min(times[0] for times, _ in sent.values())
        end_s = max(times[-1] - start_ns for times, _ in sent.values()) / 1e9
        edges_s = np.arange(end_s // _STATUS_PERIOD_S + 1) * _STATUS_PERIOD_S
        lines = []
        for label, roles, colour in (("uplink", SENDERS, 0), ("downlink", ("rsu",), 1)):
            totals = [
                np.interp(edges_s, (times - start_ns) / 1e9, counts)
                for (role, _), (times, counts) in sent.items()
                if role in roles
            ]
            if totals:
                rates = np.diff(np.sum(totals, axis=0)) * 8 / 1e6 / _STATUS_PERIOD_S
                lines.append(Line(edges_s[1:], rates, COLOURS[colour], label))
        return lines

    def _line(self, numbers: Ints, values: Floats, colour: str, **options: Any) -> Line:
        return Line(self._time_s, self._on_axis(numbers, values), colour, **options)

    def _on_axis(self, numbers: Ints, values: Floats) -> Floats:
        return np.append(values, np.nan)[positions(self._rounds, numbers)]
