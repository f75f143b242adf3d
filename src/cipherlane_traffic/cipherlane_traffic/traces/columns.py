# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads a column of texts at a time, by rules that are written for one cell."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cipherlane_traffic.frame import Floats
from cipherlane_traffic.traces.samples import Flags, Ints, Texts, distinct
from cipherlane_traffic.traces.values import check_id


class CellError(ValueError):
    def __init__(self, line: int, cause: object) -> None:
        super().__init__(str(cause))
        self.line = line


class Column(NamedTuple):
    """A rule takes a cell and its line. Where it raises ValueError, the column raises CellError."""

    lines: Ints
    cells: Texts

    def only(self, chosen: Flags) -> "Column":
        return self if chosen.all() else Column(self.lines[chosen], self.cells[chosen])

    def having(self, test: Callable[[str], object]) -> Flags:
        texts = self.cells.tolist()
        found = set(filter(test, different := set(texts)))
        if len(found) in (0, len(different)):
            return np.full(len(texts), bool(found))
        return np.fromiter(map(found.__contains__, texts), np.bool_, len(texts))

    def read(self, rule: Callable[[str, int], Any], kind: type) -> NDArray[Any]:
        """The rule is asked once about each text."""
        texts, which = distinct(self.cells.tolist())
        lines = self.lines[np.maximum.accumulate(which).searchsorted(np.arange(len(texts)))]
        values: list[Any] = []
        try:
            values.extend(map(rule, texts, lines.tolist()))
        except ValueError as error:
            raise CellError(int(lines[len(values)]), error) from None
        return np.array(values, kind)[which]

    def numbers(
        self, rule: Callable[[str, int], float], low: float, high: float, unit: float = 1.0
    ) -> Floats:
        """The rule is asked about every cell that `values.parse_number` would not take."""
        values = np.full(len(self.cells), np.nan)
        if "_" not in "".join(texts := self.cells.tolist()):
            cells = self.cells if all(texts) else np.where(self.cells == "", "nan", self.cells)
            with suppress(ValueError), np.errstate(over="ignore"):
                values = cells.astype(np.float64) * unit
        if (odd := ~((low <= values) & (values <= high))).any():
            values[odd] = self.only(odd).read(rule, float)
        return values


class Lines(NamedTuple):
    """Some rows of a table."""

    numbers: Ints
    cells: Texts  # in each row, as many as the header has

    def only(self, chosen: Flags | slice) -> "Lines":
        is_all = not isinstance(chosen, slice) and chosen.all()
        return self if is_all else Lines(self.numbers[chosen], self.cells[chosen])

    def column(self, at: int) -> Column:
        return Column(self.numbers, self.cells[:, at])


def check_ids(ids: Sequence[str], who: Ints, lines: Ints) -> None:
    """Raises CellError."""
    for place in np.flatnonzero(np.bincount(who)).tolist():
        try:
            check_id(ids[place])
        except ValueError as error:
            raise CellError(int(lines[who == place][0]), error) from None
