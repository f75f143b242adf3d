# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The applications' sections of the results page, and the parts of which they are made."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from statistics import median_low

import numpy as np

from cipherlane_records import TOPICS
from cipherlane_tools.analysis import applications, charts
from cipherlane_tools.analysis.figures import withheld
from cipherlane_tools.analysis.figures.equipped import of_all
from cipherlane_tools.analysis.page.blocks import Block, Chart, Listing, Section, over_time
from cipherlane_tools.analysis.page.series import Series
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.reading.tables import split
from cipherlane_tools.analysis.stats import Floats, Table, mean

Groups = dict[str, Table]  # by the label of a zone or region

_LINES = 4
_BANDS = 24
_ROWS = 8
_MOST_STEPS = 100_000


def application_sections(run: Run, series: Series) -> Iterator[Section]:
    """An application that has no file, or published nothing, gets the number of its records."""
    panel = Panel(run, series)
    for name in dict.fromkeys(topic.feature for topic in TOPICS.values() if topic.feature):
        panel.name, application = name, applications.APPLICATIONS.get(name)
        if application and run.records[application.record]:
            yield Section(application.title, application.section(panel))
        elif name in run.scenario.applications.used:
            rows = [
                (kind, len(run.records[kind])) for kind, t in TOPICS.items() if t.feature == name
            ]
            title = "Recorded" if any(count for _, count in rows) else "Nothing was published"
            listing = Listing(name, title, [("Record", "Messages"), *rows])
            yield Section(name.replace("_", " ").capitalize(), [listing])


class Panel:
    """What an application's file is given to make its section with."""

    def __init__(self, run: Run, series: Series) -> None:
        self.run, self._series = run, series
        self.name = ""  # of the application, and so of its exported files

    @cached_property
    def rounds(self) -> int:
        """How many the run has, with a result or not."""
        return len(withheld.traffic_rounds(self.run))

    @cached_property
    def zone_rounds(self) -> list[withheld.ZoneRounds]:
        return list(withheld.zone_rounds(self.run))

    @staticmethod
    def label(rsu: str, zone: str) -> str:
        return f"{rsu} / {zone}"

    @staticmethod
    def ranked(groups: Groups, by: str) -> Groups:
        """Those with the highest mean of a column first."""
        return dict(sorted(groups.items(), key=lambda item: -(mean(item[1][by]) or 0)))

    def table(self, kind: str) -> Table:
        return applications.table(self.run, kind)

    def zones(self, kind: str, by: str) -> Groups:
        """Each zone's rows of one kind of record, `ranked`."""
        groups = split(self.table(kind), "rsu", "zone") if self.run.records[kind] else {}
        return self.ranked({self.label(*key): rows for key, rows in groups.items()}, by)

    def sums(self, field: str | None = None) -> dict[str, withheld.Figure]:
        """Each zone's sum of a field in every round, in steps, or else its count."""
        places: dict[str | None, tuple[int, int]] = {None: (withheld.COUNT, 1)}
        for place, each in enumerate(self.run.fields, withheld.FIRST_FIELD):
            places[each.name] = place, round(each.max / each.step)
        zones = self.zone_rounds if field in places else []
        return {self.label(each.rsu, each.zone): each.figure(*places[field]) for each in zones}

    def vehicles(self, flag: str | None = None) -> dict[str, withheld.Figure]:
        """The `sums` of a flag, or the counts, scaled to all vehicles."""
        scale = partial(of_all, self.run)
        return {label: each.through(scale) for label, each in self.sums(flag).items()}

    def listing(
        self, heading: Sequence[str], rows: Sequence[Sequence[object]], caption: str
    ) -> Block:
        title = f"By {heading[0].lower()}"
        return Listing(self.name, title, [heading, *rows], caption, shown=_ROWS)

    def lines(self, title: str, groups: Groups, column: str, unit: str) -> Block:
        """A column of the first few groups over time."""
        time_s, values = self._over_time(groups, column)
        lines = [
            charts.Line(time_s, values[label], colour, label)
            for label, colour in zip(groups, charts.COLOURS[:_LINES], strict=False)
        ]
        return over_time(self.name, title, lines, unit, _part(len(lines), groups))

    def bands(self, title: str, groups: Groups, column: str, levels: Mapping[float, str]) -> Block:
        """A column from 0 to 1, as a band of colour for each group. `levels` is the legend."""
        if not groups:
            return None
        time_s, values = self._over_time(groups, column)
        bands = {label: values[label] for label in sorted(list(groups)[:_BANDS])}
        last = len(charts.RAMP) - 1
        legend = [(charts.RAMP[round(level * last)], name) for level, name in levels.items()]
        legend.append((charts.NO_RESULT, "no result"))
        figure = charts.raster_chart(bands, time_s)
        return Chart(self.name, title, figure, legend, _part(len(bands), groups))

    def _over_time(self, groups: Groups, column: str) -> tuple[Floats, dict[str, Floats]]:
        """A column of each group, evenly spaced as its records usually are, with NaN in gaps."""
        rounds = np.unique(np.concatenate([[], *(each["round"] for each in groups.values())]))
        if not len(rounds):
            return rounds, {}
        first, span = rounds[0], rounds[-1] - rounds[0]
        usual = median_low(np.diff(rounds).tolist() or [1])
        step = int(max(usual, span / _MOST_STEPS))
        count = round(span / step) + 1
        values = {label: np.full(count, np.nan) for label in groups}
        for label, group in groups.items():
            values[label][np.rint((group["round"] - first) / step).astype(np.intp)] = group[column]
        return self._series.seconds(int(first) + step * np.arange(count)), values


def _part(drawn: int, groups: Groups) -> str:
    return f"{drawn} of {len(groups):,} are drawn." if drawn < len(groups) else ""
