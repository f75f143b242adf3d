# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The keys that trace files and bags share."""

from pathlib import Path
from typing import Any

from cipherlane_traffic.errors import quote
from cipherlane_traffic.geo import Plane
from cipherlane_traffic.sources.keys import Key, seconds
from cipherlane_traffic.traces.step import MAX_TIME_S


def _origin(value: Any, _: Path) -> list[float]:
    if not isinstance(value, list) or [type(v) in (int, float) for v in value] != [True, True]:
        raise ValueError(f"{quote(value)} is not [latitude, longitude] in degrees")
    Plane(*value)
    return [float(degrees) for degrees in value]


KEYS = {
    "start_s": Key(
        "Skip what the trace has before this time of its own.", seconds(-MAX_TIME_S, MAX_TIME_S)
    ),
    "max_gap_s": Key(
        "A vehicle is absent between two samples that are further apart.", seconds(0, 3600), 5.0
    ),
    "origin": Key(
        "For positions in degrees: `[latitude, longitude]` of the map's (0, 0). "
        "Without it, the earliest position.",
        _origin,
    ),
}
