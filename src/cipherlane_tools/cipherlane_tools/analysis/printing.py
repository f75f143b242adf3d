# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Draws charts with matplotlib, for files. Call these inside `charts.style()`."""

from collections.abc import Sequence

import numpy as np
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Circle, Polygon

from cipherlane_scenario.rsus import Rsu
from cipherlane_tools.analysis.charts import NO_RESULT, RAMP, VEHICLES, Legend
from cipherlane_tools.analysis.plots import INK, SIDES, WIDTH, Plot
from cipherlane_tools.analysis.stats import Floats

_FORMATS = {"line": "-", "dashes": "--", "dots": "o"}
_ALIGNED = {"left": "right", "right": "left", "above": "center"}


def figure_of(plot: Plot) -> Figure:
    figure = Figure(figsize=(WIDTH / 72, plot.height / 72), layout="constrained")
    axes, x, y = figure.subplots(), plot.x, plot.y
    if plot.image is not None:
        extent = x.start, x.end, y.start, y.end
        axes.imshow(plot.image, aspect="auto", interpolation="none", extent=extent)
    for each in plot.shapes:
        if each.kind == "area":
            axes.fill_between(each.x, each.y, each.base, fc=each.colour, alpha=each.alpha)
        else:
            (line,) = axes.plot(each.x, each.y, _FORMATS[each.kind], c=each.colour, mew=0)
            line.set(alpha=each.alpha, linewidth=each.width, markersize=each.width)
    for label in plot.labels:
        text = axes.annotate(
            label.text, (label.x, label.y), SIDES[label.side], textcoords="offset points"
        )
        text.set(ha=_ALIGNED[label.side], va="center", color=INK, fontsize=label.size)
    for ruler, axis in ((axes.xaxis, x), (axes.yaxis, y)):
        ruler.set_ticks(list(axis.ticks), list(axis.ticks.values()))
        ruler.grid(axis.grid)
    axes.tick_params(axis="y", length=0, labelsize=9 if y.label else 8)
    axes.set(xlabel=x.label, ylabel=y.label, xlim=(x.start, x.end), ylim=(y.start, y.end))
    return figure


def map_chart(
    rsus: Sequence[Rsu], speeds: Floats, top: float, equipped: Floats, others: Floats
) -> Figure:
    """Zones coloured by their speeds, which are in the RSUs' order."""
    figure = Figure(figsize=(5.4, 4.4), layout="constrained")
    axes = figure.subplots()
    ramp = LinearSegmentedColormap.from_list("ramp", RAMP[::-1]).with_extremes(bad=NO_RESULT)
    scale = ScalarMappable(Normalize(0, top), ramp)
    colours = iter(scale.to_rgba(speeds))
    for rsu in rsus:
        centre = (rsu.position[0], rsu.position[1])
        reach = Circle(centre, rsu.range_m, fill=False, color=INK, linestyle=":", linewidth=0.6)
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


def add_legend(figure: Figure, legend: Legend) -> None:
    """For use away from its page."""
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
