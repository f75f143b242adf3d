# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Bag files of each kind, the traffic in them, and the frames of the bus."""

import lzma
import math
import socket
import sqlite3
import struct
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from functools import partial
from pathlib import Path

import numpy as np
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

import cipherlane_records as records
from cipherlane_tools.analysis.reading.bags import RunBag
from cipherlane_tools.errors import UserError
from cipherlane_traffic import TrafficError
from cipherlane_traffic.bags import BagError, open_bag
from cipherlane_traffic.bags.storage import zstd
from cipherlane_traffic.bus import BusOutlet
from cipherlane_traffic.conductor import OutletClosedError
from cipherlane_traffic.traces.bag_topics import FIX, ODOMETRY
from fuzzing.target import Target, play

_STRING = "std_msgs/msg/String"
_CDR = b"\0\1\0\0"
_SCENARIO = """\
reporting: {rate_hz: RATE, deadline_ms: 80, join_ahead_s: 1, min_cohort: 1, speed_step_mps: 1}
rsus: [{name: a, position: [0, 0], range_m: 9, zones: [{name: z, polygon: ~, stop_line: [3, 4]}]}]
format: 1
traffic: {source: synthetic}
derived: {period_ns: 1000, rsus: [{host: a, port: 1, pseudonyms: 1}], tmc: {host: a, port: 2},
  keys_dir: a, keys_from_s: 0, burst_packets: 1, burst_bytes: 1, costs_us: {}}
"""

_Message = tuple[str, str, bytes]  # topic, type, data


def _read_bag(path: Path) -> bool:
    with suppress(BagError), open_bag(path) as bag:
        assert all(type(name) is type(kind) is str for name, kind in bag.topics.items())
        for topic, time_ns, cdr in bag.messages(bag.topics):
            assert topic in bag.topics and type(time_ns) is int and type(cdr) is bytes
        return True
    return False


def _read_file(name: str, data: bytes, folder: Path) -> bool:
    (folder / name).write_bytes(data)
    return _read_bag(folder / name)


def _read_metadata(data: bytes, folder: Path) -> bool:
    (folder / "metadata.yaml").write_bytes(data)
    (folder / "bag.mcap").write_bytes(_MCAP)
    return _read_bag(folder)


def _play_bag(name: str, time: str, data: bytes, folder: Path) -> bool:
    (folder / name).write_bytes(data)
    return play({"source": "bag", "path": name, "time": time}, folder)


def _read_run(data: bytes, folder: Path) -> bool:
    (folder / "bag.db3").write_bytes(data)
    with suppress(UserError), ExitStack() as stack:
        bag = RunBag(folder / "bag.db3", stack)
        return bool(list(bag.entries(records.TOPICS))) and not bag.missing
    return False


