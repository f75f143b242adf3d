# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Lays out charts. On a page their legends are HTML, which wraps and has every glyph."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from cipherlane_tools.analysis.plots import EDGE, GRID, INK, Axis, Label, Plot, Shape
from cipherlane_tools.analysis.stats import Bools, Floats, Sample, known
from cipherlane_tools.analysis.wording import figure as in_words
from cipherlane_tools.analysis.wording import percent

# Told apart with any colour vision: Okabe and Ito's palette, with grey for its yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#222222", "#8c8c8c")
# From free to jammed: from Cynthia Brewer's Spectral, which never passes through grey.
RAMP = ("#3288bd", "#66c2a5", "#fee08b", "#f46d43", "#d53e4f")
NO_RESULT = "#d5dae0"
VEHICLES = (("#222222", "equipped"), ("#8c96a3", "not equipped"))

_MOST_POINTS = 600
_LONGEST_LABEL = 22
_FARTHEST = 1e300  # A damaged record may hold any number.
# Of a cumulative distribution, in percent: closer together in the tail.
_LEVELS = np.concatenate([np.linspace(0, 98, 197), np.linspace(98.05, 100, 40)])

# pip's matplotlib says this when apt's is installed too. No chart here is in 3D.
warnings.filterwarnings("ignore", "Unable to import Axes3D")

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
    """Use matplotlib inside this, whatever the user's matplotlibrc says."""
    import matplotlib  # slow, and a page does without

    with matplotlib.rc_context():
        matplotlib.rcdefaults()
        matplotlib.rc("font", size=9)
        matplotlib.rc("axes", edgecolor=EDGE, labelcolor=INK, axisbelow=True)
        matplotlib.rc("axes.spines", top=False, right=False)
        matplotlib.rc("axes.formatter", useoffset=False)
        matplotlib.rc("xtick", color=INK)
        matplotlib.rc("ytick", color=INK)
        matplotlib.rc("grid", color=GRID)
        yield


def time_chart(
    lines: Sequence[Line],
    unit: str,
    join_s: tuple[float, float] | None = None,
    time_label: str = "seconds into the run",
) -> Plot:
    """Lines over the run's time, with the first join shaded."""
    thinned = [_thin(line) for line in lines]
    times_s = known(np.concatenate([join_s or (), *(t[np.isfinite(v)] for t, v in thinned)]))
    every = known(np.concatenate([values for _, values in thinned]))
    is_whole = unit in ("vehicles", "zones", "events")
    y = _axis(unit, every.min(initial=0), every.max(initial=0) * 1.1, 5, grid=True, whole=is_whole)
    shapes = (
        [Shape("area", join_s, [y.end] * 2, "#eceff3", alpha=0.8, base=y.start)] if join_s else []
    )
    for line, (time_s, values) in zip(lines, thinned, strict=True):
        if line.spread is not None:
            _, by = _thin(replace(line, values=line.spread))
            shapes.append(Shape("area", time_s, values + by, line.colour, 0, 0.1, values - by))
        width, dot, alpha = (4.5, 6, 0.25) if line.backdrop else (1.1, 2.5, 1)
        shapes.append(Shape("line", time_s, values, line.colour, width, alpha))
        if (alone := _alone(values)).any():
            shapes.append(Shape("dots", time_s[alone], values[alone], line.colour, dot, alpha))
    return Plot(_axis(time_label, 0, times_s.max(initial=0) * 1.05), y, shapes)


def bar_chart(values: Mapping[str, float], unit: str, *, last_is_whole: bool = False) -> Plot:
    """If the last is the whole of the others, some of those may take away from it."""
    lengths = np.array(list(values.values()))
    low, high = min(lengths.min(), 0), max(lengths.max(), 0)
    room, row = 0.2 * (high - low), np.arange(len(lengths))
    shapes = [_boxes(0, lengths, row - 0.32, row + 0.32, COLOURS[0])]
    y = _rows(list(values))
    if last_is_whole:
        shapes.append(_boxes(0, lengths[-1], row[-1] - 0.32, row[-1] + 0.32, INK))
        shapes.append(Shape("line", [0, 0], [y.start, y.end], INK))
    labels = [
        Label(each, at, in_words(each), "left" if each < 0 else "right")
        for at, each in enumerate(values.values())
    ]
    return Plot(_axis(unit, low and low - room, high + room), y, shapes, labels, left=80)


def histogram(sample: Sample, unit: str, marks: Mapping[str, float]) -> Plot:
    """The share of the values in each bin, with a labelled line at each mark."""
    values, weights = sample
    span = min(0, values.min()), values.max() * 1.02
    counts, edges = np.histogram(values, bins=50, range=span, weights=weights)
    shares = 100 * counts / weights.sum()
    y = _axis("% in each bin", 0, shares.max() * 1.25, 5, grid=True)
    stairs = Shape("area", edges.repeat(2)[1:-1], shares.repeat(2), COLOURS[0])
    plot = Plot(_axis(unit, edges[0], edges[-1] + 0.04 * np.ptp(edges)), y, [stairs])
    for index, (label, value) in enumerate(marks.items()):
        plot = _marked(plot, value, label, height=0.95 - 0.09 * index)
    return plot


