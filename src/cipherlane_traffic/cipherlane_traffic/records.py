# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The records that the traffic gives to a run."""

import struct
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from cipherlane_records import TOPICS, encode, header_at
from cipherlane_scenario import Scenario
from cipherlane_scenario.topology import topics_of
from cipherlane_traffic import fields
from cipherlane_traffic.frame import NS_PER_S, Frame
from cipherlane_traffic.player import Trip
from cipherlane_traffic.signals import Phases

NO_ROUND = 2**64 - 1
"""Of a frame that only tells the fleet where its vehicles wait for the first round."""

_CDR_HEADER = b"\0\1\0\0"  # little-endian; values are aligned from its end
_COUNT = struct.Struct("<I")


def published(scenario: Scenario) -> list[str]:
    """The names of those that a run of it has."""
    names = (
        "TrafficClock",
        "SignalPhases",
        "EquippedFrame",
        "TrafficFields",
        "TrafficFrame",
        "Trips",
    )
    topics = topics_of(scenario)
    return [name for name in names if TOPICS[name] in topics]


class FrameRecords:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario
        self._published = published(scenario)
        self._phases = Phases(scenario)

    def of(self, number: int, frame: Frame) -> Iterator[tuple[str, bytes]]:
        """The CDR of those of one round, in the order in which they are published."""
        yield "TrafficClock", _clock(number, frame)
        if "SignalPhases" in self._published:
            start_ns = number * round(NS_PER_S / self._scenario.reporting.rate_hz)
            when = {"header": header_at(start_ns), "time_s": frame.time_s, "round": number}
            yield "SignalPhases", encode("SignalPhases", **when, **self._phases(frame))
        yield from self.frames(number, frame)

    def frames(self, number: int, frame: Frame) -> Iterator[tuple[str, bytes]]:
        """Those of them that say where the vehicles are."""
        clock = _clock(number, frame)
        if "EquippedFrame" in self._published:
            yield "EquippedFrame", self._with_fields(clock, frame.of_equipped())
        if "TrafficFields" in self._published:
            yield "TrafficFields", self._with_fields(clock, frame)
        yield "TrafficFrame", _with_motion(clock, frame)

    def _with_fields(self, clock: bytes, frame: Frame) -> bytes:
        names = _strings(tuple(field.name for field in self._scenario.reporting.own_fields))
        values = fields.in_steps(self._scenario, frame).astype("<u4")
        return _with_motion(clock, frame) + names + _COUNT.pack(values.size) + values.tobytes()


def has_no_round(cdr: bytes) -> bool:
    """Whether a record of ground truth is a frame with NO_ROUND."""
    return cdr.startswith(_CDR_HEADER + struct.pack("<Q", NO_ROUND))


def _clock(number: int, frame: Frame) -> bytes:
    return _CDR_HEADER + struct.pack("<Qd", number, frame.time_s)


def _with_motion(clock: bytes, frame: Frame) -> bytes:
    """Frames are packed here, as `encode` takes ten times as long over thousands of ids."""
    cdr = bytearray(clock + _strings(tuple(frame.ids)))
    for column in (frame.x, frame.y, frame.speed):
        cdr += _COUNT.pack(len(column))
        if len(column):
            cdr += bytes((len(_CDR_HEADER) - len(cdr)) % 8) + np.asarray(column, "<f8").tobytes()
    return bytes(cdr)


@lru_cache(maxsize=3)  # A round often has the ids of the one before.
def _strings(texts: tuple[str, ...]) -> bytes:
    return _COUNT.pack(len(texts)) + b"".join(map(_string, texts))


@lru_cache(maxsize=1 << 15)
def _string(text: str) -> bytes:
    """With its NUL, and padded for the count that follows."""
    data = text.encode()
    return _COUNT.pack(len(data) + 1) + data + bytes(4 - len(data) % 4)


def trip_columns(trips: Sequence[Trip], named: bool) -> dict[str, object]:
    """The fields of a Trips record."""
    types = dict.fromkeys(("equipped", "follows_advice"), "u1") | dict.fromkeys(
        ("depart_s", "travel_time_s", "time_loss_s", "stops", "fuel_g"), "f8"
    )
    return {"ids": [trip.id * named for trip in trips]} | {
        name: np.array([getattr(trip, name) for trip in trips], kind)
        for name, kind in types.items()
    }