def _read_bus(data: bytes, folder: Path) -> bool:
    with socket.socket(socket.AF_UNIX) as hub:
        hub.bind(str(folder / "bus"))
        hub.listen()
        with closing(BusOutlet(str(folder / "bus"))) as outlet, hub.accept()[0] as peer:
            outlet.watch("ZoneResults", partial(records.decode, "ZoneResults"))
            with suppress(TrafficError, OutletClosedError):
                for half in (data[: len(data) // 2], data[len(data) // 2 :]):
                    peer.sendall(half)
                    for cdr in outlet.receive_statuses(0):
                        records.decode("RoleStatus", cdr)
                return True
    return False


def _database(messages: list[_Message]) -> bytes:
    """With the smallest pages, so that a few kilobytes have inner and overflow pages."""
    topics = list(dict.fromkeys(message[:2] for message in messages))
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "bag.db3")
        with closing(sqlite3.connect(file)) as database, database:
            database.executescript(
                "PRAGMA page_size = 512; PRAGMA synchronous = OFF;"
                "CREATE TABLE topics (id INTEGER PRIMARY KEY, name, type, serialization_format);"
                "CREATE TABLE messages (id INTEGER PRIMARY KEY, topic_id, timestamp, data);"
            )
            database.executemany("INSERT INTO topics VALUES (NULL, ?, ?, 'cdr')", topics)
            database.executemany(
                "INSERT INTO messages VALUES (NULL, ?, ?, ?)",
                [(topics.index(m[:2]) + 1, i * 10**9, m[2]) for i, m in enumerate(messages)],
            )
        return file.read_bytes()


def _sqlite_seeds(_: Path) -> Iterator[bytes]:
    payloads = [_CDR + b"a" * 200, zstd.compress(_CDR), _CDR + b"b" * 700, _CDR + b"c" * 200]
    whole = _database([("/a", _STRING, payload) for payload in payloads])
    yield from (whole, whole[:-1], whole[:-512] + bytes(512))


def _mcap_seeds(folder: Path) -> Iterator[bytes]:
    for mode in (CompressionMode.NONE, CompressionMode.STORAGE):
        writer = Writer(folder / mode.name, version=8, storage_plugin=StoragePlugin.MCAP)
        if mode != CompressionMode.NONE:
            writer.set_compression(mode, CompressionFormat.ZSTD)
        with writer:
            topic = writer.add_connection("/a", _STRING, typestore=records.typestore())
            for time_ns in range(3):
                writer.write(topic, time_ns, _CDR + b"abc")
        whole = next((folder / mode.name).glob("*.mcap")).read_bytes()
        yield from (whole, whole[:-1])
    head, chunk = len(_mcap([])), struct.pack("<BQ28xIQ", 0x06, 1000, 0, 1000)
    yield _MCAP[:head] + chunk + _MCAP[head:]


def _mcap(messages: list[_Message]) -> bytes:
    """Of one topic, with no chunks and no footer."""

    def texts(*each: str) -> bytes:
        return b"".join(struct.pack("<I", len(text)) + text.encode() for text in each)

    parts = [(0x01, texts("ros2", ""))]
    for topic, kind, _ in messages[:1]:
        parts.append((0x03, b"\1\0" + texts(kind, "ros2msg", "")))
        parts.append((0x04, b"\1\0\1\0" + texts(topic, "cdr", "")))
    for second, (_, _, cdr) in enumerate(messages):
        parts.append((0x05, struct.pack("<H4xQ8x", 1, second * 10**9) + cdr))
    framed = (struct.pack("<BQ", kind, len(body)) + body for kind, body in parts)
    return b"\x89MCAP0\r\n" + b"".join(framed)


_MCAP = _mcap([("/a", _STRING, _CDR)])


def _record(name: str, /, **fields: object) -> _Message:
    arrays = {key: np.array(value) for key, value in fields.items() if isinstance(value, tuple)}
    topic = records.TOPICS[name]
    return topic.name, topic.type, records.encode(name, **fields | arrays)


def _run(rate_hz: float) -> Iterator[_Message]:
    kind = records.typestore().types["cipherlane_msgs/msg/EncryptionInfo"]
    fields = {n: f for n, f in kind.__dataclass_fields__.items() if n.islower() and n[0] != "_"}
    yield _record(
        "RunInfo",
        format_version=1,
        runtime="sim",
        modelled=True,
        scenario=_SCENARIO.replace("RATE", str(rate_hz)),
        encryption=kind(**{name: "" if f.type == "str" else 0 for name, f in fields.items()}),
        properties=[],
    )
    light = {"green_from_s": (0.0,), "green_until_s": (9.0,), "cycle_s": (60.0,)}
    for number in range(2):
        when = {"header": records.header_at(0), "time_s": float(number), "round": number}
        yield _record("SignalPhases", **when, rsu=["a"], zones=["z"], **light)
        place = {"x": (5.0 * number,), "y": (1.0,), "speed": (5.0,)}
        yield _record("TrafficFrame", round=number, time_s=float(number), ids=["v"], **place)


def _stamped(topic: str, kind: str, body: bytes) -> list[_Message]:
    return [(topic, kind, _CDR + struct.pack("<iIIx", second, 0, 1) + body) for second in (1, 2)]


def _fixes() -> list[_Message]:
    return _stamped("/gnss", FIX, struct.pack("<bH12dB", 0, 1, 49, 11, *[0] * 10, 0))


def _traffic_seeds(_: Path) -> Iterator[bytes]:
    yield from (_database(list(_run(rate_hz))) for rate_hz in (1.0, 2.0))
    odometry = struct.pack("<3xI4x43d42d", 1, 5, 2, *[0] * 41, 3, 4, *[0] * 40)
    yield from (_database(_stamped("/odom", ODOMETRY, odometry)), _database(_fixes()))


def _bus_seeds(_: Path) -> Iterator[bytes]:
    status = _record("RoleStatus", role="rsu", name="a", ready=True, counters=[], drops=[])
    stream = b""
    for topic, _kind, cdr in (status, (records.TOPICS["ZoneResults"].name, "", _CDR)):
        body = struct.pack("<H", len(topic)) + topic.encode() + bytes(8) + cdr
        stream += struct.pack("<I", len(body)) + body
    yield stream


TARGETS = [
    Target(partial(_read_file, "bag.db3"), _sqlite_seeds),
    Target(partial(_read_file, "bag.mcap"), _mcap_seeds),
    Target(partial(_read_file, "bag.mcap.zstd"), lambda _: [zstd.compress(_MCAP)]),
    Target(partial(_read_file, "bag.mcap.xz"), lambda _: [lzma.compress(_MCAP)]),
    Target(_read_metadata, lambda _: [b"rosbag2_bagfile_information: {relative_file_paths: [a]}"]),
    Target(partial(_play_bag, "bag.db3", "header"), _traffic_seeds),
    Target(_read_bus, _bus_seeds),
    Target(partial(_play_bag, "bag.mcap", "receive"), lambda _: [_mcap(_fixes())]),
    Target(_read_run, lambda _: [_database(list(_run(1.0)))]),
]
WORDS = [
    *(struct.pack("<d", value) for value in (math.nan, math.inf, 1e308, -1e308, 1e9, 5e-324)),
    *(b".inf", b".nan", b"!!timestamp ", b"[]", b"{}", b"lz4", b"zstd", b"\x28\xb5\x2f\xfd"),
]
