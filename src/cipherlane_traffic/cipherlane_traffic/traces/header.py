# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Works out which cell of a table's rows is which, and in what unit, from its headings."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field

from cipherlane_traffic.errors import quote
from cipherlane_traffic.traces.layout import ABSENT, COLUMNS, DEGREES, UNITS, Layout, unit_named

_QUANTITIES = {
    "time": "time",
    **dict.fromkeys(("x", "y", "latitude", "longitude"), "position"),
    **dict.fromkeys(("speed", "vx", "vy"), "speed"),
}
_OTHER_NAMES = {
    **dict.fromkeys(("t", "timestamp"), "time"),
    **dict.fromkeys(("vehicle", "trackid"), "id"),
    **dict.fromkeys(("lon", "lng", "long"), "longitude"),
    "lat": "latitude",
}
_HEADING = re.compile(r"(?:(?:timestep|vehicle|person)[ _-]?)?([a-z]+)(?:[ _(\[]+(.+?)[)\]]?)?")
_UNIT_AT_END = re.compile(r"[ _(\[]([^ _(\[]+?)[)\]]?$")


@dataclass(frozen=True)
class _Dataset:
    """A published format. Headings are as `_bare` gives them."""

    signature: set[str]
    columns: dict[str, str]
    units: dict[str, str]


_DATASETS = (
    _Dataset(  # NGSIM
        {"vehicleid", "globaltime"},
        {
            "time": "globaltime",
            "x": "localx",
            "y": "localy",
            "speed": "vvel",
            "reuse": "totalframes",
            "recording": "location",
        },
        {"time": "ms", "position": "ft", "speed": "ft/s"},
    ),
    _Dataset(  # INTERACTION
        {"trackid", "timestampms"}, {"agent": "agenttype", "recording": "caseid"}, {}
    ),
)

NGSIM_WIDTHS = (18, 24)  # freeways, and streets
NGSIM_HEADINGS = (
    *("Vehicle_ID", "Frame_ID", "Total_Frames", "Global_Time", "Local_X", "Local_Y", "Global_X"),
    *("Global_Y", "v_Length", "v_Width", "v_Class", "v_Vel", "v_Acc", "Lane_ID"),
)
"""How the rows of NGSIM's text files, which have no header, begin."""


