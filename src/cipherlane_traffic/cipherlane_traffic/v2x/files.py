# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The steps of captures and of logs of BSMs. Several such files are one trace."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from cipherlane_traffic.errors import FileError
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.order import group_samples
from cipherlane_traffic.traces.samples import Block
from cipherlane_traffic.traces.step import UNKNOWN_SPEED, Row
from cipherlane_traffic.traces.text import open_bytes, open_text
from cipherlane_traffic.v2x.bsm import read_bsms
from cipherlane_traffic.v2x.capture import read_capture
from cipherlane_traffic.v2x.recorded import Message, one_at_a_time, out_of_reach, vehicle_rows

_WANTED = {
    "capture": "CAMs over GeoNetworking (EtherType 0x8947, BTP port 2001)",
    "json": "BSMs, which are JSON records with metadata and payload.data.coreData",
}


def read_messages(formats: Mapping[Path, str], layout: Layout, name: str) -> Iterator[Block]:
    """Takes each file with its format."""
    layout.supplied(())
    factor, fields = layout.factor("speed"), (0.0,) * len(layout.fields)

    def rows() -> Iterator[Row]:
        for time_ns, line, vehicle, state in vehicle_rows(
            _messages(formats, name), layout.kinds, name
        ):
            speed = UNKNOWN_SPEED if state[2] == UNKNOWN_SPEED else state[2] * factor
            yield Row(time_ns, line, vehicle, (*state[:2], speed, *fields))

    blocks = group_samples(one_at_a_time(rows()), [name], from_sumo=False, degrees=True)
    return out_of_reach(blocks, layout.max_gap_s)


def _messages(formats: Mapping[Path, str], name: str) -> Iterator[Message]:
    message = None
    for path, kind in formats.items():
        for message in _of_file(path, kind):
            yield message
    if message is None:
        wanted = " and no ".join(_WANTED[kind] for kind in dict.fromkeys(formats.values()))
        raise FileError(f"{name} has no {wanted}")


def _of_file(path: Path, kind: str) -> Iterator[Message]:
    if kind == "capture":
        with open_bytes(path) as file:
            yield from read_capture(file, str(path))
    else:
        with open_text(path) as text:
            yield from read_bsms(text, str(path))
