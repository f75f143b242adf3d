# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A section for each application that a run used."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from statistics import median_low
from typing import Any

import numpy as np

from cipherlane_tools.analysis import charts
from cipherlane_tools.analysis.applications import application_table, split
from cipherlane_tools.analysis.blocks import Block, Chart, Listing, Section, over_time
from cipherlane_tools.analysis.geometry import Floats
from cipherlane_tools.analysis.run import Run
from cipherlane_tools.analysis.series import Series
from cipherlane_tools.analysis.stats import Table, mean
from cipherlane_tools.analysis.wording import percent

Groups = dict[str, Table]  # by the label of a zone or region

_LINES = 4
_BANDS = 24
_ROWS = 8
_MOST_STEPS = 100_000


def application_sections(run: Run, series: Series) -> Iterator[Section]:
    enabled = run.settings.scenario.get("applications") or {}
    for name, (title, kind, build) in _SECTIONS.items():
        if run.records[kind]:
            yield Section(title, build(run, series))
        elif enabled.get(name) not in (None, False, []):
            empty = Listing(name, "Nothing was published", [("Record", "Messages"), (kind, 0)])
            yield Section(title, [empty])


def _congestion(run: Run, series: Series) -> list[Block]:
    zones = _zones(run, "congestion", "congested")
    rows = [
        (
            label,
            percent(mean(zone["congested"])),
            int((np.diff(zone["congested"].astype(int), prepend=0) > 0).sum()),
            int(zone["count"].max()),
        )
        for label, zone in zones.items()
    ]
    legend = [(charts.RAMP[-1], "congested"), (charts.RAMP[0], "free")]
    return [
        _bands("congestion", "Warnings", zones, "congested", legend, series),
        _listing("congestion", ("Zone", "Rounds congested", "Warnings", "Most vehicles"), rows),
    ]


def _queues(run: Run, series: Series) -> list[Block]:
    zones = _zones(run, "queues", "length_m")
    rows = [
        (label, _mean(zone["length_m"]), _most(zone["length_m"]), _most(zone["stopped"]))
        for label, zone in zones.items()
    ]
    return [
        _lines("queues", "Queue length", zones, "length_m", "m", series),
        _listing("queues", ("Zone", "Mean, m", "Longest, m", "Most stopped"), rows),
    ]


def _heatmap(run: Run, series: Series) -> list[Block]:
    zones = _zones(run, "heatmap", "level")
    rows = [
        (label, _mean(zone["level"]), _mean(zone["count"]), _most(zone["count"]))
        for label, zone in zones.items()
    ]
    legend = [(charts.RAMP[0], "empty"), (charts.RAMP[2], "half"), (charts.RAMP[-1], "congested")]
    return [
        _bands("heatmap", "Level", zones, "level", legend, series),
        _listing("heatmap", ("Zone", "Mean level", "Mean count", "Most vehicles"), rows),
    ]


def _regions(run: Run, series: Series) -> list[Block]:
    table = application_table(run, "regions")
    regions = {name: rows for (name,), rows in split(table, "region").items()}
    rows = []
    for name, region in regions.items():
        verdicts = Counter(region["right"].tolist())
        checked = verdicts[True] + verdicts[False]
        means = (_mean(region["count"]), _mean(region["mean_speed_mps"]))
        rows.append((name, *means, len(region["round"]), checked, verdicts[False]))
    heading = ("Region", "Mean count", "Mean, m/s", "Results", "Checked", "Wrong")
    return [
        _lines("regions", "Mean speed", regions, "mean_speed_mps", "m/s", series),
        _listing("regions", heading, rows),
    ]


