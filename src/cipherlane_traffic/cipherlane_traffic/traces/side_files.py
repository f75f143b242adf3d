# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What highD, inD and their kin keep beside a recording's NN_tracks.csv."""

import csv
from dataclasses import replace
from pathlib import Path

from cipherlane_traffic.errors import TrafficError, unreadable
from cipherlane_traffic.traces.layout import Layout
from cipherlane_traffic.traces.listing import side_files
from cipherlane_traffic.traces.text import open_text
from cipherlane_traffic.traces.values import parse_number


def with_frame_rate(path: Path, layout: Layout) -> Layout:
    if layout.frame_rate_hz or not (rows := _read(path, "recordingMeta")):
        return layout
    try:
        rate_hz = parse_number("frameRate", rows[0].get("frameRate") or "", 0.001, 1e4, 1.0)
    except ValueError as error:
        raise TrafficError(f"beside {path}: {error}", "traffic.frame_rate_hz") from None
    return replace(layout, frame_rate_hz=rate_hz)


def labels_of(path: Path) -> dict[str, str]:
    """The class of each track."""
    rows = _read(path, "tracksMeta")
    return {row.get("trackId") or row.get("id") or "": row.get("class") or "" for row in rows}


def _read(path: Path, what: str) -> list[dict[str, str]]:
    if not (file := side_files(path).get(what)):
        return []
    with open_text(file) as text:
        try:
            return list(csv.DictReader(text))
        except csv.Error as error:
            raise unreadable(file, error) from None
