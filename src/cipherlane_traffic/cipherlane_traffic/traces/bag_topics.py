# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The steps of a bag's Odometry, pose and NavSatFix topics, one vehicle a topic."""

import math
import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from cipherlane_records import decode_type
from cipherlane_scenario import sources
from cipherlane_traffic.bags import Bag
from cipherlane_traffic.errors import FileError, TrafficError, quote, warn_once
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.traces.order import whole_steps
from cipherlane_traffic.traces.positions import project
from cipherlane_traffic.traces.samples import Block, from_rows
from cipherlane_traffic.traces.sorting import sort_samples
from cipherlane_traffic.traces.step import (
    MAX_COORDINATE_M,
    MAX_SPEED_MPS,
    UNKNOWN_SPEED,
    Row,
    State,
    check_follows,
    is_no_fix,
)

ODOMETRY = "nav_msgs/msg/Odometry"
POSES = ("geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseWithCovarianceStamped")
FIX = "sensor_msgs/msg/NavSatFix"

_NOT_VEHICLES = re.compile(r"goal|initialpose|initial_pose|target|waypoint|setpoint")
_CLOCK_RESET_NS = NS_PER_S  # a stamp that goes back by less is only late
_USE_RECEIVE = "set time: receive to go by when the messages were recorded"


def _choose_topics(bag: Bag, name: str, wanted: Sequence[str] | None) -> list[str]:
    """Those that are wanted; or else all with odometry, or with fixes, or with poses."""
    groups = [
        sorted(topic for topic, kind in bag.topics.items() if kind in kinds)
        for kinds in ((ODOMETRY,), POSES, (FIX,))
    ]
    usable = [topic for group in groups for topic in group]
    for topic in wanted or ():
        if topic not in usable:
            cause = f"is {bag.topics[topic]}" if topic in bag.topics else f"is not in {name}"
            raise TrafficError(
                f"{quote(topic)} {cause}; the bag's Odometry, pose and NavSatFix topics are: "
                f"{', '.join(usable) or 'none'}",
                "traffic.topics",
            )
    poses = [topic for topic in groups[1] if not _NOT_VEHICLES.search(topic)]
    if not (chosen := list(wanted or groups[0] or groups[2] or poses)):
        raise FileError(
            f"{name} has no traffic: it is not a Cipherlane bag, and none of its topics "
            f"({', '.join(sorted(bag.topics)[:20])}) is Odometry, a vehicle's pose or NavSatFix"
        )
    if not wanted and len(usable) > 1:
        warn_once(
            f"{name}: each of {', '.join(chosen)} is one vehicle; "
            f"traffic.topics chooses among {', '.join(usable)}"
        )
    return chosen


