# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The frames of a `file` entry: its files are read, and brought into the map's coordinates."""

from collections.abc import Generator, Iterator
from contextlib import closing
from functools import partial
from itertools import chain

from cipherlane_scenario import Scenario
from cipherlane_scenario.sources import File
from cipherlane_scenario.units import DEGREES
from cipherlane_traffic import fields
from cipherlane_traffic.errors import FileError, TrafficError
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.traces.files import read_files
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.pipeline import to_frames
from cipherlane_traffic.traces.positions import mirror, project
from cipherlane_traffic.traces.samples import Block
from cipherlane_traffic.traces.units import AS_IS, LOOK_LIKE_DEGREES, find_degrees


def frames_of(entry: File, scenario: Scenario) -> Generator[Frame, None, None]:
    name = f"{entry.path[0]}{' and the other files' if entry.path[1:] else ''}"
    layout = Layout(
        entry.columns,
        entry.units,
        entry.where,
        entry.frame_rate_hz,
        entry.kinds,
        fields.wanted(scenario),
        partial(fields.supplied, entry, scenario),
        entry.max_gap_s,
    )
    with closing(read_files(entry.path, layout, name)) as blocks:
        yield from to_frames(_in_map_frame(blocks, entry, name), entry, scenario, name)


def _in_map_frame(blocks: Iterator[Block], entry: File, name: str) -> Iterator[Block]:
    if "position" in entry.units or entry.origin:
        degrees = entry.units.get("position", DEGREES) == DEGREES
    else:
        moves_so, blocks = find_degrees(blocks)
        first = next(blocks)
        degrees, blocks = first.degrees, chain([first], blocks)
        if first.complete and moves_so is not None:
            # SUMO's tables do not say it, and its XML says it even of a map with no projection.
            degrees = moves_so
        elif moves_so and not degrees and not entry.as_is:
            raise FileError(f"{name}: {LOOK_LIKE_DEGREES}; {AS_IS}")
    if not degrees:
        return mirror(blocks) if entry.left_handed else blocks
    if entry.left_handed:
        raise TrafficError(f"is not for positions in degrees, as in {name}", "traffic.left_handed")
    return project(blocks, entry.origin, name)
