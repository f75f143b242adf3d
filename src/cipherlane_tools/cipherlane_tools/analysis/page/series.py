# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The lines of the results page's charts."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from cipherlane_tools.analysis.charts import COLOURS, Line
from cipherlane_tools.analysis.figures.latency import running_jitter
from cipherlane_tools.analysis.figures.summary import Analysis
from cipherlane_tools.analysis.reading.run import COUNT, EXACT_SPEED, SENDERS, Record
from cipherlane_tools.analysis.stats import Floats

CHARTED_ZONES = 8
_STATUS_PERIOD_S = 0.5


class Series:
    """Puts values by round on one time axis, which starts at the run's first round."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        self._run = analysis.run
        self._rounds = sorted({entry.number for entry in analysis.run.rounds()})
        self._time_s = np.array([self.seconds(number) for number in self._rounds])

    def seconds(self, number: int) -> float:
        first = self._rounds[0] if self._rounds else number
        return (number - first) * self._run.period_ns / 1e9

    def first_join_s(self) -> tuple[float, float] | None:
        join = self._analysis.join
        return (self.seconds(join.first_round), self.seconds(join.end_round)) if join else None

    def latency(self) -> list[Line]:
        by_round: dict[int, list[Floats]] = defaultdict(list)
        for series in self._analysis.latencies.values():
            for number, reports in zip(series.rounds, series.reports, strict=True):
                by_round[number].append(reports)
        means, peaks = {}, {}
        for number, parts in by_round.items():
            reports = np.concatenate(parts)
            means[number], peaks[number] = float(reports.mean()), float(reports.max())
        return [
            self._line(peaks, COLOURS[1], label="slowest report", peaks=True),
            self._line(means, COLOURS[0], label="mean"),
        ]

    def jitter(self) -> list[Line]:
        by_round: dict[int, list[float]] = defaultdict(list)
        for whole in self._analysis.latencies.values():
            series = whole.since(self._analysis.measured_from)
            for number, value in zip(series.rounds[1:], running_jitter(series.means), strict=True):
                by_round[number].append(value)
        means = {number: sum(values) / len(values) for number, values in by_round.items()}
        if all(len(values) == 1 for values in by_round.values()):
            return [self._line(means, COLOURS[0])]
        peaks = {number: max(values) for number, values in by_round.items()}
        return [
            self._line(peaks, COLOURS[1], label="worst RSU", peaks=True),
            self._line(means, COLOURS[0], label="mean of the RSUs"),
        ]

    def coverage(self) -> list[Line]:
        in_range: Counter[int] = Counter()
        counted: Counter[int] = Counter()
        for each in self._analysis.coverages:
            in_range[each.number] += each.in_range
            counted[each.number] += each.counted
        shares = {number: 100 * counted[number] / total for number, total in in_range.items()}
        return [self._line(shares, COLOURS[2])]

    def zones(self, rsu: str) -> tuple[list[Line], list[Line]]:
        """The counts and the mean speeds: for each zone, the truth and what was published."""
        rounds = list(self._run.rounds(rsu))
        results = {entry.number: entry.results.zones for entry in rounds if entry.results}
        truths = {e.number: e.of_equipped for e in rounds if e.of_equipped is not None}
        counts, speeds = [], []
        for index, zone in enumerate(self._run.rsus[rsu].zones[:CHARTED_ZONES]):
            colour = COLOURS[index]
            true = {number: rows[index] for number, rows in truths.items()}
            seen = {number: rows[index] for number, rows in results.items() if index < len(rows)}
            counts += [
                self._line({n: row[COUNT] for n, row in true.items()}, colour, backdrop=True),
                self._result(seen, "count", "count_sd", colour, zone.name),
            ]
            true_means = {n: r[EXACT_SPEED] / r[COUNT] for n, r in true.items() if r[COUNT]}
            speeds += [
                self._line(true_means, colour, backdrop=True),
                self._result(seen, "mean_speed_mps", "mean_speed_sd_mps", colour, zone.name),
            ]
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

    def _result(
        self, zones: Mapping[int, Record], value: str, sd: str, colour: str, label: str
    ) -> Line:
        line, spread = (
            self._line({n: getattr(zone, name) for n, zone in zones.items()}, colour, label=label)
            for name in (value, sd)
        )
        return replace(line, spread=spread.values) if self._run.scenario.private else line

    def _line(self, by_round: Mapping[int, float], colour: str, **options: Any) -> Line:
        values = np.array([by_round.get(number, np.nan) for number in self._rounds], np.float64)
        return Line(self._time_s, values, colour, **options)
