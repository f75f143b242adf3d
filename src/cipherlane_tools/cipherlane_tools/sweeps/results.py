# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A sweep's tables, charts and page."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from cipherlane_tools import terminal
from cipherlane_tools.analysis import caveats, wording
from cipherlane_tools.analysis.export import write_csv
from cipherlane_tools.experiments.document import Document
from cipherlane_tools.experiments.estimates import Estimate
from cipherlane_tools.experiments.outputs import text_table
from cipherlane_tools.sweeps import chart, measures, words
from cipherlane_tools.sweeps.grid import Sweep
from cipherlane_tools.sweeps.points import Figures, Point, differences, figures_of, points_of
from cipherlane_tools.sweeps.words import Quantity

_MEANS = (
    "Each figure is the mean over a point's runs, which differ in their seed, with the "
    "half-width of its 95% interval by Student's t. Read latency together with coverage."
)
_PAIRS = (
    "A difference is a run's figure minus that of the baseline's run with the same seed. Each is "
    "the mean over the seeds, with the half-width of its 95% interval by Student's t."
)
_MOST_COLUMNS = 6  # of figures, on a terminal


def write_results(
    sweep: Sweep, summaries: Mapping[str, Mapping[str, Any]], out: Path, *, quiet: bool = False
) -> list[Path]:
    """`summaries` are those of the finished runs, by name. Unless `quiet`, it prints the tables."""
    figures = {name: figures_of(summary) for name, summary in summaries.items()}
    points = points_of(sweep, figures)
    paired = differences(sweep, points)
    known = list(dict.fromkeys(key for each in figures.values() for key in each))
    shown = measures.choose(sweep, known, summaries.values())
    notes = {figure: _notes(figure, summaries.values()) for figure in known}

    files = [out / "runs.csv", out / "points.csv", out / "differences.csv"]
    write_csv(files[0], _run_rows(sweep.keys, points, known))
    write_csv(files[1], _point_rows(sweep.keys, points, notes))
    if paired:
        write_csv(files[2], _point_rows(sweep.keys, paired, notes))

    document = Document(f"sweep {sweep.file.stem}", len(summaries) == len(sweep.runs()))
    verdict = _verdict(sweep, figures.values())
    told = {figure: " ".join(filter(None, (_in_unit(figure), notes[figure]))) for figure in shown}
    remarks = [f"{figure}: {text}" for figure, text in told.items() if text]
    tables = {"points": ("Points", _table(sweep.keys, points, list(shown)), _MEANS)}
    if paired:
        table = [
            [*row[: len(sweep.axes) + 1], *row[len(sweep.axes) + 2 :]]
            for row in _table(sweep.keys, paired, list(shown))
        ]
        tables["differences"] = f"Differences from {_baseline(sweep)}", table, _PAIRS
    for name, (title, table, method) in tables.items():
        document.heading(title, verdict)
        document.table(name, table, len(sweep.axes))
        for text in (*remarks, method):
            document.text(text)
        if not quiet:
            turned = len(shown) > _MOST_COLUMNS >= len(table) - 1
            text = (
                text_table(zip(*table, strict=True))
                if turned
                else text_table(table, len(sweep.axes))
            )
            terminal.say(f"\n{title}\n{text}\n")
    with chart.style():
        for index, (figure, measure) in enumerate(shown.items() if sweep.axes else (), 1):
            document.heading(measure.name)
            name = f"{index}-{'_'.join(re.findall(r'[A-Za-z0-9_]+', figure))[:100]}"
            _show(document, name, sweep, figure, measure, points, paired)
            for text in (notes[figure], _MEANS, _PAIRS if paired else ""):
                document.note(text)
        return [document.write(out), *files[: 3 if paired else 2]]


