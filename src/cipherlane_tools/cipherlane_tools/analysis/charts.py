# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Draws charts. On a page their legends are HTML, which wraps and has every glyph."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import matplotlib
import numpy as np

from cipherlane_scenario.rsus import Rsu
from cipherlane_tools.analysis.stats import Floats, Sample
from cipherlane_tools.analysis.wording import figure as in_words
from cipherlane_tools.analysis.wording import percent

with warnings.catch_warnings():
    # pip's matplotlib says this when apt's is installed too. No chart here is in 3D.
    warnings.filterwarnings("ignore", "Unable to import Axes3D")
    from matplotlib.axes import Axes
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import Colormap, LinearSegmentedColormap, Normalize
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.patches import Circle, Polygon
    from matplotlib.ticker import MaxNLocator, NullLocator

# Told apart with any colour vision: Okabe and Ito's palette, with grey for its yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#8c8c8c")
# From free to jammed: from Cynthia Brewer's Spectral, which never passes through grey.
RAMP = ("#3288bd", "#66c2a5", "#fee08b", "#f46d43", "#d53e4f")
NO_RESULT = "#d5dae0"
VEHICLES = (("#222222", "equipped"), ("#8c96a3", "not equipped"))

_INK = "#4a5562"
_MOST_POINTS = 600
_LONGEST_LABEL = 22
# Of a cumulative distribution, in percent: closer together in the tail.
_LEVELS = np.concatenate([np.linspace(0, 98, 197), np.linspace(98.05, 100, 40)])

Legend = Sequence[tuple[str, str]]  # colour, label


@dataclass(frozen=True)
class Line:
    """Values by time. A NaN leaves a gap."""

    time_s: Floats
    values: Floats
    colour: str
    label: str = ""  # empty: not in the legend
    backdrop: bool = False  # wide and pale, for a reference that another line should lie on
    peaks: bool = False  # when points are merged, keep their maximum instead of their mean
    spread: Floats | None = None  # drawn as a faint band, this far to either side


@contextmanager
def style() -> Iterator[None]:
    """Draw and save inside this, whatever the user's matplotlibrc says."""
    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rc("font", size=9)
        matplotlib.rc("axes", edgecolor="#b6bfc9", labelcolor=_INK, axisbelow=True)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("axes.formatter", useoffset=False)
        matplotlib.rc("xtick", color=_INK)
        matplotlib.rc("ytick", color=_INK)
        matplotlib.rc("grid", color="#e7ebef")
        yield


def time_chart(
    lines: Sequence[Line],
    unit: str,
    join_s: tuple[float, float] | None = None,
    time_label: str = "seconds into the run",
) -> Figure:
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
    axes.set_xlabel(time_label)
    axes.set_ylabel(unit)
    axes.set_xlim(left=0)
    axes.set_ylim(min(0.0, axes.dataLim.y0), max(axes.dataLim.y1 * 1.1, 1e-3))
    for line in lines:  # After the limits are set, which the first wide bands would stretch.
        if line.spread is not None:
            (time_s, values), (_, by) = _thin(line), _thin(replace(line, values=line.spread))
            axes.fill_between(time_s, values - by, values + by, color=line.colour, alpha=0.1, lw=0)
    axes.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
    whole = unit in ("vehicles", "zones", "events")
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=whole))
    axes.grid(axis="y")
    return figure


def bar_chart(values: Mapping[str, float], unit: str, left: float = 0.17) -> Figure:
    figure, axes = _canvas(left)
    bars = axes.barh(list(values), list(values.values()), color=COLOURS[0], height=0.65)
    axes.bar_label(bars, [in_words(each) for each in values.values()], padding=3, color=_INK)
    axes.invert_yaxis()
    axes.margins(x=0.15)
    axes.tick_params(axis="y", length=0)
    axes.set_xlabel(unit)
    return figure


def signed_bar_chart(values: Mapping[str, float], unit: str) -> Figure:
    """For the parts of a whole, some of which may take away from it. The last is the whole."""
    figure = bar_chart(values, unit, left=0.22)
    (axes,) = figure.axes
    axes.patches[-1].set_color(_INK)
    axes.axvline(0, color=_INK, linewidth=0.8)
    if min(values.values()) < 0:
        axes.use_sticky_edges = False
        axes.margins(x=0.2)
    return figure