class TopicBlocks:
    """Reads all the messages before the first step, as stamps need not be in recorded order."""

    def __init__(self, bag: Bag, entry: sources.Bag) -> None:
        self._bag = bag
        self._name = str(entry.path)
        self._topics = _choose_topics(bag, self._name, entry.topics)
        self._by_header = entry.time == "header"
        self._origin = entry.origin
        self._newest_ns: dict[str, int] = {}
        self._with_twist: set[str] = set()  # many localisers leave theirs at zero

    def blocks(self, fields: int) -> Generator[Block, None, None]:
        """Each state ends in so many zeros, for fields that are left to guests."""
        fixes = {topic for topic in self._topics if self._bag.topics[topic] == FIX}
        yield from project(self._blocks(fields), self._origin, self._name, only=fixes)

    def _blocks(self, fields: int) -> Iterator[Block]:
        previous: list[int] = []
        for given in whole_steps(sort_samples(from_rows(self._rows()))):
            steps, step = np.unique(given.time_ns, return_inverse=True)
            try:
                for times in pairwise([*previous, *steps.tolist()]):
                    check_follows(*times)
            except ValueError as error:
                remedy = f"; {_USE_RECEIVE}" if self._by_header else ""
                raise TrafficError(f"{self._name}: {error}{remedy}", "traffic.time") from None
            previous = steps[-1:].tolist()
            # Of a topic's messages with one time, the last counts.
            from_end = np.unique((step * len(given.ids) + given.who)[::-1], return_index=True)[1]
            samples = given[len(given) - 1 - from_end]
            lacks_twist = np.array([topic not in self._with_twist for topic in samples.ids])
            samples.state[lacks_twist[samples.who], 2] = UNKNOWN_SPEED
            state = np.pad(samples.state, ((0, 0), (0, fields)))
            yield Block(steps, replace(samples, state=state).noting(), complete=False)

    def _rows(self) -> Iterator[Row]:
        seen: Counter[str] = Counter()
        used: Counter[str] = Counter()
        frame_of: dict[str, str] = {}
        for topic, received_ns, cdr in self._bag.messages(self._topics):
            seen[topic] += 1
            message = decode_type(self._bag.topics[topic], cdr)
            if message is None or (state := _state(message)) is None:
                continue
            used[topic] += 1
            if message.__msgtype__ != FIX and message.header.frame_id:
                frame_of[topic] = message.header.frame_id.removeprefix("/")
            if state[2] > 0:
                self._with_twist.add(topic)
            time_ns = self._stamp_ns(topic, message) if self._by_header else received_ns
            yield Row(time_ns, seen[topic], topic, state)
        for sentence in self._bag.missing:
            warn_once(f"{self._name}: {sentence}")
        if not used:
            raise TrafficError(
                f"{self._name} has no message with a position on {', '.join(self._topics)}",
                "traffic.topics",
            )
        if len(frames := sorted({*frame_of.values()})) > 1:
            warn_once(
                f"{self._name}: the topics are in different frames, such as {quote(frames[0])} and "
                f"{quote(frames[1])}, and are played as if in one; /tf is not applied"
            )
        for topic in self._topics:
            if used[topic] > 1 and self._newest_ns.get(topic) == 0:
                raise TrafficError(f"the stamps of {topic} are 0; {_USE_RECEIVE}", "traffic.time")
            if not seen[topic]:
                warn_once(f"{self._name}: {topic} has no messages")
            elif skipped := seen[topic] - used[topic]:
                warn_once(
                    f"{self._name}: {skipped} of {seen[topic]} messages on {topic} are left out, "
                    "as they have no fix, have no finite position, or are malformed"
                )

    def _stamp_ns(self, topic: str, message: Any) -> int:
        stamp_ns: int = message.header.stamp.sec * NS_PER_S + message.header.stamp.nanosec
        newest_ns = self._newest_ns[topic] = max(stamp_ns, self._newest_ns.get(topic, stamp_ns))
        if newest_ns - stamp_ns > _CLOCK_RESET_NS:
            raise TrafficError(
                f"the stamps of {topic} go back from {newest_ns / NS_PER_S} to "
                f"{stamp_ns / NS_PER_S} s; {_USE_RECEIVE}",
                "traffic.time",
            )
        return stamp_ns


def _state(message: Any) -> State | None:
    if message.__msgtype__ == FIX:
        x, y, speed = message.longitude, message.latitude, UNKNOWN_SPEED
        if message.status.status < 0 or is_no_fix(x, y):
            return None
    elif message.__msgtype__ in POSES:
        position = getattr(message.pose, "pose", message.pose).position
        x, y, speed = position.x, position.y, UNKNOWN_SPEED
    else:
        position, velocity = message.pose.pose.position, message.twist.twist.linear
        x, y, speed = position.x, position.y, math.hypot(velocity.x, velocity.y, velocity.z)
    if not (abs(x) <= MAX_COORDINATE_M and abs(y) <= MAX_COORDINATE_M):
        return None
    return x, y, speed if speed <= MAX_SPEED_MPS else UNKNOWN_SPEED
