# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The records that the traffic gives to a run."""

from collections.abc import Iterator, Sequence

import numpy as np

from cipherlane_records import TOPICS
from cipherlane_scenario import Scenario
from cipherlane_scenario.topology import topics_of
from cipherlane_traffic import fields
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.player import Trip
from cipherlane_traffic.signals import Phases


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

    def of(self, frame: Frame) -> Iterator[tuple[str, dict[str, object]]]:
        """Those of one round, without `round`, in the order in which they are published."""
        yield "TrafficClock", {"time_s": frame.time_s}
        if "SignalPhases" in self._published:
            yield "SignalPhases", self._phases(frame)
        if "EquippedFrame" in self._published:
            yield "EquippedFrame", self._with_fields(frame.of_equipped())
        if "TrafficFields" in self._published:
            yield "TrafficFields", self._with_fields(frame)
        yield "TrafficFrame", _motion(frame)

    def _with_fields(self, frame: Frame) -> dict[str, object]:
        names = [field.name for field in self._scenario.reporting.own_fields]
        values = fields.in_steps(self._scenario, frame).ravel()
        return _motion(frame) | {"fields": names, "values": values}


def _motion(frame: Frame) -> dict[str, object]:
    return {name: getattr(frame, name) for name in ("time_s", "ids", "x", "y", "speed")}


def trip_columns(trips: Sequence[Trip], named: bool) -> dict[str, object]:
    """The fields of a Trips record."""
    types = dict.fromkeys(("equipped", "follows_advice"), "u1") | dict.fromkeys(
        ("depart_s", "travel_time_s", "time_loss_s", "stops", "fuel_g"), "f8"
    )
    return {"ids": [trip.id * named for trip in trips]} | {
        name: np.array([getattr(trip, name) for trip in trips], kind)
        for name, kind in types.items()
    }
