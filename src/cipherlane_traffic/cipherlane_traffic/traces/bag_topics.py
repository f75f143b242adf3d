# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The steps of a bag's CAM topics, and of Odometry, pose and NavSatFix topics of one vehicle."""

import math
import re
from collections import Counter
from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from itertools import chain, pairwise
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
from cipherlane_traffic.v2x import cam_topic
from cipherlane_traffic.v2x.recorded import Message, out_of_reach, vehicle_rows
from cipherlane_traffic.v2x.status import UNSAID

ODOMETRY = "nav_msgs/msg/Odometry"
POSES = ("geometry_msgs/msg/PoseStamped", "geometry_msgs/msg/PoseWithCovarianceStamped")
FIX = "sensor_msgs/msg/NavSatFix"

_NOT_VEHICLES = re.compile(r"goal|initialpose|initial_pose|target|waypoint|setpoint")
_CLOCK_RESET_NS = NS_PER_S  # a stamp that goes back by less is only late
_USE_RECEIVE = "set time: receive to go by when the messages were recorded"


def _choose_topics(bag: Bag, name: str, wanted: Sequence[str] | None) -> list[str]:
    """Those that are wanted; or else all with CAMs, or odometry, or fixes, or poses."""
    groups = [
        sorted(topic for topic, kind in bag.topics.items() if kind in kinds)
        for kinds in ((ODOMETRY,), POSES, (FIX,), cam_topic.TYPES)
    ]
    usable = [topic for group in groups for topic in group]
    for topic in wanted or ():
        if topic not in usable:
            cause = f"is {bag.topics[topic]}" if topic in bag.topics else f"is not in {name}"
            raise TrafficError(
                f"{quote(topic)} {cause}; the bag's CAM, Odometry, pose and NavSatFix topics "
                f"are: {', '.join(usable) or 'none'}",
                "traffic.topics",
            )
    poses = [topic for topic in groups[1] if not _NOT_VEHICLES.search(topic)]
    if not (chosen := list(wanted or groups[3] or groups[0] or groups[2] or poses)):
        raise FileError(
            f"{name} has no traffic: it is not a Cipherlane bag, and none of its topics "
            f"({', '.join(sorted(bag.topics)[:20])}) is CAM, Odometry, "
            "a vehicle's pose or NavSatFix"
        )
    if not wanted and len(usable) > max(len(groups[3]), 1):
        is_played = "is played" if groups[3] else "is one vehicle"
        warn_once(
            f"{name}: each of {', '.join(chosen)} {is_played}; "
            f"traffic.topics chooses among {', '.join(usable)}"
        )
    return chosen


class TopicBlocks:
    """Reads all the messages before the first step, as stamps need not be in recorded order."""

    def __init__(self, bag: Bag, entry: sources.Bag) -> None:
        self._bag = bag
        self._name = str(entry.path)
        chosen = _choose_topics(bag, self._name, entry.topics)
        self._cam_topics = [topic for topic in chosen if bag.topics[topic] in cam_topic.TYPES]
        self._topics = [topic for topic in chosen if topic not in self._cam_topics]
        self._in_degrees = {topic for topic in self._topics if bag.topics[topic] == FIX}
        self._kinds, self._max_gap_s = entry.kinds, entry.max_gap_s
        self._by_header = entry.time == "header"
        self._origin = entry.origin
        self._newest_ns: dict[str, int] = {}
        self._with_twist: set[str] = set()  # many localisers leave theirs at zero

    def blocks(self, fields: int) -> Generator[Block, None, None]:
        """Each state ends in so many zeros, for fields that are left to guests."""
        blocks = self._blocks(fields)
        if self._cam_topics:
            blocks = out_of_reach(blocks, self._max_gap_s, others=self._topics)
        yield from project(blocks, self._origin, self._name, only=self._in_degrees)

    def _blocks(self, fields: int) -> Iterator[Block]:
        previous: list[int] = []
        rows = chain(self._cam_rows(), self._rows())
        for given in whole_steps(sort_samples(from_rows(rows))):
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
            no_twist = {*self._topics} - self._with_twist
            lacks_twist = np.array([topic in no_twist for topic in samples.ids])
            samples.state[lacks_twist[samples.who], 2] = UNKNOWN_SPEED
            state = np.pad(samples.state, ((0, 0), (0, fields)))
            yield Block(steps, replace(samples, state=state).noting(), complete=False)

    def _cam_rows(self) -> Iterator[Row]:
        for row in vehicle_rows(self._cams(), self._kinds, self._name):
            self._in_degrees.add(row.vehicle)
            yield row

    def _cams(self) -> Iterator[Message]:
        types = {topic: self._bag.topics[topic] for topic in self._cam_topics}
        decoders = {
            topic: cam_topic.decoder(kind, self._bag.definitions.get(kind))
            for topic, kind in types.items()
        }
        for number, (topic, received_ns, cdr) in enumerate(self._bag.messages(types), start=1):
            if (cam := decoders[topic](cdr)) and not self._by_header:
                cam = cam._replace(clock_ms=UNSAID)
            yield Message(received_ns, number, cam.said() if cam else None)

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
        if not used and self._in_degrees <= {*self._topics}:
            kinds = f" of the kinds {', '.join(self._kinds)}" if self._cam_topics else ""
            raise TrafficError(
                f"{self._name} has no message with a position{kinds} on "
                f"{', '.join(self._cam_topics + self._topics)}",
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
