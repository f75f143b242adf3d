# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What a chart is made of, and its SVG for a page. `printing` draws the same for files.

A page does without matplotlib, which would take longer than all the rest of a small run's analysis.
"""

import base64
import io
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from markupsafe import Markup, escape
from numpy.typing import ArrayLike, NDArray

from cipherlane_tools.analysis.stats import Floats

INK, EDGE, GRID = "#4a5562", "#b6bfc9", "#e7ebef"
WIDTH = 389  # All lengths are in points.
SIDES = {"left": (-3, 0), "right": (3, 0), "above": (0, 6)}  # from a label's point to its text


@dataclass(frozen=True)
class Axis:
    label: str
    start: float
    end: float
    ticks: Mapping[float, str]
    grid: bool = False


@dataclass(frozen=True)
class Shape:
    """A NaN leaves a gap. An "area" lies between `y` and `base`."""

    kind: Literal["line", "dashes", "dots", "area"]
    x: ArrayLike
    y: ArrayLike
    colour: str
    width: float = 0.8
    alpha: float = 1
    base: ArrayLike = 0


@dataclass(frozen=True)
class Label:
    x: float
    y: float
    text: str
    side: str
    size: int = 9


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    shapes: Sequence[Shape]
    labels: Sequence[Label] = ()
    left: float = 49  # the margin
    height: float = 180
    image: NDArray[np.uint8] | None = None  # rows of RGB, over the whole of the axes


def svg(plot: Plot) -> Markup:
    """An <svg> element to put inside a page."""
    left, right, top, bottom = plot.left, WIDTH - 10, 6, plot.height - 32
    starts, ends = np.array([[plot.x.start, plot.y.start], [plot.x.end, plot.y.end]])

    def placed(x: ArrayLike, y: ArrayLike) -> Floats:
        shares = (np.column_stack(np.broadcast_arrays(x, y)) - starts) / (ends - starts)
        inside: Floats = np.where(np.isfinite(shares), shares.clip(0, 1), np.nan)
        inside *= [right - left, top - bottom]
        inside += [left, bottom]
        return inside

    across, up = placed([*plot.x.ticks], 0)[:, 0], placed(0, [*plot.y.ticks])[:, 1]
    grid = [f"M{x:.1f} {top}V{bottom}" for x in across if plot.x.grid]
    grid += [f"M{left} {y:.1f}H{right}" for y in up if plot.y.grid]
    parts = [_element("path", d="".join(grid), stroke=GRID)]
    if plot.image is not None:
        box = {"x": left, "y": top, "width": right - left, "height": bottom - top}
        look = {"preserveAspectRatio": "none", "style": "image-rendering: pixelated"}
        parts.append(_element("image", href=_png(plot.image), **box, **look))
    marks = "".join(f"M{x:.1f} {bottom}v3.5" for x in across)
    parts.append(_element("path", d=f"M{left} {top}V{bottom}H{right}{marks}", stroke=EDGE))
    for shape in plot.shapes:
        parts.append(_path(shape, placed(shape.x, shape.y), placed(shape.x, shape.base)))

    parts += map(_text, plot.x.ticks.values(), across, [bottom + 11] * len(across))
    size = 9 if plot.y.label else 8
    for name, y in zip(plot.y.ticks.values(), up, strict=True):
        parts.append(_text(name, left - 4, y, text_anchor="end", font_size=size))
    parts.append(_text(plot.x.label, (left + right) / 2, bottom + 24))
    parts.append(_text(plot.y.label, -(top + bottom) / 2, 9, transform="rotate(-90)"))
    for label in plot.labels:
        ((x, y),), (dx, dy) = placed(label.x, label.y), SIDES[label.side]
        anchor = {"left": "end", "right": "start", "above": "middle"}[label.side]
        parts.append(_text(label.text, x + dx, y - dy, text_anchor=anchor, font_size=label.size))
    look = {"fill": "none", "stroke_width": "0.8", "font_size": "9", "text_anchor": "middle"}
    return _element("svg", Markup().join(parts), viewBox=f"0 0 {WIDTH} {plot.height}", **look)


def _path(shape: Shape, points: Floats, base: Floats) -> Markup:
    known = np.isfinite(points + base).all(axis=1)
    edges = np.flatnonzero(np.diff(known, prepend=False, append=False)).reshape(-1, 2)
    pieces: Iterator[Floats] = (points[start:end] for start, end in edges)
    look: dict[str, Any] = {"stroke": shape.colour, "stroke_width": shape.width}
    if shape.kind == "area":
        pieces = (np.concatenate([points[a:b], base[a:b][::-1]]) for a, b in edges)
        look = {"fill": shape.colour}
    elif shape.kind == "dots":
        pieces = (np.array([each, each]) for each in points[known])
        look["stroke_linecap"] = "round"
    elif shape.kind == "dashes":
        look["stroke_dasharray"] = "3 1.3"
    steps = "".join("M" + "%.1f %.1f " * len(each) % (*each.ravel().tolist(),) for each in pieces)
    return _element("path", d=steps, opacity=shape.alpha, stroke_linejoin="round", **look)


def _text(text: str, x: float, y: float, **look: object) -> Markup:
    return _element("text", text, x=f"{x:.1f}", y=f"{y:.1f}", dy=".35em", fill=INK, **look)


def _element(tag: str, content: str = "", /, **values: object) -> Markup:
    pairs = "".join(f' {key.replace("_", "-")}="{escape(each)}"' for key, each in values.items())
    return Markup(f"<{tag}{pairs}>{escape(content)}</{tag}>")


def _png(image: NDArray[np.uint8]) -> str:
    from PIL import Image  # slow to import, and most pages do without

    Image.fromarray(image).save(file := io.BytesIO(), "png")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