def _show(
    document: Document,
    name: str,
    sweep: Sweep,
    figure: str,
    measure: Quantity,
    points: Sequence[Point],
    paired: Sequence[Point],
) -> None:
    """One figure's charts and its table, in words and in the charts' units."""
    means = {point.labels: point.estimate(figure) * measure.scale for point in points}
    document.figure(name, figure, chart.Chart(sweep.axes, means, measure).draw())
    rows = [[*(axis.quantity.name for axis in sweep.axes), measure.title]]
    for point in points:
        names = (axis.name_of(label) for axis, label in zip(sweep.axes, point.labels, strict=True))
        rows.append([*names, _with_margin(means[point.labels], len(point.finished))])
    if paired:
        changes = {point.labels: point.estimate(figure) * measure.scale for point in paired}
        unit = "percentage points" if measure.unit == "%" else measure.unit
        change = Quantity(f"{measure.name}: difference", unit)
        if any(each.samples for each in changes.values()):
            drawn = chart.Chart(sweep.axes, changes, change, _baseline(sweep)).draw()
            document.figure(f"{name}-difference", f"{figure}: difference", drawn)
        rows[0].append(replace(change, name="Difference").title)
        for row, point in zip(rows[1:], points, strict=True):
            found = changes.get(point.labels)
            row.append(_with_margin(found, len(point.finished)) if found else "baseline")
    document.table(name, rows, len(sweep.axes))


def _baseline(sweep: Sweep) -> str:
    return " and ".join(
        f"{axis.quantity.name if axis.key in sweep.titles else words.quantity(axis.key).name}: "
        f"{axis.name_of(sweep.baseline[axis.key])}"
        for axis in sweep.axes
        if axis.key in sweep.baseline
    )


def _run_rows(
    axes: Sequence[str], points: Sequence[Point], known: Sequence[str]
) -> Iterator[Sequence[object]]:
    yield [*axes, "run_seed", "run", *known]
    for point in points:
        for run, figures in point.finished.items():
            yield [*point.labels, run.seed, f"runs/{run.name}", *map(figures.get, known)]


def _point_rows(
    axes: Sequence[str], points: Sequence[Point], notes: Mapping[str, str]
) -> Iterator[Sequence[object]]:
    yield [*axes, "figure", "runs", "mean", "low", "high", "unit", "notes"]
    units = {figure: _unit(figure) for figure in notes}
    for point in points:
        for figure, note in notes.items():
            if (found := point.estimate(figure)).samples:
                numbers = found.samples, found.value, found.low, found.high
                yield [*point.labels, figure, *numbers, units[figure], note]


def _notes(figure: str, summaries: Iterable[Mapping[str, Any]]) -> str:
    return " ".join(dict.fromkeys(n for each in summaries for n in caveats.of_figure(figure, each)))


def _unit(figure: str) -> str:
    """Of the stored number."""
    return caveats.unit_of(figure) or words.quantity(figure).unit.replace("%", "share of 1")


def _in_unit(figure: str) -> str:
    return f"In {unit}." if (unit := _unit(figure)) else ""


def _table(axes: Sequence[str], points: Sequence[Point], shown: Sequence[str]) -> list[list[str]]:
    rows = [[*axes, "runs", "wrong sums", *shown]]
    for point in points:
        wrong = point.total("sums.wrong") if point.total("sums.checked") else wording.MISSING
        cells = (_with_margin(point.estimate(figure), len(point.finished)) for figure in shown)
        rows.append([*point.labels, str(len(point.finished)), str(wrong), *cells])
    return rows


def _with_margin(found: Estimate, runs: int) -> str:
    if not found.samples:
        return wording.MISSING
    # Four digits, because 0.9996 is not full coverage.
    text = f"{found.value:.4g}" if abs(found.value) < 1000 else f"{found.value:,.0f}"
    # A model gives every seed the same time, and "± 0" would pass for a precise measurement.
    if found.samples > 1 and (margin := round(found.high - found.value, 9)):
        text += f" ± {margin:.2g}" if margin < 10 else f" ± {margin:,.0f}"
    if found.value < 0:  # A spreadsheet takes "-4 ± 1" for a formula.
        text = text.replace("-", "\N{MINUS SIGN}", 1)
    return text if found.samples == runs else f"{text} ({found.samples} of {runs} runs)"


def _verdict(sweep: Sweep, runs: Collection[Figures]) -> str:
    """Points may share a run, which counts once."""
    checked, wrong = (
        sum(run.get(f"sums.{key}", 0) for run in runs) for key in ("checked", "wrong")
    )
    sums = (
        f"{wrong:,} of {checked:,} checked sums are wrong." if checked else "Nothing was checked."
    )
    times = "Times are modelled" if sweep.runtime == "sim" else "Times are measured"
    return f"{sums} {times}, on the {sweep.runtime} runtime."
