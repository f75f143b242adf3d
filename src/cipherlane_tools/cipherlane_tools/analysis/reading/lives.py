# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A role's statuses. Its counters start again when it does, so they are added over its lives."""

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

Status = Any  # a RoleStatus

_SENT_COUNTER = {"fleet": "uplink_bytes", "vehicle": "uplink_bytes", "rsu": "downlink_bytes"}
# Of these, every value is kept, and not only the last.
_OVER_TIME = ("uplink_bytes", "downlink_bytes", "busy_us", "air_us_")
# Only a restart makes one of these fall, or a count of drops.
_RISING = ("uplink_packets", "sums_decrypted", "trials")
# These say how things stand, and are no totals.
_LEVELS = ("links", "vehicles", "waiting_to_join", "waiting_for_turn", "public_key_bytes")


@dataclass
class _Life:
    start_ns: int
    end_ns: int
    first: Status
    status: Status  # the last
    history: list[tuple[int, dict[str, int]]] = field(default_factory=list)


class Lives:
    """Of one role."""

    def __init__(self) -> None:
        self._by_bag: dict[Hashable, list[_Life]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._distinct())

    def add(self, bag: Hashable, time_ns: int, status: Status) -> None:
        lives = self._by_bag[bag]
        if not lives or (time_ns >= lives[-1].end_ns and _fell(lives[-1].status, status)):
            lives.append(_Life(time_ns, time_ns, status, status))
        life = lives[-1]
        if time_ns < life.start_ns:
            life.start_ns, life.first = time_ns, status
        if time_ns >= life.end_ns:
            life.end_ns, life.status = time_ns, status
        kept = {c.name: c.value for c in status.counters if c.name.startswith(_OVER_TIME)}
        life.history.append((time_ns, kept))

    def status(self) -> Status:
        """The last one, with the totals of all lives."""
        statuses = [life.status for life in self._distinct()]
        return replace(
            statuses[-1],
            counters=_add_up(each for status in statuses for each in status.counters),
            drops=_add_up(each for status in statuses for each in status.drops),
        )

    def bytes_sent(self) -> list[tuple[int, int]]:
        """The time of each status, and the bytes put on the air until then."""
        return self.over_time(_SENT_COUNTER.get(self._distinct()[-1].status.role, ""))

    def over_time(self, counter: str) -> list[tuple[int, int]]:
        """The time of each status, and the counter's total until then. Empty if it has none."""
        lives = self._distinct()
        if not any(counter in values for life in lives for _, values in life.history):
            return []
        series: list[tuple[int, int]] = []
        for life in lives:
            before = series[-1][1] if series else 0
            series += sorted((at, before + values.get(counter, 0)) for at, values in life.history)
        return series

    def _distinct(self) -> list[_Life]:
        """In order. What several recorders heard of one life, at once or in turn, is joined."""
        heard = [(bag, life) for bag, lives in self._by_bag.items() for life in lives]
        distinct: list[tuple[Hashable, _Life]] = []
        for bag, life in sorted(heard, key=lambda each: each[1].start_ns):
            if not distinct or distinct[-1][0] == bag or not _goes_on(distinct[-1][1], life):
                distinct.append((bag, life))
            elif life.end_ns > (known := distinct[-1][1]).end_ns:
                earlier = [each for each in known.history if each[0] < life.start_ns]
                distinct[-1] = bag, replace(life, history=earlier + life.history)
        return [life for _, life in distinct]


def _fell(before: Status, after: Status) -> bool:
    drops_before, drops_after = (sum(each.value for each in s.drops) for s in (before, after))
    return _rising(after) < _rising(before) or drops_after < drops_before


def _goes_on(known: _Life, later: _Life) -> bool:
    """Drops cannot tell: a socket has no status until it has some."""
    return later.start_ns <= known.end_ns or 0 < _rising(known.status) <= _rising(later.first)


def _rising(status: Status) -> int:
    return sum(each.value for each in status.counters if each.name in _RISING)


def _add_up(counters: Iterable[Any]) -> list[Any]:
    totals: dict[str, Any] = {}
    for each in counters:
        before = totals[each.name].value if each.name in totals and each.name not in _LEVELS else 0
        totals[each.name] = replace(each, value=before + each.value)
    return list(totals.values())
