# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Trace files, scenario files and `--set`."""

import gzip
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

import v2x_messages

from cipherlane_scenario import Scenario, ScenarioError, parse_resolved
from cipherlane_scenario.document import format_document, parse_document
from cipherlane_scenario.keys import Section, sections_in
from cipherlane_scenario.loading import load
from cipherlane_scenario.overrides import apply_overrides, parse_override
from cipherlane_scenario.rsus import Rsu
from fuzzing.target import Target, play

_SCENARIOS = Path(__file__).resolve().parents[3] / "config" / "scenarios"

_PLAIN = "time,id,x,y,speed\n0,a,0,0,5\n1,a,5,0,5\n0.5,b,1,2,3\n"
_TRACES = [
    _PLAIN,
    "# cars\nT (ms);Vehicle;X [ft];Y [ft];Speed_kmh\n0;a;1.000,5;0;1,1\n1000;a;1.001,5;0;1,1\n",
    "timestep_time;vehicle_id;vehicle_x;vehicle_y;vehicle_speed;vehicle_lane\n"
    "00:00:00.00\n00:00:01.00;a;0;0;1;e\n00:00:02.00;a;1;0;1;e\n",
    "timestamp\tid\tlat\tlon\tspeed (cm/s)\n2024-01-01T00:00:00.5+01:00\ta\t49\t11\t16383\n"
    "2023-12-31 23:00:01Z\ta\t49.0001\t11\t16383\n",
    "case_id,track_id,timestamp_ms,agent_type,x,y,vx,vy\n1,1,0,car,0,0,3,4\n1,1,1000,car,3,4,3,4\n",
    "".join(f"1 {n} 9 111343742{n}000 0 {n}.0 6 2 14 6 2 1.0 0 2 0 0 0 0\n" for n in range(2)),
    '<?xml version="1.0"?>\n<!-- <fcd-output.geo value="false"/> -->\n<fcd-export>'
    '<timestep time="0"><vehicle id="a" x="0" y="0" speed="1"/><person id="p"/></timestep>'
    '<timestep time="1"><vehicle id="a" x="1" y="0" speed="1"/></timestep></fcd-export>',
]
_NUMBERED = {"columns": {"time": 3, "x": 1, "y": 2}, "where": {"4": "on"}}

_SCENARIO = """\
traffic: {source: synthetic, vehicles: 4}
rsus:
  - &first
    name: a
    position: [0, 0]
    range_m: 1e2
    zones: [{name: z, polygon: [[0, 0], [50, 0], [0, 50]]}]
  - {<<: *first, name: "b", position: [500, 0], zones: ~}
"""


def _play_trace(keys: dict[str, Any], data: bytes, folder: Path) -> bool:
    (folder / "trace").write_bytes(data)
    return play({"source": "file", "path": "trace", **keys}, folder)


def _trace_seeds(_: Path) -> Iterator[bytes]:
    yield from (trace.encode() for trace in _TRACES)
    yield from (_PLAIN.encode("utf-16"), gzip.compress(_PLAIN.encode(), mtime=0))
    yield from v2x_messages.examples()


def _lit_rsu(index: int, name: str) -> Rsu:
    place = [1000 * index, 0]
    zone = {"name": "z", "stop_line": place, "signal": {"cycle_s": 60, "green_s": 20}}
    return Rsu.read({"name": f"junction_{name}", "position": place, "zones": [zone]})


def _read_scenario(data: bytes, folder: Path) -> bool:
    file = folder / "scenario.yaml"
    file.write_bytes(data)
    with suppress(ScenarioError, UnicodeError):
        parse_resolved(data.decode())
    try:
        # Placing RSUs would open the files, the programs and the servers that it names.
        placed = [_lit_rsu(index, name) for index, name in enumerate(("A0", "B0", "A1", "B1"))]
        scenario = load(file, [], lambda *_: placed, plays_traffic=False)
    except ScenarioError:
        return False
    assert Scenario.read(parse_document(format_document(scenario.document()))).rsus == scenario.rsus
    return True


def _scenario_seeds(_: Path) -> Iterator[bytes]:
    yield from (_SCENARIO.encode(), _SCENARIO.encode("utf-16"))
    for file in sorted(_SCENARIOS.glob("*.yaml")):
        text = file.read_bytes().replace(b" ../", f" {_SCENARIOS.parent}/".encode())
        yield b"".join(line for line in text.splitlines(True) if line[:1] != b"#")


def _set(data: bytes, _: Path) -> bool:
    document = parse_document(_SCENARIO)
    with suppress(ScenarioError):
        arguments = data.decode(errors="surrogateescape").split("\0")  # as in sys.argv
        apply_overrides(document, [parse_override(each) for each in arguments])
        Scenario.read(document)
        return True
    return False


def _settings(section: type[Section], prefix: str = "") -> Iterator[str]:
    """Every key, bare and as an argument of `--set`."""
    for name, field in section.declared().items():
        yield from (name, f"\0{prefix}{name}=")
        for inner in sections_in(field):
            yield from _settings(inner, f"{prefix}{name}.")


TARGETS = [
    Target(partial(_play_trace, {}), _trace_seeds),
    Target(partial(_play_trace, _NUMBERED), lambda _: [b"x y t s\n0 0 0 on\n5 0 1 on\n9 9 1 no\n"]),
    Target(_read_scenario, _scenario_seeds),
    Target(_set, lambda _: [b"rsus.0.range_m=5\0traffic.1.source=carla\0encryption.profile=none"]),
]
_SYNTAX = (
    "nan .inf 1e308 1e-320 -1 0x10 99999999999999999999 \N{MINUS SIGN} \N{SUPERSCRIPT TWO} \ufeff "
    'Total 23:59:59 9999-12-31T23:59:59-23:59 "\\0" "\\ud800" &a *a <<: !!str --- [] {} ~ auto'
)
WORDS = [word.encode() for word in (*_SYNTAX.split(), *_settings(Scenario))]
