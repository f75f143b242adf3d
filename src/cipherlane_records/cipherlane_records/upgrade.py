# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads a bag of any release as one of this release. No other code knows of earlier bags.

The scenario in a bag's RunInfo has a format of its own, which `cipherlane_scenario` upgrades.
"""

import math
import re
import struct
from collections.abc import Collection, Iterator, Mapping
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any, Protocol

from cipherlane_records import (
    FORMAT_VERSION,
    TOPICS,
    decode,
    decode_type,
    encode,
    header_at,
    typestore,
)

if TYPE_CHECKING:
    from rosbags.typesys.store import Typestore

Message = tuple[str, int, bytes]
"""Its topic, the time at which it was recorded in ns, and its CDR bytes."""

UNKNOWN_OUTCOME = 0
"""Of the RunEnd that stands in where a bag has no topic for one."""

_RUN, _END = TOPICS["RunInfo"].name, TOPICS["RunEnd"].name
_END_OF_STAMPS_NS = 2**31 * 10**9
_DEVIATIONS = {
    "ZoneResult": ("count_sd", "mean_speed_sd_mps"),
    "RegionResult": ("count_sd", "mean_speed_sd_mps"),
    "FieldResults": ("sums_sd",),
    "HardBraking": ("total_sd",),
}
_STAMPED_IN_2 = (
    *("ZoneResults", "FieldResults", "Congestion", "Queues", "Heatmap", "RegionResult"),
    *("HardBraking", "SignalPhases", "GreenWindows", "AdviceTruth", "Advisory"),
)
_CHANGED_IN_2 = {TOPICS[name].name: TOPICS[name].type for name in _STAMPED_IN_2}


class FormatError(Exception):
    """The bag has a format that this release cannot upgrade."""


class StoredBag(Protocol):
    """What `cipherlane_traffic.bags.open_bag` gives."""

    @property
    def topics(self) -> Mapping[str, str]: ...

    @property
    def definitions(self) -> Mapping[str, str]: ...

    def messages(self, topics: Collection[str]) -> Iterator[Message]: ...


def upgraded(bag: StoredBag, topics: Collection[str]) -> Iterator[Message]:
    """The bag's messages on these topics. Raises FormatError at a RunInfo of a later format."""
    from_1 = _From1(bag)
    for topic, time_ns, cdr in bag.messages(topics):
        if topic == _RUN:
            yield topic, time_ns, _with_todays_version(cdr)
        elif topic in _CHANGED_IN_2 and from_1.is_needed:
            yield topic, time_ns, from_1(_CHANGED_IN_2[topic], time_ns, cdr)
        else:
            yield topic, time_ns, cdr
    # Earlier releases did not record how a run ended. Today, a bag without that was cut short.
    if _END in topics and _END not in bag.topics:
        yield _END, 0, encode("RunEnd", outcome=UNKNOWN_OUTCOME, cause="")


def is_current(bag: StoredBag) -> bool:
    """Whether its RunInfo has today's format, so that its messages can be played as they are."""
    first = next(bag.messages([_RUN]), None)
    return first is not None and _with_todays_version(first[2]) == first[2]


def _with_todays_version(cdr: bytes) -> bytes:
    """The version comes first, after the CDR header. What follows may change with it."""
    if len(cdr) < 8:
        return cdr
    layout = "<I" if cdr[1] else ">I"
    (version,) = struct.unpack_from(layout, cdr, 4)
    if not 1 <= version <= FORMAT_VERSION:
        raise FormatError(
            f"the bag has format version {version}, and this Cipherlane reads up to version "
            f"{FORMAT_VERSION}; use the release that recorded it"
        )
    return cdr[:4] + struct.pack(layout, FORMAT_VERSION) + cdr[8:]


class _From1:
    """Gives the records of one bag the fields that format 1 lacked."""

    def __init__(self, bag: StoredBag) -> None:
        self._bag = bag
        self.is_needed = True  # until a record has only today's layout

    def __call__(self, type_name: str, time_ns: int, cdr: bytes) -> bytes:
        """Its layout tells the format, because a part of a split bag has no RunInfo to tell it."""
        try:
            old = _typestore_of_1().deserialize_cdr(cdr, type_name)
        except Exception:  # rosbags lets through whatever its generated code runs into
            self.is_needed = decode_type(type_name, cdr) is None
            return cdr
        if decode_type(type_name, cdr) is not None:
            return cdr
        number = vars(old)["round"]
        start_ns = number * self._period_ns if self._period_ns else time_ns
        if not 0 <= start_ns < _END_OF_STAMPS_NS:
            return cdr
        new = _exact(old, header=header_at(start_ns), time_s=self._times_s.get(number, math.nan))
        return bytes(typestore().serialize_cdr(new, type_name, little_endian=True))

    @cached_property
    def _period_ns(self) -> int | None:
        first = next(self._bag.messages([_RUN]), None)
        found = first and re.search(rb"^  period_ns: (\d{1,18})$", first[2], re.MULTILINE)
        return int(found[1]) if found else None

    @cached_property
    def _times_s(self) -> dict[int, float]:
        messages = self._bag.messages([TOPICS["TrafficClock"].name])
        clocks = (decode("TrafficClock", cdr) for _, _, cdr in messages)
        return {clock.round: clock.time_s for clock in clocks if clock}


def _exact(old: Any, **fields: Any) -> Any:
    """Format 1 had no noise, so each standard deviation is 0."""
    import numpy as np

    fields |= {name: value for name, value in vars(old).items() if name[0] != "_"}
    name = old.__msgtype__.rpartition("/")[2]
    for added in _DEVIATIONS.get(name, ()):
        fields[added] = np.zeros(len(old.sums)) if added == "sums_sd" else 0.0
    if name == "ZoneResults":
        fields["zones"] = list(map(_exact, old.zones))
    return typestore().types[old.__msgtype__](**fields)


@cache
def _typestore_of_1() -> "Typestore":
    from rosbags.typesys import Stores, get_typestore

    types = {}
    for name in ("ZoneResult", *_STAMPED_IN_2):
        type_name = f"cipherlane_msgs/msg/{name}"
        constants, fields = typestore().fielddefs[type_name]
        added = ("header", "time_s", *_DEVIATIONS.get(name, ()))
        types[type_name] = constants, [field for field in fields if field[0] not in added]
    store = get_typestore(Stores.EMPTY)
    store.register(types)
    return store