def _green_light(run: Run, series: Series) -> list[Block]:
    # A zone's windows come in order, and the first of each round is the one to wait for.
    windows = {}
    for label, zone in _zones(run, "green_windows", "open_s").items():
        _, firsts = np.unique(zone["round"], return_index=True)
        windows[label] = {name: column[firsts] for name, column in zone.items()}
    windows = dict(sorted(windows.items(), key=lambda item: -(_mean(item[1]["open_s"]) or 0)))
    advice = _zones(run, "advice", "speed_mps")
    rows = []
    for label, zone in windows.items():
        given = advice.get(label)
        vehicles = len(set(given["vehicle"][np.isfinite(given["speed_mps"])])) if given else None
        speed = _mean(given["speed_mps"]) if given else None
        rows.append((label, _mean(zone["open_s"]), vehicles, speed))
    heading = ("Zone", "Mean wait, s", "Vehicles advised", "Mean advice, m/s")
    title = "Time until the light is green and its queue has left"
    return [
        _lines("green_light", title, windows, "open_s", "s", series),
        _listing("green_light", heading, rows),
    ]


def _hard_braking(run: Run, series: Series) -> list[Block]:
    zones = _zones(run, "hard_braking", "total")
    rows = [
        (label, int(zone["total"].max()), percent(mean(np.isnan(zone["events"]))))
        for label, zone in zones.items()
    ]
    return [
        _lines("hard_braking", "Events so far", zones, "total", "events", series),
        _listing("hard_braking", ("Zone", "Events", "Rounds withheld"), rows),
    ]


def _fields(run: Run, _: Series) -> list[Block]:
    groups = split(application_table(run, "fields"), "rsu", "zone", "field")
    rows = [
        (f"{rsu} / {zone}", field, _mean(group["sum"]), _most(group["sum"]))
        for (rsu, zone, field), group in groups.items()
    ]
    rows.sort(key=lambda row: -(row[2] or 0))
    return [_listing("fields", ("Zone", "Field", "Mean sum", "Largest sum"), rows)]


def _zones(run: Run, table: str, by: str) -> Groups:
    """The zones of a table, those with the highest mean of a column first."""
    groups = split(application_table(run, table), "rsu", "zone")
    ranked = sorted(groups, key=lambda key: -(_mean(groups[key][by]) or 0))
    return {" / ".join(key): groups[key] for key in ranked}


def _over_time(groups: Groups, column: str, series: Series) -> tuple[Floats, dict[str, Floats]]:
    """A column of each group, evenly spaced as its records usually are, with NaN in the gaps."""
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
    return np.array([series.seconds(int(first) + step * at) for at in range(count)]), values


def _lines(name: str, title: str, groups: Groups, column: str, unit: str, series: Series) -> Block:
    time_s, values = _over_time(groups, column, series)
    lines = [
        charts.Line(time_s, values[label], colour, label)
        for label, colour in zip(groups, charts.COLOURS[:_LINES], strict=False)
    ]
    return over_time(name, title, lines, unit, _part(len(lines), groups))


def _bands(
    name: str, title: str, groups: Groups, column: str, legend: charts.Legend, series: Series
) -> Block:
    if not groups:
        return None
    time_s, values = _over_time(groups, column, series)
    bands = {label: values[label] for label in sorted(list(groups)[:_BANDS])}
    legend = [*legend, (charts.NO_RESULT, "no result")]
    return Chart(name, title, charts.raster_chart(bands, time_s), legend, _part(len(bands), groups))


def _part(drawn: int, groups: Groups) -> str:
    return f"{drawn} of {len(groups):,} are drawn." if drawn < len(groups) else ""


def _listing(name: str, heading: Sequence[str], rows: Sequence[Sequence[object]]) -> Listing:
    return Listing(name, f"By {heading[0].lower()}", [heading, *rows], shown=_ROWS)


def _mean(values: Any) -> float | None:
    return mean(values[np.isfinite(values)])


def _most(values: Any) -> float | None:
    known = values[np.isfinite(values)]
    return float(known.max()) if len(known) else None


# By the scenario's key: the title, the record that shows its use, and what fills the section.
_SECTIONS: Mapping[str, tuple[str, str, Callable[[Run, Series], list[Block]]]] = {
    "congestion": ("Congestion", "Congestion", _congestion),
    "queues": ("Queues", "Queues", _queues),
    "heatmap": ("Heatmap", "Heatmap", _heatmap),
    "regions": ("Regional speed", "RegionResult", _regions),
    "green_light": ("Green light", "GreenWindows", _green_light),
    "hard_braking": ("Hard braking", "HardBraking", _hard_braking),
    "fields": ("Fields", "FieldResults", _fields),
}
