# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Recorded traffic: a CSV trace or SUMO's floating car data."""

from collections.abc import Generator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.sources.keys import Key, Source, existing_file, seconds
from cipherlane_traffic.traces.csv_steps import read_csv
from cipherlane_traffic.traces.fcd import read_fcd
from cipherlane_traffic.traces.resample import resample
from cipherlane_traffic.traces.step import MAX_TIME_S, Step
from cipherlane_traffic.traces.text import open_text
from cipherlane_traffic.traces.units import check_units

KEYS = {
    "path": Key("A CSV trace or SUMO FCD XML, plain or gzipped.", existing_file, required=True),
    "start_s": Key(
        "Skip what the trace has before this time of its own.", seconds(-MAX_TIME_S, MAX_TIME_S)
    ),
    "max_gap_s": Key(
        "A vehicle is absent between two samples that are further apart.", seconds(0, 3600), 5.0
    ),
}


def frames(scenario: Mapping[str, Any]) -> Generator[Frame, None, None]:
    traffic, rate_hz = scenario["traffic"], scenario["reporting"]["rate_hz"]
    path, max_gap_s = traffic["path"], traffic["max_gap_s"]
    with closing(_read(Path(path))) as steps:
        checked = check_units(steps, path, max(max_gap_s, 1 / rate_hz))
        yield from resample(checked, rate_hz, traffic["start_s"], max_gap_s)


def _read(path: Path) -> Generator[Step, None, None]:
    any_vehicle = False
    with open_text(path) as text:
        is_xml = text.read(4096).lstrip().startswith("<")
        text.seek(0)
        for step in read_fcd(text, str(path)) if is_xml else read_csv(path):
            any_vehicle = any_vehicle or bool(step.vehicles)
            yield step
    if not any_vehicle:
        raise TrafficError(
            f"{path} has no vehicles (persons, and rows of SUMO's CSV with no lane, do not count)",
            "traffic.path",
        )


SOURCE = Source(KEYS, frames)