def histogram(sample: Sample, unit: str, marks: Mapping[str, float]) -> Figure:
    """The share of the values in each bin, with a labelled line at each mark."""
    figure, axes = _canvas(left=0.125)
    values, weights = sample
    span = min(0, values.min()), values.max() * 1.02
    counts, edges = np.histogram(values, bins=50, range=span, weights=weights)
    axes.stairs(100 * counts / weights.sum(), edges, fill=True, color=COLOURS[0])
    axes.margins(x=0.04, y=0.25)
    for index, (label, value) in enumerate(marks.items()):
        _mark(axes, value, label, height=0.98 - 0.09 * index)
    axes.set(xlabel=unit, ylabel="% in each bin")
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.grid(axis="y")
    return figure


def share_chart(
    edges: Sequence[float], shares: Sequence[float | None], unit: str, of_what: str
) -> Figure:
    """A bar between each two edges. Its label tells a share of 0 from one that is unknown."""
    figure, axes = _canvas(left=0.125)
    heights = [100 * (share or 0) for share in shares]
    bars = axes.bar(
        edges[:-1], heights, np.diff(edges), align="edge", color=COLOURS[2], edgecolor="white"
    )
    axes.bar_label(bars, [percent(share) for share in shares], padding=2, color=_INK, fontsize=7)
    axes.set_xticks(edges, [f"{edge:,g}" for edge in edges])
    axes.set(xlabel=unit, ylabel=f"% of {of_what}", xlim=(edges[0], edges[-1]), ylim=(0, 110))
    axes.grid(axis="y")
    return figure


def quantiles(sample: Sample) -> Floats:
    """All that `cumulative_chart` needs of a distribution."""
    return sample.percentiles(_LEVELS)


def cumulative_chart(curves: Sequence[tuple[str, Floats]], unit: str, target: float) -> Figure:
    """A line for each colour and its `quantiles`, with the latency target if that is near."""
    figure, axes = _canvas(left=0.125)
    for colour, values in curves:
        axes.plot(values, _LEVELS, color=colour, linewidth=1.4)
    medians = [float(np.median(values)) for _, values in curves]
    lowest = min(values[0] for _, values in curves)
    if lowest > 0 and max(medians) > 20 * min(medians):
        axes.set_xscale("log")
        axes.xaxis.set_major_formatter(lambda value, _: f"{value:,g}")
        axes.xaxis.set_minor_locator(NullLocator())
    if target < 4 * axes.dataLim.x1:
        _mark(axes, target, "latency target", height=0.12)
    if axes.get_xscale() == "linear":
        axes.set_xlim(left=min(0, lowest))
    axes.set(xlabel=unit, ylabel="% at or below", ylim=(0, 103))
    axes.grid()
    return figure


def stacked_chart(rows: Mapping[str, Sequence[float]], unit: str) -> Figure:
    """A bar for each row, whose parts take the COLOURS in turn."""
    figure, axes = _canvas(left=0.27, height=max(2.5, 0.6 + 0.25 * len(rows)))
    starts = np.zeros(len(rows))
    for colour, parts in zip(COLOURS, np.transpose(list(rows.values())), strict=False):
        bars = axes.barh(range(len(rows)), parts, left=starts, color=colour, height=0.6)
        starts += parts
    axes.bar_label(bars, [in_words(total) for total in starts], padding=3, color=_INK)
    axes.set_xlim(0, max(starts.max() * 1.15, 1e-3))
    _name_rows(axes, list(rows))
    axes.invert_yaxis()
    axes.set_xlabel(unit)
    axes.grid(axis="x")
    return figure


