# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A trace ten times longer takes no more memory. With `pytest -s` this prints the figures.

The traces are short, and the buffers are made small to match. CIPHERLANE_TRACE_SAMPLES sets the
size of the longer trace, and leaves the buffers as they are.
"""

import gzip
import json
import os
import struct
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from rosbags.rosbag2 import StoragePlugin, Writer

import cipherlane_records as records
from cipherlane_traffic import workers
from cipherlane_traffic.traces.order import group_samples
from cipherlane_traffic.traces.samples import from_rows
from cipherlane_traffic.traces.step import Row

SAMPLES = int(os.environ.get("CIPHERLANE_TRACE_SAMPLES", "50000"))
AT_ONCE = 20
# Buffers of a fixed size are still filling. Keeping a sample would take 64 bytes.
LEEWAY_KIB = SAMPLES * 50 // 1024

PLAY = """
import json, os, pathlib, re, sys
from cipherlane_scenario import Scenario
from cipherlane_traffic import sources
from cipherlane_traffic.traces import samples
if "CIPHERLANE_TRACE_SAMPLES" not in os.environ:
    samples.BATCH = 64
for traffic in json.loads(sys.argv[1]):
    rsus = [{"name": "a", "position": [0, 0]}]
    scenario = Scenario.read({"traffic": traffic, "rsus": rsus, "reporting": {"rate_hz": 1}})
    print(sum(len(frame.ids) for frame in sources.frames(scenario)))
    print(re.search(r"VmHWM:\\s*(\\d+)", pathlib.Path("/proc/self/status").read_text())[1])
"""


def vehicles(second):
    """Ids and x. Each drives at 10 m/s for 10 s, so a longer trace has more of them too."""
    return [(second // 10 * AT_ONCE + lane, second % 10 * 10.0) for lane in range(AT_ONCE)]


def by_time(seconds):
    return [(second, *vehicle) for second in range(seconds) for vehicle in vehicles(second)]


def plain_csv(path, seconds):
    rows = (f"{t},{v},{x},0,10\n" for t, v, x in by_time(seconds))
    path.write_text("time,id,x,y,speed\n" + "".join(rows))


def ngsim_by_vehicle(path, seconds):
    rows = sorted(by_time(seconds), key=lambda row: row[1])
    rest = "0 0 14 6 2 10 0 1 0 0 0 0"
    path.write_text("".join(f"{v} 1 10 {1113433135 + t}000 0 {x} {rest}\n" for t, v, x in rows))


def folder_without_speeds(path, seconds):
    path.mkdir()
    for lane in range(AT_ONCE):
        (path / f"{lane}.csv").write_text("".join(f"{t},{10 * t},0\n" for t in range(seconds)))
    return {"columns": {"time": 1, "x": 2, "y": 3}}


def geo_xml_gz(path, seconds):
    with gzip.open(path, "wt", compresslevel=1) as file:
        file.write("<fcd-export>")
        for second in range(seconds):
            file.write(f'<timestep time="{second}">')
            for vehicle, x in vehicles(second):
                file.write(f'<vehicle id="{vehicle}" x="{x / 111_320}" y="0" speed="10"/>')
            file.write("</timestep>")
        file.write("</fcd-export>")


def sumo_parquet(path, seconds):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    names = "timestep_time", "vehicle_id", "vehicle_x", "vehicle_y", "vehicle_speed"
    columns = zip(*((t, str(v), x, 0.0, 10.0) for t, v, x in by_time(seconds)), strict=True)
    # One row group. A page of each column is in memory, so the short trace must fill its pages.
    pages = {"data_page_size": 16_384, "dictionary_pagesize_limit": 16_384}
    parquet.write_table(pyarrow.table(list(map(list, columns)), names), path, **pages)


def run_in_sqlite3(path, seconds):
    topic = records.TOPICS["TrafficFrame"]
    with Writer(path, version=8) as bag:
        connection = bag.add_connection(topic.name, topic.type, typestore=records.typestore())
        for second in range(seconds):
            ids, x = zip(*vehicles(second), strict=True)
            values = {"ids": list(map(str, ids))} | dict.fromkeys(("x", "y", "speed"), np.array(x))
            cdr = records.encode("TrafficFrame", round=second, time_s=second, **values)
            bag.write(connection, second, cdr)
    return {"source": "bag"}


def odometry_in_mcap(path, seconds):
    kind, store = "nav_msgs/msg/Odometry", records.typestore()
    topics = [f"/car{lane}" for lane in range(AT_ONCE)]
    with Writer(path, version=8, storage_plugin=StoragePlugin.MCAP) as bag:
        connections = [bag.add_connection(topic, kind, typestore=store) for topic in topics]
        for second in range(seconds):
            cdr = b"\0\1\0\0" + struct.pack("<iII4xI4xd672x", second, 0, 1, 1, 10 * second)
            for connection in connections:
                bag.write(connection, second, cdr)
    return {"source": "bag", "topics": topics}


@pytest.mark.parametrize(
    "write",
    [
        plain_csv,
        ngsim_by_vehicle,
        folder_without_speeds,
        geo_xml_gz,
        sumo_parquet,
        run_in_sqlite3,
        odometry_in_mcap,
    ],
)
def test_a_trace_ten_times_longer_takes_no_more_memory(write, tmp_path):
    sections = []
    for samples in (SAMPLES // 10, SAMPLES):
        path = tmp_path / str(samples)
        keys = write(path, samples // AT_ONCE) or {}
        sections.append({"source": "file", "path": str(path), **keys})
    command = [sys.executable, "-c", PLAY, json.dumps(sections)]
    output = subprocess.check_output(command, env=workers.environment())
    few, short_kib, many, long_kib = map(int, output.split())
    print(f"{write.__name__}: {short_kib / 1024:.1f} MiB, then {long_kib / 1024:.1f} MiB")
    assert (few, many) == (SAMPLES // 10, SAMPLES)
    assert long_kib - short_kib < LEEWAY_KIB


def test_a_day_of_new_ids_takes_no_more_memory_than_its_first_half():
    rows = (Row(second * 10**9, second, f"car{second}", (0, 0, 0)) for second in range(0, 86400, 2))
    blocks = group_samples(from_rows(rows), ["t"], False, False)
    tracemalloc.start()
    try:
        peaks = [tracemalloc.get_traced_memory()[1] for _ in blocks]
    finally:
        tracemalloc.stop()
    assert peaks[-1] - peaks[len(peaks) // 2] < 200_000
