# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A role's statuses. Its counters start again when it does, so they are added over its lives."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any

Status = Any  # a RoleStatus

_SENT_COUNTER = {"fleet": "uplink_bytes", "vehicle": "uplink_bytes", "rsu": "downlink_bytes"}
# Every role has one of these, and only a restart makes it fall.
_RISING = ("uplink_packets", "sums_decrypted", "trials")
# These say how things stand, and are no totals.
_LEVELS = ("links", "vehicles", "waiting_to_join", "public_key_bytes")


@dataclass
class _Life:
    start_ns: int
    end_ns: int
    status: Status  # the last
    bytes_sent: list[tuple[int, int]] = field(default_factory=list)


class Lives:
    """Of one role."""

    def __init__(self) -> None:
        self._by_bag: dict[Hashable, list[_Life]] = defaultdict(list)

    def __len__(self) -> int:
        return len(self._distinct())

    def add(self, bag: Hashable, time_ns: int, status: Status) -> None:
        lives = self._by_bag[bag]
        if not lives or (
            time_ns >= lives[-1].end_ns and _rising(status) < _rising(lives[-1].status)
        ):
            lives.append(_Life(time_ns, time_ns, status))
        life = lives[-1]
        life.start_ns = min(life.start_ns, time_ns)
        if time_ns >= life.end_ns:
            life.end_ns, life.status = time_ns, status
        sent = _SENT_COUNTER.get(status.role)
        life.bytes_sent += [(time_ns, each.value) for each in status.counters if each.name == sent]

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
        series: list[tuple[int, int]] = []
        for life in self._distinct():
            before = series[-1][1] if series else 0
            series += [(time_ns, before + sent) for time_ns, sent in sorted(life.bytes_sent)]
        return series

    def _distinct(self) -> list[_Life]:
        """In order. Where several recorders heard one life, the one that heard its end counts."""
        heard = [(bag, life) for bag, lives in self._by_bag.items() for life in lives]
        distinct: list[tuple[Hashable, _Life]] = []
        for bag, life in sorted(heard, key=lambda each: each[1].start_ns):
            if not distinct or distinct[-1][0] == bag or life.start_ns > distinct[-1][1].end_ns:
                distinct.append((bag, life))
            elif life.end_ns > distinct[-1][1].end_ns:
                distinct[-1] = bag, life
        return [life for _, life in distinct]


def _rising(status: Status) -> int:
    return sum(each.value for each in status.counters if each.name in _RISING)


def _add_up(counters: Iterable[Any]) -> list[Any]:
    totals: dict[str, Any] = {}
    for each in counters:
        before = totals[each.name].value if each.name in totals and each.name not in _LEVELS else 0
        totals[each.name] = replace(each, value=before + each.value)
    return list(totals.values())
