# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Outlets that speak the bus format: to the recorder's socket, and to the simulation's stdin.

A bus frame is, little-endian: u32 length of the rest, u16 topic length, topic, i64 time, payload.
"""

import os
import select
import socket
import stat
import struct
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from cipherlane_records import TOPICS
from cipherlane_traffic.conductor import OutletClosedError
from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.frame import NS_PER_S

_LENGTHS = struct.Struct("<IH")
_TIME = struct.Struct("<q")
_MAX_RECORD_BYTES = 64 << 20
_HUB_START_S = 60


def _pack(topic: str, time_ns: int, payload: bytes) -> bytes:
    name = topic.encode()
    rest = 2 + len(name) + _TIME.size + len(payload)
    return b"".join([_LENGTHS.pack(rest, len(name)), name, _TIME.pack(time_ns), payload])


def end_mark(path: str) -> Path:
    """The file beside a bus that says that the traffic came to its end."""
    return Path(path).with_name("ended")


def wait_for_hub(path: str) -> None:
    """For a process that starts together with the recorder."""
    give_up = time.monotonic() + _HUB_START_S
    while not Path(path).exists() and time.monotonic() < give_up:
        time.sleep(0.02)


def _unpack(inbox: bytearray) -> Iterator[tuple[str, bytes]]:
    """Takes each whole frame out of `inbox`, and gives its topic and payload."""
    while len(inbox) >= _LENGTHS.size:
        rest, topic_length = _LENGTHS.unpack_from(inbox)
        start, end = _LENGTHS.size + topic_length + _TIME.size, 4 + rest
        if start > end or rest > _MAX_RECORD_BYTES:
            raise TrafficError("the socket given as the bus does not speak its format")
        if len(inbox) < end:
            return
        topic, payload = inbox[_LENGTHS.size : start - _TIME.size], inbox[start:end]
        del inbox[:end]
        yield topic.decode(errors="replace"), bytes(payload)


class PipeOutlet:
    """To a simulation. Unless something is watched, it works ahead of that.

    `most_ahead` limits by how many rounds, so that they show how far the simulation has come.
    That needs a socket.
    """

    def __init__(self, descriptor: int, most_ahead: int | None = None) -> None:
        self._most_ahead = most_ahead
        self._ahead = 0
        self._descriptor = descriptor
        self._inbox = bytearray()
        self._handlers: dict[str, list[Callable[[bytes], None]]] = {}

    def publish(self, record: str, cdr: bytes) -> None:
        self._send(TOPICS[record].name, cdr)

    def watch(self, record: str, handle: Callable[[bytes], None]) -> None:
        if not stat.S_ISSOCK(os.fstat(self._descriptor).st_mode):
            raise TrafficError(
                "this traffic needs answers from the simulation, and a pipe or a file gives none; "
                "use `cipherlane run --runtime sim`"
            )
        self._handlers.setdefault(TOPICS[record].name, []).append(handle)
        self._send("subscribe", TOPICS[record].name.encode())

    def play_until(self, round_: int | None) -> None:
        if not self._handlers and self._most_ahead is None:
            return
        most = 0 if self._handlers or round_ is None else self._most_ahead or 0
        if most > 1 and round_ and round_ % (most // 2):
            return  # To be woken for each round would take twice the CPU time.
        until = b"" if round_ is None else struct.pack("<Q", round_)
        self._send("play", until)
        self._ahead += 1
        while self._ahead > min(most, 1):
            if self._handle_answers() == "paused":
                self._send("play", until)
            else:
                self._ahead -= 1

    def _handle_answers(self) -> str:
        """Gives the last, which says why the simulation stands still."""
        while True:
            for topic, payload in _unpack(self._inbox):
                if topic in ("paused", "reached"):
                    return topic
                for handle in self._handlers[topic]:
                    handle(payload)
            try:
                data = os.read(self._descriptor, 65536)
            except ConnectionError:
                data = b""
            if not data:
                raise OutletClosedError
            self._inbox += data

    def _send(self, topic: str, payload: bytes) -> None:
        rest = memoryview(_pack(topic, 0, payload))
        try:
            while rest:
                rest = rest[os.write(self._descriptor, rest) :]
        except ConnectionError:
            raise OutletClosedError from None
        except OSError as error:
            raise TrafficError(f"cannot write the traffic: {error.strerror}") from None


class BusOutlet:
    def __init__(self, path: str) -> None:
        self._socket = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
        self._inbox = bytearray()
        self._handlers: dict[str, Callable[[bytes], None]] = {}
        try:
            self._socket.connect(path)
        except OSError as error:
            self._socket.close()
            raise TrafficError(
                f"cannot reach the bus at {path}: {error.strerror or error}"
            ) from None
        self._send("subscribe", TOPICS["RoleStatus"].name.encode())

    def close(self) -> None:
        self._socket.close()

    def publish(self, record: str, cdr: bytes) -> None:
        self._send(TOPICS[record].name, cdr)

    def watch(self, record: str, handle: Callable[[bytes], None]) -> None:
        self._handlers[TOPICS[record].name] = handle
        self._send("subscribe", TOPICS[record].name.encode())

    def now_ns(self) -> int:
        return time.time_ns()

    def receive_statuses(self, timeout_ns: int) -> list[bytes]:
        self._inbox += self._receive(timeout_ns)
        statuses: list[bytes] = []
        for topic, payload in _unpack(self._inbox):
            self._handlers.get(topic, statuses.append)(payload)
        return statuses

    def unmatched(self) -> list[str]:
        return []  # a role subscribes before it says that it is ready

    def tell_fleet(self, record: str, cdr: bytes) -> bool:
        self._send(TOPICS[record].name, cdr)
        return True

    def sleep_until(self, time_ns: int) -> None:
        while (left_ns := time_ns - self.now_ns()) > 0:
            self.receive_statuses(left_ns)  # keeps the hub's queue empty, and notices its end

    def _send(self, topic: str, payload: bytes) -> None:
        try:
            self._socket.sendall(_pack(topic, self.now_ns(), payload))
        except ConnectionError:
            raise OutletClosedError from None

    def _receive(self, timeout_ns: int) -> bytes:
        if not select.select([self._socket], [], [], timeout_ns / NS_PER_S)[0]:
            return b""
        try:
            data = self._socket.recv(65536)
        except ConnectionError:
            data = b""
        if not data:
            raise OutletClosedError
        return data
