# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Works out which vehicle each message is from, and when the vehicle was where it says.

A vehicle changes its id every few minutes, so that it cannot be tracked. A new id is taken for
the vehicle whose old id fell silent on the way to that place. If the old id is heard again, they
were two vehicles after all, and the new one gets a name of its own.
"""

import math
from collections import OrderedDict, deque
from collections.abc import Iterator
from typing import NamedTuple

from cipherlane_scenario.sources import KINDS
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.traces.step import UNKNOWN_SPEED
from cipherlane_traffic.v2x.status import UNSAID, Status

SILENCE_NS = 5 * NS_PER_S
"""The longest between an old id's last message and the new id's first."""

_NS_PER_MS = 1_000_000
_CLOCK_MS = 65_536  # at which generationDeltaTime wraps
_LEAST_TICK_MS = 20  # CAMs are 100 ms or more apart, so a clock that gains less is out of order
_MOST_DELAY_NS = 2 * NS_PER_S
_REPEAT_NS = 900 * _NS_PER_MS  # a sender whose clock stands repeats itself once a second
_REMEMBERED = 64
_BASELINE_NS = NS_PER_S // 2  # over which a velocity outlasts the noise of positions
_METRES_PER_DEGREE = 111_320
_MISS_M, _MISS_MPS = 4.0, 3.0  # how far from where it was due a vehicle may turn up
_SAME_PLACE_M = 1.5  # no two vehicles are so near
_OVERLAP_NS = NS_PER_S  # for which a vehicle may send under both ids
_MOVING_MPS = 2.0
_SHARPEST_TURN = 90


class Sample(NamedTuple):
    time_ns: int
    status: Status


class Sender:
    """The messages of one id."""

    def __init__(self, own_id: str, first: Sample) -> None:
        self.id = self.vehicle = own_id
        self.first = self.last = first
        self.heard_ns = first.time_ns
        self.interval_ns = NS_PER_S  # between its last two messages
        self.said_kind = first.status.kind
        self.heir: Sender | None = None  # the id under which its vehicle goes on
        self.heir_miss_m = math.inf
        self._samples = deque([first], _REMEMBERED)
        self._statuses = deque([first.status], _REMEMBERED)

    @property
    def kind(self) -> str:
        return "car" if self.said_kind == UNSAID else KINDS[int(self.said_kind)]

    @property
    def speed(self) -> float | None:
        """What it said last, or else what its positions show."""
        if self.last.status.speed != UNKNOWN_SPEED:
            return self.last.status.speed
        return abs(self._velocity()) if self.last is not self.first else None

    def repeats(self, heard_ns: int, status: Status) -> bool:
        """As when a second antenna hears a message, or another station passes it on."""
        is_soon = heard_ns - self.heard_ns < _REPEAT_NS
        return status.clock_ms != UNSAID and is_soon and status in self._statuses

    def time_of(self, heard_ns: int, status: Status) -> int:
        """The sender's clock spaces its messages, free of the delays on their way.

        That clock may be set to anything, so the receiver's places them, by the least delay yet.
        """
        if status.clock_ms == UNSAID:
            return heard_ns
        elapsed_ms = (heard_ns - self.last.time_ns) / _NS_PER_MS
        ticks_ms = int(status.clock_ms - self.last.status.clock_ms)
        ticks_ms += _CLOCK_MS * round((elapsed_ms - ticks_ms) / _CLOCK_MS)
        own_ns = self.last.time_ns + ticks_ms * _NS_PER_MS
        is_sound = abs(ticks_ms) >= _LEAST_TICK_MS and 0 <= heard_ns - own_ns <= _MOST_DELAY_NS
        return own_ns if is_sound else heard_ns

    def add(self, heard_ns: int, sample: Sample) -> None:
        self.heard_ns = heard_ns
        self._statuses.append(sample.status)
        if sample.status.kind != UNSAID:
            self.said_kind = sample.status.kind
        if sample.time_ns > self.last.time_ns:
            self.interval_ns, self.last = sample.time_ns - self.last.time_ns, sample
            self._samples.append(sample)

    def miss_m(self, other: "Sender") -> float:
        """How far the other began from where this one was then due. Infinite if it is another."""
        seconds = (other.first.time_ns - self.last.time_ns) / NS_PER_S
        if self.heir or self.last is self.first or not 0 <= seconds <= SILENCE_NS / NS_PER_S:
            return math.inf
        old, new = self.last.status, other.first.status
        kinds = {self.said_kind, other.said_kind} - {UNSAID}
        # At the edge of reception, one vehicle leaves just where an oncoming one appears.
        turn = abs((new.heading - old.heading + 180) % 360 - 180)
        has_course = all(s.heading != UNSAID and s.speed > _MOVING_MPS for s in (old, new))
        if len(kinds) > 1 or (has_course and turn > _SHARPEST_TURN):
            return math.inf
        miss_m = abs(_move(old, new) - self._velocity() * seconds)
        return miss_m if miss_m <= _MISS_M + _MISS_MPS * seconds else math.inf

    def _velocity(self) -> complex:
        until_ns = self.last.time_ns - _BASELINE_NS
        earlier = (each for each in reversed(self._samples) if each.time_ns <= until_ns)
        start = next(earlier, self._samples[0])
        return _move(start.status, self.last.status) * NS_PER_S / (self.last[0] - start[0])


class Senders:
    """Takes messages in the order in which they were heard."""

    def __init__(self, remembered_ns: int = SILENCE_NS) -> None:
        self._remembered_ns = max(remembered_ns, SILENCE_NS)
        self._by_id: OrderedDict[str, Sender] = OrderedDict()  # the longest silent first

    def __iter__(self) -> Iterator[Sender]:
        """One for each vehicle."""
        return (sender for sender in self._by_id.values() if not sender.heir)

    def hear(self, heard_ns: int, own_id: str, status: Status) -> tuple[Sender, Sample] | None:
        """None for a message that tells nothing new.

        The sender's `vehicle` may still change for SILENCE_NS.
        """
        by_id = self._by_id
        while by_id and heard_ns - next(iter(by_id.values())).heard_ns > self._remembered_ns:
            by_id.popitem(last=False)
        if (sender := by_id.get(own_id)) is None:
            sender = by_id[own_id] = Sender(own_id, Sample(heard_ns, status))
            self._name(sender)
            return sender, sender.first
        if sender.repeats(heard_ns, status):
            return None
        sample, heir = Sample(sender.time_of(heard_ns, status), status), sender.heir
        outlived_ns = sample.time_ns - heir.first.time_ns if heir else 0
        if 0 < outlived_ns <= _OVERLAP_NS and sender.heir_miss_m < _SAME_PLACE_M:
            return None
        sender.add(heard_ns, sample)
        by_id.move_to_end(own_id)
        if heir and outlived_ns > 0:
            sender.heir = None
            self._name(heir)
        return sender, sample

    def _name(self, new: Sender) -> None:
        """After the vehicle that it continues, or else after its id, which may have been used."""
        line = [new]
        while heir := line[-1].heir:
            line.append(heir)
        others = [sender for sender in self._by_id.values() if sender not in line]
        old = min(others, key=lambda sender: sender.miss_m(new), default=None)
        if old and (miss_m := old.miss_m(new)) < math.inf:
            old.heir, old.heir_miss_m, name = new, miss_m, old.vehicle
            if new.said_kind == UNSAID:
                new.said_kind = old.said_kind
        else:
            name, taken = new.id, {sender.vehicle for sender in others}
            while name in taken:
                name += "+"
        for sender in line:
            sender.vehicle = name


def _move(start: Status, end: Status) -> complex:
    """Metres east and north, for places that are near each other."""
    east = (end.longitude - start.longitude) * math.cos(math.radians(start.latitude))
    return complex(east, end.latitude - start.latitude) * _METRES_PER_DEGREE