def raster_chart(rows: Mapping[str, Floats], time_s: Floats) -> Figure:
    """A band for each row, coloured along RAMP by its values from 0 to 1.

    The times are evenly spaced, and a value holds from its own until the next.
    """
    step_s = time_s[1] - time_s[0] if len(time_s) > 1 else 1e-3
    figure, axes = _canvas(left=0.27, height=max(2.5, 0.6 + 0.14 * len(rows)))
    axes.imshow(
        [_thin(Line(time_s, values, ""))[1] for values in rows.values()],
        cmap=_ramp(),
        vmin=0,
        vmax=1,
        aspect="auto",
        interpolation="none",
        extent=(time_s[0], time_s[-1] + step_s, len(rows) - 0.5, -0.5),
    )
    _name_rows(axes, list(rows))
    axes.set_xlabel("seconds into the run")
    return figure


def map_chart(
    rsus: Sequence[Rsu], speeds: Floats, top: float, equipped: Floats, others: Floats
) -> Figure:
    """Zones coloured by their speeds, which are in the RSUs' order."""
    figure = Figure(figsize=(5.4, 4.4), layout="constrained")
    axes = figure.subplots()
    scale = ScalarMappable(Normalize(0, top), _ramp().reversed())
    colours = iter(scale.to_rgba(speeds))
    for rsu in rsus:
        centre = (rsu.position[0], rsu.position[1])
        reach = Circle(centre, rsu.range_m, fill=False, color=_INK, linestyle=":", linewidth=0.6)
        axes.add_patch(reach)
        for zone in rsu.zones:
            shape = Polygon(zone.polygon) if zone.polygon else Circle(centre, rsu.range_m)
            shape.set(color=next(colours), linewidth=3, alpha=0.85)  # so that a lane shows
            axes.add_artist(shape).set_clip_path(reach)
    for (colour, _), vehicles, layer in zip(VEHICLES, (equipped, others), (3, 2), strict=True):
        axes.plot(*vehicles.T, ".", color=colour, markersize=2, zorder=layer)
    axes.plot(*np.transpose([rsu.position for rsu in rsus]), "^", color="#222222", mfc="white")
    axes.set(xlabel="x, m", ylabel="y, m", aspect="equal")
    figure.colorbar(scale, ax=axes, label="mean speed, m/s")
    return figure


def stand_alone(figure: Figure, legend: Legend) -> None:
    """Fits a chart for use away from its page: with a legend, and room for every label."""
    figure.set_layout_engine("constrained")
    if legend:
        handles = [Line2D([], [], color=colour, linewidth=2) for colour, _ in legend]
        columns = max(1, min(4, 64 // (6 + max(len(label) for _, label in legend))))
        drawn = figure.legend(
            handles, ["-"] * len(legend), loc="outside upper center", ncols=columns, frameon=False
        )
        # Set afterwards, because matplotlib would skip a label that starts with an underscore.
        for text, (_, label) in zip(drawn.get_texts(), legend, strict=True):
            text.set_text(label)
        figure.set_figheight(figure.get_figheight() + 0.2 * -(-len(legend) // columns))


def _canvas(left: float, height: float = 2.5) -> tuple[Figure, Axes]:
    # Fixed margins: an automatic layout would draw everything twice.
    figure = Figure(figsize=(5.4, height))
    margins = {"left": left, "right": 0.975, "bottom": 0.45 / height, "top": 1 - 0.075 / height}
    return figure, figure.subplots(gridspec_kw=margins)


def _ramp() -> Colormap:
    return LinearSegmentedColormap.from_list("ramp", RAMP).with_extremes(bad=NO_RESULT)


def _mark(axes: Axes, value: float, label: str, height: float) -> None:
    axes.axvline(value, color=_INK, linewidth=0.8, linestyle="--")
    on_left = value > np.mean(axes.get_xlim())
    axes.annotate(
        label,
        (value, height),
        (-3 if on_left else 3, 0),
        xycoords=("data", "axes fraction"),
        textcoords="offset points",
        horizontalalignment="right" if on_left else "left",
        verticalalignment="top",
        color=_INK,
    )


def _name_rows(axes: Axes, names: Sequence[str]) -> None:
    half = _LONGEST_LABEL // 2
    short = [f"{n[: half - 1]}…{n[-half:]}" if len(n) > _LONGEST_LABEL else n for n in names]
    axes.set_yticks(range(len(names)), short, fontsize=8)
    axes.tick_params(axis="y", length=0)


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
