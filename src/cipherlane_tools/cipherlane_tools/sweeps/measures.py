# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Chooses the figures that a sweep shows, and gives each its words."""

import difflib
import fnmatch
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cipherlane_tools import terminal
from cipherlane_tools.analysis.stats import flatten
from cipherlane_tools.sweeps import words
from cipherlane_tools.sweeps.grid import Sweep
from cipherlane_tools.sweeps.words import Quantity

_USUAL = (
    "coverage",
    "latency_ms.p50",
    "latency_ms.p99",
    "jitter_ms",
    "uplink.bytes_per_report",
    "round_trips.rtt_ms.mean",
)
_MOST = 64


def choose(
    sweep: Sweep, known: Sequence[str], summaries: Collection[Mapping[str, Any]]
) -> dict[str, Quantity]:
    """`known` are the keys that are a number in some run. It warns of what it cannot show."""
    runs = list(map(flatten, summaries))
    shown: dict[str, None] = {}
    for wanted in sweep.figures or _USUAL:
        found = [key for key in known if _matches(key, wanted)]
        shown |= dict.fromkeys(found)
        if found or not sweep.figures:
            continue
        nulls = {key for run in runs for key, value in run.items() if value is None}
        if any(_matches(key, wanted) or wanted.startswith(f"{key}.") for key in nulls):
            terminal.warn(f"figures: {wanted} is null in every run, so it is left out")
        else:
            terminal.warn(f"figures: no run has {wanted}; {_nearest(wanted, known)}")
    if len(shown) > _MOST:
        terminal.warn(f"figures: only the first {_MOST} of {len(shown)} are shown")
    titled = [*sweep.keys, *dict.fromkeys(key for run in runs for key in run)]
    for key in sorted(sweep.titles.keys() - {*titled, *(sweep.figures or ())}):
        terminal.warn(f"titles: {key} is no key of grid and no figure; {_nearest(key, titled)}")
    return {key: _quantity(key, runs, sweep.titles.get(key)) for key in list(shown)[:_MOST]}


def _matches(key: str, wanted: str) -> bool:
    """A star stands within one part of a key."""
    same_depth = key.count(".") == wanted.count(".")
    return key == wanted or (same_depth and fnmatch.fnmatchcase(key, wanted))


def _nearest(key: str, known: Sequence[str]) -> str:
    return f"the nearest are {', '.join(difflib.get_close_matches(key[:100], known, 3, 0))}"


def _quantity(key: str, runs: Sequence[Mapping[str, Any]], title: str | None) -> Quantity:
    found = words.quantity(key, is_flag=any(type(run.get(key)) is bool for run in runs))
    parts = key.split(".")
    items = [".".join(parts[: at + 1]) for at, part in enumerate(parts) if part.isdecimal()]
    place = " / ".join(_name_of(item, runs) for item in items)
    name = words.sentence_case(found.name) + (f", {place}" if place else "")
    return replace(found, name=title or name)


def _name_of(item: str, runs: Sequence[Mapping[str, Any]]) -> str:
    """Of an entry of a list, such as rsus.0. It keeps its index if the runs name it differently."""
    keys = [f"{item}.{key}" for key in ("rsu", "zone", "name")]
    names = {" / ".join(str(run[key]) for key in keys if key in run) for run in runs} - {""}
    return names.pop() if len(names) == 1 else f"no. {item.rpartition('.')[2]}"
