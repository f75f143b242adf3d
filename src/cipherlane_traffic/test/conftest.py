# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import os
import struct
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from resolved_scenario import resolved

import cipherlane_records as records
import cipherlane_traffic
from cipherlane_scenario import Scenario
from cipherlane_traffic import sources
from cipherlane_traffic.errors import WARNED
from cipherlane_traffic.traces.samples import Block, Samples

CHECKOUT = Path(__file__).resolve().parents[3]


@pytest.fixture(autouse=True)
def forget_warnings(monkeypatch):
    monkeypatch.setenv(WARNED, "")


@pytest.fixture
def checkout():
    return CHECKOUT


@pytest.fixture
def outside_data():
    folder = Path(os.environ.get("CIPHERLANE_DATA", CHECKOUT.parent / "shared" / "data"))
    if not (folder / "fcd").is_dir():
        pytest.skip(f"no outside data in {folder}; set CIPHERLANE_DATA")
    return folder


@pytest.fixture
def make_scenario(tmp_path, monkeypatch):
    """Makes a resolved scenario, whose paths start at tmp_path. `zones` are its one RSU's."""
    monkeypatch.chdir(tmp_path)

    def make(traffic, rate_hz=10.0, zones=None, reporting=None, **sections):
        rsu = {"name": "main", "position": [0, 0], "range_m": 100, "zones": zones}
        reporting = {"rate_hz": rate_hz, "deadline_ms": 80, **(reporting or {})}
        keys = {"traffic": traffic, "rsus": [rsu], "reporting": reporting}
        return resolved(Scenario.read(keys | sections))

    return make


@pytest.fixture
def play(make_scenario):
    """Plays traffic into {time: {id: (x, y, speed)}}."""

    def run(traffic, **settings):
        return {
            frame.time_s: {
                vehicle: (frame.x[i], frame.y[i], frame.speed[i])
                for i, vehicle in enumerate(frame.ids)
            }
            for frame in sources.frames(make_scenario(traffic, **settings))
        }

    return run


@pytest.fixture
def play_file(play, tmp_path):
    def run(content, rate_hz=2.0, **keys):
        data = content.encode() if isinstance(content, str) else content
        (tmp_path / "trace").write_bytes(data)
        return play({"source": "file", "path": "trace", **keys}, rate_hz=rate_hz)

    return run


@pytest.fixture(scope="session")
def one_step():
    """Makes a block of {id: (x, y, speed)}. It is complete if it has the step before."""

    def make(time_ns, vehicles, before_ns=None):
        rows, states = np.arange(len(vehicles)), np.array([*vehicles.values()], float)
        samples = Samples.of([*vehicles], rows, 0 * rows + time_ns, states.reshape(-1, 3), rows)
        if before_ns is not None:
            samples.since_ns[:] = before_ns
        return Block(np.array([time_ns]), samples, complete=before_ns is not None)

    return make


@pytest.fixture
def start_conductor(tmp_path):
    """Starts the conductor as a process, with its temporary files in tmp_path / "tmp"."""
    processes = []
    (tmp_path / "tmp").mkdir()

    def start(scenario, *arguments):
        file = tmp_path / "scenario.yaml"
        file.write_text(scenario.text())
        paths = [str(Path(cipherlane_traffic.__file__).parents[1]), os.environ.get("PYTHONPATH")]
        environment = {"PYTHONPATH": ":".join(filter(None, paths)), "TMPDIR": str(tmp_path / "tmp")}
        processes.append(
            subprocess.Popen(
                [sys.executable, "-m", "cipherlane_traffic", file, *arguments],
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                env={**os.environ, **environment},
            )
        )
        return processes[-1]

    yield start
    for process in processes:
        with process:
            process.kill()


@pytest.fixture
def read_bus():
    """Yields (topic, payload) for each bus frame in a stream, until it ends."""

    def read(stream):
        while prefix := stream.read(4):
            body = stream.read(int.from_bytes(prefix, "little"))
            (length,) = struct.unpack_from("<H", body)
            yield body[2 : 2 + length].decode(), body[2 + length + 8 :]

    return read


@pytest.fixture
def status():
    def encode(role, name, ready=True, **counts):
        counter = records.typestore().types["cipherlane_msgs/msg/Counter"]
        counters = [counter(*each) for each in counts.items()]
        return records.encode(
            "RoleStatus", role=role, name=name, ready=ready, counters=counters, drops=[]
        )

    return encode
