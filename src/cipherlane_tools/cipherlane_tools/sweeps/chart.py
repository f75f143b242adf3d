# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Draws one figure of a sweep, at the size in which a paper prints it.

The grid's first key runs along an axis, the second makes the lines, and the others make panels.
Text is measured and wrapped, so that no two labels overlap.
"""

import itertools
import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis as Ruler
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path
from matplotlib.ticker import LogLocator, MaxNLocator, NullLocator
from matplotlib.transforms import ScaledTranslation

from cipherlane_tools.analysis import charts, wording
from cipherlane_tools.experiments.estimates import Estimate
from cipherlane_tools.sweeps.axes import Axis
from cipherlane_tools.sweeps.words import Quantity, number_text

# Lengths are in inches.
COLUMN, PAGE = 3.4, 7.0

_FONT_PT = 8
_LINE = 1.25 * _FONT_PT / 72
_PLOT_HEIGHT = 1.6
_NAME_WIDTH = 1.3
_HANDLE_WIDTH = 0.55
_MARKERS = "os^DvPX<>*"
_PEN: dict[str, Any] = {"markersize": 3.5, "linewidth": 1}
_MOST_LINES, _MOST_PANELS, _MOST_ROWS = len(_MARKERS), 12, 40
_LOG_FROM_RATIO = 50


@contextmanager
def style() -> Iterator[None]:
    """Draw and save inside this."""
    with charts.style():
        matplotlib.rc("font", size=_FONT_PT)
        matplotlib.rc("text", parse_math=False)
        matplotlib.rc("axes", edgecolor="black", labelcolor="black", linewidth=0.6)
        matplotlib.rc("xtick", color="black")
        matplotlib.rc("ytick", color="black")
        yield


@dataclass(frozen=True)
class Chart:
    axes: Sequence[Axis]
    estimates: Mapping[tuple[str, ...], Estimate]
    """By the labels of their points, in the unit of `measure`."""
    measure: Quantity
    baseline: str = ""
    """If the estimates are differences, from what."""

    def draw(self) -> Figure:
        across = self._labels(0)[: None if self._axis(0).numbers else _MOST_ROWS]
        lines = self._labels(1)[:_MOST_LINES]
        panels = list(itertools.product(*map(self._labels, range(2, len(self._order)))))
        panels = panels[:_MOST_PANELS]
        columns = 1 if len(panels) == 1 else 2
        width = PAGE if columns > 1 else COLUMN
        figure = Figure(figsize=(width, 1), layout="constrained")
        rows = math.ceil(len(panels) / columns)
        grid = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False)
        plots, drawn, heights = list(grid.flat), 0, []
        for plot in plots[len(panels) :]:
            plot.remove()
        for plot, panel in zip(plots, panels, strict=False):
            drawn += self._plot(plot, across, lines, panel)
            heights.append(self._label(plot, across, len(lines), panel))
        self._scale(plots[0])
        height = rows * max(heights) + self._legend(figure, lines, width)
        notes = [f"Compared with {self.baseline}"] if self.baseline else []
        if drawn < len(self.estimates):
            notes.append(f"Only {drawn} of {len(self.estimates)} points are shown")
        if note := _wrapped(". ".join(notes), width - 0.2):
            figure.suptitle(note, fontsize=_FONT_PT)
        figure.set_figheight(height + _height(note))
        figure.draw_without_rendering()
        figure.set_layout_engine(None)  # or each file would be laid out anew, and drawn twice
        _thin(plots[0].xaxis, evenly=not self._axis(0).numbers)
        return figure

    @property
    def _order(self) -> list[int]:
        """The indices of the axes that vary, or else of the first."""
        return [at for at, axis in enumerate(self.axes) if axis.labels[1:]] or [0]

    def _axis(self, rank: int) -> Axis:
        return self.axes[self._order[rank]]

    def _labels(self, rank: int) -> list[str]:
        """Those that have points. Without such an axis, there is one line or panel."""
        if rank >= len(self._order):
            return [""]
        present = {labels[self._order[rank]] for labels in self.estimates}
        return [label for label in self._axis(rank).labels if label in present]

    def _look(self, line: str) -> tuple[str, str]:
        """A line has the same colour and marker in every chart."""
        at = self._axis(1).labels.index(line) if self._order[1:] else 0
        return charts.COLOURS[at % len(charts.COLOURS)], _MARKERS[at % len(_MARKERS)]

    def _plot(self, plot: Axes, across: list[str], lines: list[str], panel: Sequence[str]) -> int:
        """Returns how many points it has."""
        axis, count = self._axis(0), 0
        by_rank = {tuple(key[at] for at in self._order): it for key, it in self.estimates.items()}
        for number, line in enumerate(lines):
            keys = ((label, line, *panel)[: len(self._order)] for label in across)
            found = [(self._place(key[0], across), by_rank[key]) for key in keys if key in by_rank]
            found.sort(key=lambda pair: pair[0])
            count += len(found)
            places = np.array([place for place, _ in found], float)
            values = [each.value for _, each in found]
            margins = [abs(each.high - each.value) for _, each in found]
            colour, marker = self._look(line)
            look = {"color": colour, "marker": marker, "capsize": 2, **_PEN}
            aside = number - (len(lines) - 1) / 2  # so that no interval hides another
            if axis.numbers:
                drawn = plot.errorbar(places, values, margins, **look)
                shift = ScaledTranslation(aside * 0.03, 0, plot.figure.dpi_scale_trans)
                for part in drawn.get_children():
                    part.set_transform(plot.transData + shift)
                continue
            places += aside * 0.7 / len(lines)
            plot.errorbar(values, places, xerr=margins, ls="", **look)
            for place in places[np.isnan(values)]:
                where = plot.get_yaxis_transform()
                plot.text(
                    0.02, place, wording.MISSING, transform=where, color=colour, va="center", size=6
                )
        if self.baseline:
            (plot.axhline if axis.numbers else plot.axvline)(0, color="black", lw=0.6, ls=":")
        return count

    def _place(self, label: str, across: list[str]) -> float:
        axis = self._axis(0)
        if axis.numbers:
            return axis.numbers[axis.labels.index(label)] * axis.quantity.scale
        return across.index(label)

    def _label(self, plot: Axes, across: list[str], lines: int, panel: Sequence[str]) -> float:
        """Returns the height that the panel needs."""
        axis = self._axis(0)
        places = [self._place(label, across) for label in across]
        if axis.numbers:
            room, height = COLUMN - 1.1, _PLOT_HEIGHT
            _choose_scale(plot, places)
            plot.update_datalim([(place, 0) for place in places], updatey=False)
            plot.set_xticks(sorted(places), map(number_text, sorted(places)))
            plot.margins(x=0.05 + 0.007 * lines, y=0.08)
            x_title, y_title = axis.quantity.title, self.measure.title
        else:
            names = [_wrapped(axis.name_of(label), _NAME_WIDTH) for label in across]
            room = COLUMN - 0.6 - max(map(_width, names))
            row = max(*map(_height, names), 0.14 * lines) + 0.07
            height = max(row * len(names), 0.9)
            plot.set_yticks(places, names)
            plot.set_ylim(len(names) - 0.5, -0.5)
            plot.tick_params(axis="y", length=0)
            plot.margins(x=0.08)
            x_title, y_title = self.measure.title, axis.quantity.name
        plot.grid(axis="y" if axis.numbers else "x")
        plot.tick_params(labelbottom=True)
        names = [self._said(rank, label) for rank, label in enumerate(panel, 2)]
        title, x_title = _wrapped("; ".join(names), room), _wrapped(x_title, room)
        plot.set_title(title, fontsize=_FONT_PT)
        plot.set_xlabel(x_title)
        while (wrapped := _wrapped(y_title, height)).count("\n") > 2:
            height += 0.2
        if plot.get_subplotspec().is_first_col():  # type: ignore[union-attr]
            plot.set_ylabel(wrapped)
        return height + _height(title) + _height(x_title) + 0.35

    def _said(self, rank: int, label: str) -> str:
        return f"{self._axis(rank).quantity.name}: {self._axis(rank).name_of(label)}"

    def _scale(self, plot: Axes) -> None:
        """An amount starts at 0, unless it spans decades. The panels share this axis."""
        upright = bool(self._axis(0).numbers)
        ruler, limit = (plot.yaxis, plot.set_ylim) if upright else (plot.xaxis, plot.set_xlim)
        found = [it for it in self.estimates.values() if it.samples]
        low = min((np.fmin(each.low, each.value) for each in found), default=0)
        high = max((np.fmax(each.high, each.value) for each in found), default=0)
        values = [each.value for each in found]
        is_amount = not self.baseline and self.measure.unit != "%"
        if is_amount and low > 0 and max(values) >= _LOG_FROM_RATIO * min(values):
            (plot.set_yscale if upright else plot.set_xscale)("log")
            ruler.set_major_locator(LogLocator(numticks=8))
            ruler.set_minor_locator(NullLocator())
            limit(10 ** math.floor(math.log10(low)) / 1.2, 10 ** math.ceil(math.log10(high)) * 1.2)
        else:
            ruler.set_major_locator(MaxNLocator(7 if upright else 6, steps=[1, 2, 5, 10]))
            if self.baseline or is_amount:
                low, high = min(low, 0), max(high, 0)
            elif high - low < 1e-6:
                low, high = min(low, 0), max(high, 100)
            gap = 0.06 * (high - low if high - low > 1e-9 else 1)
            limit(low - gap, high + gap)
        ruler.set_major_formatter(lambda value, _: number_text(round(value, 12)))

    def _legend(self, figure: Figure, lines: list[str], width: float) -> float:
        """Returns its height."""
        if not self._order[1:]:
            return 0
        axis, room = self._axis(1), width - 0.2
        names = [_wrapped(axis.name_of(line), room - _HANDLE_WIDTH) for line in lines]
        most = max(1, int(room / (max(map(_width, names)) + _HANDLE_WIDTH)))
        rows = math.ceil(len(names) / most)
        dash = "-" if self._axis(0).numbers else ""
        looks = map(self._look, lines)
        legend = figure.legend(
            [Line2D([], [], color=colour, marker=mark, ls=dash, **_PEN) for colour, mark in looks],
            ["-"] * len(names),
            title=(title := _wrapped(axis.quantity.name, room)),
            loc="outside lower center",
            ncols=math.ceil(len(names) / rows),
            frameon=False,
            columnspacing=1.2,
        )
        # Set afterwards, because matplotlib would skip a label that starts with an underscore.
        for text, name in zip(legend.get_texts(), names, strict=True):
            text.set_text(name)
        return _height(title) + rows * (max(map(_height, names)) + 0.05) + 0.1


def _choose_scale(plot: Axes, places: Sequence[float]) -> None:
    """Values that span decades get a logarithmic axis, with a gap to 0 if that is one of them."""
    above = [place for place in places if place > 0]
    if min(places) >= 0 and len(above) > 2 and max(above) >= _LOG_FROM_RATIO * min(above):
        if 0 in places:
            plot.set_xscale("symlog", linthresh=min(above), linscale=0.5)
        else:
            plot.set_xscale("log")
        plot.xaxis.set_minor_locator(NullLocator())


def _width(text: str) -> float:
    font = FontProperties(size=_FONT_PT)
    sizes = (text_to_path.get_text_width_height_descent(it, font, False) for it in text.split("\n"))
    return 1.05 * max(width for width, _, _ in sizes) / 72  # Hinting widens text on a screen.


def _height(text: str) -> float:
    return _LINE * len(text.splitlines())


def _wrapped(text: str, room: float) -> str:
    for letters in range(min(len(text), int(room * 25)), 1, -1):
        if _width(wrapped := textwrap.fill(text, letters)) <= room:
            return wrapped
    return text


def _thin(ruler: Ruler, *, evenly: bool) -> None:
    """Leaves out ticks until no label touches the next."""
    low, high = ruler.get_view_interval()
    ticks = zip(ruler.get_ticklocs(), ruler.get_ticklabels(), strict=True)
    shown = {place: label for place, label in ticks if low <= place <= high}
    places = list(shown)
    for step in range(1, len(places) + 1):
        chosen = places[(places.index(0) if 0 in places else 0) % step :: step]
        kept, edge = {}, -math.inf
        for place in chosen:
            if (box := shown[place].get_window_extent()).x0 > edge:
                kept[place], edge = shown[place].get_text(), box.x1 + _FONT_PT
        if len(kept) == len(chosen) or not evenly:
            ruler.set_ticks(list(kept), list(kept.values()))
            return
