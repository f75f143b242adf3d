# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""An experiment's results: one offline page, and its tables and figures as files for a paper."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from cipherlane_tools.analysis.export import Rows, cell_text, inline_svg, write_figure, write_table
from cipherlane_tools.analysis.pages import render_page


@dataclass
class Document:
    """Everything that it is given is text, never markup. A `name` is the stem of a file.

    An exported table leaves the page behind, so it takes along the text under its heading.
    """

    title: str
    complete: bool = True
    _blocks: list[tuple[str, Any]] = field(default_factory=list, init=False)
    _tables: dict[str, tuple[Rows, list[str]]] = field(default_factory=dict, init=False)
    _section: list[str] = field(default_factory=list, init=False)
    _caveats: list[str] = field(default_factory=list, init=False)
    _figures: dict[str, Figure] = field(default_factory=dict, init=False)

    def heading(self, title: str, *texts: str) -> None:
        """Starts a section, with its first paragraphs."""
        self._blocks.append(("heading", title))
        self._section = []
        for text in texts:
            self.text(text)

    def text(self, text: str) -> None:
        self._blocks.append(("text", text))
        self._section.append(text)

    def note(self, text: str) -> None:
        """Text that only the exported tables of this section get."""
        self._section.append(text)

    def caveat(self, text: str) -> None:
        """Text that holds for every table."""
        self._blocks.append(("text", text))
        self._caveats.append(text)

    def verdict(self, met: bool, text: str) -> None:
        self._blocks.append(("verdict", (met, text)))

    def items(self, *texts: str) -> None:
        self._blocks.append(("items", texts))

    def table(self, name: str, rows: Iterable[Sequence[object]], left: int = 1) -> None:
        """The first row is the heading. The first `left` columns are labels, not numbers."""
        rows = list(rows)
        self._tables[name] = rows, self._section
        self._blocks.append(("table", ([list(map(cell_text, row)) for row in rows], left)))

    def figure(self, name: str, title: str, figure: Figure) -> None:
        self._figures[name] = figure
        self._blocks.append(("figure", (title, inline_svg(figure))))

    def write(self, folder: Path) -> Path:
        """Writes report.html, tables/ and figures/, and returns the page."""
        for name, (rows, notes) in self._tables.items():
            write_table(folder / "tables" / name, rows, [*self._caveats, *notes])
        for name, figure in self._figures.items():
            write_figure(folder / "figures" / name, figure)
        file = folder / "report.html"
        values = {"title": self.title, "complete": self.complete, "blocks": self._blocks}
        file.write_text(render_page(__package__, "page.html.j2", **values), encoding="utf-8")
        return file