def share_chart(
    edges: Sequence[float], shares: Sequence[float | None], unit: str, of_what: str
) -> Plot:
    """A bar between each two edges. Its label tells a share of 0 from one that is unknown."""
    heights, widths = [100 * (share or 0) for share in shares], np.diff(edges)
    middles = edges[:-1] + widths / 2
    bars = _boxes(middles - 0.485 * widths, middles + 0.485 * widths, 0, heights, COLOURS[2])
    labels = [
        Label(at, height, percent(share), "above", size=7)
        for at, height, share in zip(middles, heights, shares, strict=True)
    ]
    x = Axis(unit, edges[0], edges[-1], {edge: f"{edge:,g}" for edge in edges})
    return Plot(x, _axis(f"% of {of_what}", 0, 110, grid=True), [bars], labels)


def quantiles(sample: Sample) -> Floats:
    """All that `cumulative_chart` needs of a distribution."""
    return sample.percentiles(_LEVELS)


def cumulative_chart(curves: Sequence[tuple[str, Floats]], unit: str, target: float) -> Plot:
    """A line for each colour and its `quantiles`, with the latency target if that is near."""
    every = np.array([values for _, values in curves])
    medians, is_near = np.median(every, axis=1), target < 4 * every.max()
    span = np.append(every, [target] * int(is_near))
    x = _axis(unit, min(span.min(), 0), span.max() * 1.05, grid=True)
    if span.min() > 0 and medians.max() > 20 * medians.min():
        every, span, target = np.log10(every), np.log10(span), math.log10(target)
        x = _axis(unit, span.min() - 0.1, span.max() + 0.1, grid=True, whole=True)
        x = replace(x, ticks={power: f"{10**power:,g}" for power in x.ticks})
    lines = [Shape("line", own, _LEVELS, c, 1.4) for own, (c, _) in zip(every, curves, strict=True)]
    plot = Plot(x, _axis("% at or below", 0, 103, grid=True), lines)
    return _marked(plot, target, "latency target", height=0.09) if is_near else plot


def stacked_chart(rows: Mapping[str, Sequence[float]], unit: str) -> Plot:
    """A bar for each row, whose parts take the COLOURS in turn."""
    parts, row = np.transpose(list(rows.values())), np.arange(len(rows))
    ends = parts.cumsum(axis=0)
    bars = [
        _boxes(end - part, end, row - 0.3, row + 0.3, colour)
        for colour, part, end in zip(COLOURS, parts, ends, strict=False)
    ]
    labels = [Label(total, at, in_words(total), "right") for at, total in enumerate(ends[-1])]
    x = _axis(unit, 0, ends[-1].max() * 1.15, grid=True)
    return Plot(x, _rows(list(rows)), bars, labels, 105, max(180, 43 + 18 * len(rows)))


def raster_chart(rows: Mapping[str, Floats], time_s: Floats) -> Plot:
    """A band for each row, coloured along RAMP by its values from 0 to 1.

    The times are evenly spaced, and a value holds from its own until the next.
    """
    step_s = time_s[1] - time_s[0] if len(time_s) > 1 else 1e-3
    values = np.array([_thin(Line(time_s, each, ""))[1] for each in rows.values()])
    *ramp, blank = (list(bytes.fromhex(colour[1:])) for colour in (*RAMP, NO_RESULT))
    stops = np.linspace(0, 1, len(ramp))
    image = np.dstack([np.interp(values, stops, each) for each in np.transpose(ramp)])
    image[np.isnan(values)] = blank
    x, height = _axis("seconds into the run", time_s[0], time_s[-1] + step_s), 43 + 10 * len(rows)
    return Plot(x, _rows(list(rows)), (), (), 105, max(180, height), image.round().astype(np.uint8))


def _axis(
    label: str, start: float, end: float, most: int = 6, *, grid: bool = False, whole: bool = False
) -> Axis:
    """With at most so many steps between ticks, of 1, 2 or 5 times a power of ten."""
    start, end = np.clip([start, end], -_FARTHEST, _FARTHEST).tolist()
    end = end if end > start + 1e-9 else start + max(abs(start), 1)
    least = max((end - start) / most, whole and end - start > 1)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(each * power for each in (1, 2, 5, 10, 20) if each * power >= least)
    ticks = (at * step for at in range(math.ceil(start / step), math.floor(end / step) + 1))
    return Axis(label, start, end, {each: f"{each:g}" for each in ticks}, grid)


def _rows(names: Sequence[str]) -> Axis:
    """From the top down."""
    half = _LONGEST_LABEL // 2
    short = [f"{n[: half - 1]}…{n[-half:]}" if len(n) > _LONGEST_LABEL else n for n in names]
    return Axis("", len(names) - 0.5, -0.5, dict(enumerate(short)))


def _boxes(west: ArrayLike, east: ArrayLike, low: ArrayLike, high: ArrayLike, colour: str) -> Shape:
    west, east, low, high, gap = np.broadcast_arrays(west, east, low, high, np.nan)
    x = np.column_stack([west, east, gap]).ravel()
    return Shape("area", x, high.repeat(3), colour, base=low.repeat(3))


def _marked(plot: Plot, value: float, text: str, height: float) -> Plot:
    line = Shape("dashes", [value, value], [0, plot.y.end], INK)
    side = "left" if value > (plot.x.start + plot.x.end) / 2 else "right"
    label = Label(value, height * plot.y.end, text, side)
    return replace(plot, shapes=[*plot.shapes, line], labels=[*plot.labels, label])


def _alone(values: Floats) -> Bools:
    """The points with a gap on both sides, which a line would not show."""
    is_known: Bools = np.pad(np.isfinite(values), 1)
    return is_known[1:-1] & ~is_known[:-2] & ~is_known[2:]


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
