# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What a results page is made of. The same blocks go, on request, into files."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from markupsafe import Markup

from cipherlane_tools.analysis import charts, export
from cipherlane_tools.analysis.charts import Legend, Line

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True)
class Chart:
    name: str  # of its files, so never a user's text
    title: str
    figure: Figure
    legend: Legend = ()
    caption: str = ""

    def svg(self) -> Markup:
        return export.inline_svg(self.figure)

    def write(self, folder: Path) -> None:
        """Changes the figure, so it comes after `svg`."""
        charts.stand_alone(self.figure, self.legend)
        export.write_figure(folder / "figures" / self.name, self.figure)


@dataclass(frozen=True)
class Listing:
    """A table. A page shows its first `shown` rows, and its files have them all."""

    name: str
    title: str
    rows: export.Rows
    caption: str = ""
    wide: bool = False
    bars: bool = False  # the second column is drawn as well
    shown: int = 40

    def longest_bar(self) -> float:
        return max(self._bar_lengths().values(), default=0) or 1

    def write(self, folder: Path, notes: Sequence[str] = ()) -> None:
        export.write_table(folder / "tables" / self.name, self.rows, [self.caption, *notes])
        if self.bars and (lengths := self._bar_lengths()):
            figure = charts.bar_chart(lengths, str(self.rows[0][1]))
            Chart(self.name, self.title, figure).write(folder)

    def _bar_lengths(self) -> dict[str, float]:
        return {str(r[0]): r[1] for r in self.rows[1:] if isinstance(r[1], int | float)}


Block = Chart | Listing | None
"""None where there is nothing to show."""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    intro: str = ""

    def __bool__(self) -> bool:
        return any(self.blocks)


def over_time(
    name: str,
    title: str,
    lines: Sequence[Line],
    unit: str,
    caption: str = "",
    join_s: tuple[float, float] | None = None,
    time_label: str = "seconds into the run",
) -> Chart | None:
    if not any(np.isfinite(line.values).any() for line in lines):
        return None
    legend = [(line.colour, line.label) for line in lines if line.label]
    return Chart(name, title, charts.time_chart(lines, unit, join_s, time_label), legend, caption)


def write_blocks(sections: Iterable[Section], folder: Path, notes: Sequence[str] = ()) -> None:
    """A table takes along what the page says of it: its caption, its section's intro, `notes`."""
    for section in sections:
        for block in section.blocks:
            if isinstance(block, Listing):
                block.write(folder, [section.intro, *notes])
            elif block:
                block.write(folder)
