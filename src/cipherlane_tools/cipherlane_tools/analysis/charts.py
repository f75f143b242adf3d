# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Draws the report's charts. Legends are HTML, so no user's name passes through matplotlib."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

import matplotlib
import numpy as np

from cipherlane_tools.analysis.geometry import Floats
from cipherlane_tools.analysis.wording import figure as in_words

with warnings.catch_warnings():
    # pip's matplotlib says this when apt's is installed too. No chart here is in 3D.
    warnings.filterwarnings("ignore", "Unable to import Axes3D")
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.ticker import MaxNLocator

# Told apart with any colour vision: Okabe and Ito's palette, with grey for its yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#8c8c8c")

_MOST_POINTS = 600


@dataclass(frozen=True)
class Line:
    """Values by time. A NaN leaves a gap."""

    time_s: Floats
    values: Floats
    colour: str
    label: str = ""  # empty: not in the legend
    backdrop: bool = False  # wide and pale, for a reference that another line should lie on
    peaks: bool = False  # when points are merged, keep their maximum instead of their mean


@contextmanager
def style() -> Iterator[None]:
    """Draw and save inside this, whatever the user's matplotlibrc says."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rc("svg", fonttype="none", hashsalt="cipherlane")
        matplotlib.rc("font", size=9)
        matplotlib.rc("axes", edgecolor="#b6bfc9", labelcolor="#4a5562", axisbelow=True)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("axes.formatter", useoffset=False)
        matplotlib.rc("xtick", color="#4a5562")
        matplotlib.rc("ytick", color="#4a5562")
        matplotlib.rc("grid", color="#e7ebef")
        yield


def time_chart(lines: Sequence[Line], unit: str, join_s: tuple[float, float] | None) -> Figure:
    """Lines over the run's time, with the first join shaded."""
    figure, axes = _canvas(left=0.125)
    if join_s and join_s[1] > join_s[0]:
        axes.axvspan(*join_s, color="#eceff3", linewidth=0, zorder=0)
    for line in lines:
        time_s, values = _thin(line)
        axes.plot(
            time_s,
            values,
            color=line.colour,
            linewidth=4.5 if line.backdrop else 1.1,
            alpha=0.25 if line.backdrop else 1.0,
            marker="o",
            markevery=_alone(values),
            markersize=6 if line.backdrop else 2.5,
            markeredgewidth=0,
        )
    axes.set_xlabel("seconds into the run")
    axes.set_ylabel(unit)
    axes.set_xlim(left=0)
    axes.set_ylim(min(0.0, axes.dataLim.y0), max(axes.dataLim.y1 * 1.1, 1e-3))
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=unit == "vehicles"))
    axes.grid(axis="y")
    return figure


def bar_chart(values: Mapping[str, float], unit: str) -> Figure:
    figure, axes = _canvas(left=0.17)
    bars = axes.barh(list(values), list(values.values()), color=COLOURS[0], height=0.65)
    axes.bar_label(bars, [in_words(each) for each in values.values()], padding=3, color="#4a5562")
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.tick_params(axis="y", length=0)
    axes.set_xlabel(unit)
    return figure


def to_svg(figure: Figure) -> str:
    """An <svg> element to put inside a page."""
    text = io.StringIO()
    metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
    figure.savefig(text, format="svg", metadata=metadata)
    return text.getvalue()[text.getvalue().index("<svg") :]


def _canvas(left: float) -> tuple[Figure, Axes]:
    # Fixed margins: an automatic layout would draw everything twice.
    figure = Figure(figsize=(5.4, 2.5))
    return figure, figure.add_axes((left, 0.18, 0.975 - left, 0.79))


def _alone(values: Floats) -> list[bool]:
    """The points with a gap on both sides, which a line would not show."""
    known = np.pad(np.isfinite(values), 1)
    return list(known[1:-1] & ~known[:-2] & ~known[2:])


def _thin(line: Line) -> tuple[Floats, Floats]:
    """Merges neighbouring points, so that a long run does not make a large page."""
    if len(line.values) <= _MOST_POINTS:
        return line.time_s, line.values
    starts = np.linspace(0, len(line.values), _MOST_POINTS, endpoint=False).astype(np.intp)
    if line.peaks:
        return line.time_s[starts], np.fmax.reduceat(line.values, starts)
    known = np.add.reduceat(np.isfinite(line.values), starts, dtype=np.float64)
    totals = np.add.reduceat(np.nan_to_num(line.values), starts)
    return line.time_s[starts], totals / np.where(known > 0, known, np.nan)
