# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The one way from samples to frames: check their units, mend them, and resample."""

from collections.abc import Iterator

from cipherlane_scenario import Scenario
from cipherlane_scenario.sources import Recording
from cipherlane_traffic.fields import wanted
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.traces.gaps import check_gaps
from cipherlane_traffic.traces.moves import mend_moves
from cipherlane_traffic.traces.resample import resample
from cipherlane_traffic.traces.samples import Block
from cipherlane_traffic.traces.speeds import fill_speeds
from cipherlane_traffic.traces.units import check_units


def to_frames(
    blocks: Iterator[Block], entry: Recording, scenario: Scenario, name: str
) -> Iterator[Frame]:
    """The blocks are in the map's frame. `name` is for messages."""
    rate_hz = scenario.reporting.rate_hz
    gap_s = max(entry.max_gap_s, 1 / rate_hz)
    if entry.as_is:
        blocks = check_gaps(blocks, name, gap_s)
    else:
        blocks = mend_moves(check_gaps(check_units(blocks, name), name, gap_s), name, gap_s)
    blocks = fill_speeds(blocks, name, gap_s, believe_zeros=entry.as_is)
    return resample(blocks, rate_hz, entry.start_s, entry.max_gap_s, wanted(scenario))