@dataclass
class Header:
    """A row taken as headings. It is usable if nothing is `missing` and there is no `fault`."""

    cells: list[str]
    columns: dict[str, int] = field(default_factory=dict)
    """Of time, id, x, y, speed, vx and vy; of SUMO's lane and type; and of what data sets add:
    `reuse` tells vehicles with one id apart, `agent` is a road user's kind, and `recording` must be
    the same in all rows."""
    units: dict[str, str] = field(default_factory=dict)  # by column
    where: dict[int, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    fault: str = ""

    @property
    def from_sumo(self) -> bool:
        return self.cells[self.columns["time"]].lower().startswith("timestep")

    @property
    def degrees(self) -> bool:
        return self.units.get("x") == DEGREES

    def factor(self, column: str) -> float:
        return UNITS[_QUANTITIES[column]].get(self.units.get(column, ""), 1.0)

    def complaint(self) -> str:
        if not self.missing:
            return self.fault
        lacking = [column for column in self.missing if column in ("id", "speed")]
        return (
            f"the header has no column {' or '.join(self.missing)}; it has "
            f"{', '.join(map(quote, self.cells[:30]))}. Name the right ones with the key columns, "
            "as in columns: {time: Stamp, x: East, y: North}"
            + (f", or say that there is none: {{{lacking[0]}: {ABSENT}}}" if lacking else "")
        )


def read_header(cells: Sequence[str], layout: Layout) -> Header:
    header = Header(list(cells))
    bare = [_bare(cell) for cell in cells]
    rivals = _recognise(header)
    units = {}
    # A table that also has the plain columns has been converted already.
    if not header.columns.keys() >= {"time", "x", "y", "speed"}:
        for dataset in (each for each in _DATASETS if each.signature.issubset(bare)):
            units = dataset.units
            for column, heading in dataset.columns.items():
                if heading in bare:
                    header.columns[column] = bare.index(heading)
                    header.units.pop(column, None)
    for column, name in layout.columns.items():
        rivals.pop(column, None)
        header.columns.pop(column, None)
        header.units.pop(column, None)
        if name != ABSENT:
            _take_named(header, column, name)
    for name, value in layout.where.items():
        if (index := _find(header, name)) is not None:
            header.where[index] = value
        else:
            header.fault = f"the key where names {quote(name)}, which is not in the header"
    _choose_among_alternatives(header, layout)
    for column, quantity in _QUANTITIES.items():
        stated = layout.units.get(quantity) or header.units.get(column) or units.get(quantity)
        if stated:
            header.units[column] = stated
    for column in rivals.keys() & header.columns.keys():
        header.fault = f"{rivals[column]}; choose with the key columns"
    return header


def _recognise(header: Header) -> dict[str, str]:
    """Fills in the columns with usual headings. Returns a complaint for each that has two."""
    found: dict[str, list[tuple[tuple[bool, bool], int, str | None]]] = {}
    for index, cell in enumerate(header.cells):
        if not (match := _HEADING.fullmatch(cell.lower()) if len(cell) < 64 else None):
            continue
        name, suffix = (_bare(cell), None) if _bare(cell) in _OTHER_NAMES else match.groups()
        column = _OTHER_NAMES.get(name, name)
        quantity = _QUANTITIES.get(column)
        unit = unit_named(quantity, suffix) if quantity and suffix else None
        if column in (*COLUMNS, "lane", "type") and (unit or not suffix):
            # SUMO's xml2csv puts persons in columns of their own, beside those of vehicles.
            unusual = name != column or unit not in (None, "s", "m", "m/s")
            rank = unusual, cell.lower().startswith("person")
            found.setdefault(column, []).append((rank, index, unit))
    rivals = {}
    for column, candidates in found.items():
        (rank, index, unit), *others = sorted(candidates)
        header.columns[column] = index
        if unit:
            header.units[column] = unit
        if others and others[0][0] == rank and column in COLUMNS:
            one, other = header.cells[index], header.cells[others[0][1]]
            rivals[column] = f"both {quote(one)} and {quote(other)} could be the {column}"
    return rivals


def _take_named(header: Header, column: str, name: str) -> None:
    if (index := _find(header, name)) is None:
        header.missing.append(quote(name))
        return
    header.columns[column] = index
    suffix = _UNIT_AT_END.search(header.cells[index])
    if suffix and column in _QUANTITIES and (unit := unit_named(_QUANTITIES[column], suffix[1])):
        header.units[column] = unit


def _find(header: Header, name: str) -> int | None:
    if name.isdecimal():
        return int(name) - 1 if 1 <= int(name) <= len(header.cells) else None
    for form in (str, _bare):
        if (wanted := form(name)) and wanted in (cells := [form(each) for each in header.cells]):
            return cells.index(wanted)
    return None


def _choose_among_alternatives(header: Header, layout: Layout) -> None:
    """Keeps one kind of position and one kind of speed, and lists what is missing."""
    columns, named = header.columns, layout.columns
    longitude, latitude = columns.pop("longitude", None), columns.pop("latitude", None)
    prefer_degrees = named.keys() & {"latitude", "longitude"} or not columns.keys() >= {"x", "y"}
    if longitude is not None and latitude is not None and prefer_degrees:
        columns |= {"x": longitude, "y": latitude}
        header.units |= {"x": DEGREES, "y": DEGREES}
    if "vx" in named or ("speed" not in {*columns, *named} and columns.keys() >= {"vx", "vy"}):
        columns.pop("speed", None)
    else:
        columns.pop("vx", None)
        columns.pop("vy", None)
    optional = ("id", "speed") if layout.is_complete else ("speed",) if "vx" in columns else ()
    for column in ("time", "id", "x", "y", "speed"):
        if column not in (*columns, *named, *optional):
            header.missing.append(column)


def _bare(heading: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFC", heading).casefold()))
