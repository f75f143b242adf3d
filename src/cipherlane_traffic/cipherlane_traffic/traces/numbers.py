# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Numbers as spreadsheets write them."""

import re
from collections.abc import Iterable

from cipherlane_traffic.errors import quote

# With a decimal mark as well, as in 1,234.5 or 1 234,5, the separator is beyond doubt.
_GROUPED = re.compile(
    r"[+-]?\d{1,3}(?P<separator>[.,'\s])\d{3}(?:(?P=separator)\d{3})*(?!(?P=separator))[.,]\d+"
)
_WHOLE_WITH_COMMAS = re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+")
_MAYBE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class Numbers:
    """Holds a file to one decimal mark, so that a thousands separator cannot pass for one."""

    def __init__(self, delimiter: str) -> None:
        self._delimiter = delimiter
        self._mark = ""
        self._first = 0, ""  # the line and cell that showed the mark
        self._certain = False
        self._commas_group = False  # shown by a whole number such as 1,113,437,421,700

    def plain(self, cell: str, line: int) -> str:
        """The cell as Python reads numbers. Raises ValueError."""
        cell = cell.replace("\N{MINUS SIGN}", "-")
        if len(cell) > 6 and (grouped := _GROUPED.fullmatch(cell)):
            cell = cell.replace(grouped["separator"], "")
            self._certain = True
        elif "," in cell and self._mark != "," and _WHOLE_WITH_COMMAS.fullmatch(cell):
            self._commas_group = self._commas_group or cell.count(",") > 1
            if self._commas_group:
                return cell.replace(",", "")
        comma, point = "," in cell, "." in cell
        if not comma and not point:
            return cell
        if cell.count(",") + cell.count(".") > 1:
            raise ValueError(f"{quote(cell)} is not a plain number; remove thousands separators")
        mark = "," if comma else "."
        if not self._mark:
            self._mark, self._first = mark, (line, cell)
        elif mark != self._mark:
            raise ValueError(
                f"{quote(cell)} has another decimal mark than {quote(self._first[1])} in line "
                f"{self._first[0]}; use one mark, and no thousands separators"
            )
        if not self._certain:
            usual = point and self._delimiter != ";"
            self._certain = usual or not _MAYBE_THOUSANDS.fullmatch(cell)
        return cell.replace(",", ".")

    def are_plain(self, cells: Iterable[str]) -> bool:
        """Whether `plain` would learn nothing from those of the cells that Python can read."""
        return (self._certain and self._mark == ".") or "." not in "".join(cells)

    def doubt(self) -> tuple[int, str] | None:
        """A line and a cause, if no number in the file has shown what its mark means."""
        if self._certain or not self._mark:
            return None
        line, cell = self._first
        return line, (
            f"{quote(cell)} may have a decimal mark or a thousands separator; "
            "save the file with commas between cells and plain numbers such as 1234.5"
        )
