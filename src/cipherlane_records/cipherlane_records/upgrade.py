# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads a bag of any release as one of this release. No other code knows of earlier bags.

The scenario in a bag's RunInfo has a format of its own, which `cipherlane_scenario` upgrades.
"""

import struct
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from cipherlane_records import FORMAT_VERSION, TOPICS, decode_type, encode, typestore

if TYPE_CHECKING:
    from rosbags.typesys.store import Typestore

Message = tuple[str, int, bytes]
"""Its topic, the time at which it was recorded in ns, and its CDR bytes."""

UNKNOWN_OUTCOME = 0
"""Of the RunEnd that stands in where a bag has no topic for one."""

_RUN, _END = TOPICS["RunInfo"].name, TOPICS["RunEnd"].name
_ADDED_IN_2 = {
    "ZoneResult": ("count_sd", "mean_speed_sd_mps"),
    "RegionResult": ("count_sd", "mean_speed_sd_mps"),
    "FieldResults": ("sums_sd",),
    "HardBraking": ("total_sd",),
}
_CHANGED_IN_2 = {
    TOPICS[name].name: name
    for name in ("ZoneResults", "RegionResult", "FieldResults", "HardBraking")
}


class FormatError(Exception):
    """The bag has a format that this release cannot upgrade."""


class StoredBag(Protocol):
    """What `cipherlane_traffic.bags.open_bag` gives."""

    @property
    def topics(self) -> Mapping[str, str]: ...

    def messages(self, topics: Collection[str]) -> Iterator[Message]: ...


def upgraded(bag: StoredBag, topics: Collection[str]) -> Iterator[Message]:
    """The bag's messages on these topics. Raises FormatError at a RunInfo of a later format."""
    for topic, time_ns, cdr in bag.messages(topics):
        if topic == _RUN:
            yield topic, time_ns, _with_todays_version(cdr)
        elif topic in _CHANGED_IN_2:
            yield topic, time_ns, _from_1(TOPICS[_CHANGED_IN_2[topic]].type, cdr)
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


def _from_1(type_name: str, cdr: bytes) -> bytes:
    """Its length tells the format, because a part of a split bag has no RunInfo to tell it."""
    try:
        old = _typestore_of_1().deserialize_cdr(cdr, type_name)
    except Exception:  # rosbags lets through whatever its generated code runs into
        return cdr
    if decode_type(type_name, cdr) is not None:
        return cdr
    return bytes(typestore().serialize_cdr(_exact(old), type_name, little_endian=True))


def _exact(old: Any) -> Any:
    """Format 1 had no noise, so each standard deviation is 0."""
    import numpy as np

    fields = {name: value for name, value in vars(old).items() if name[0] != "_"}
    name = old.__msgtype__.rpartition("/")[2]
    for added in _ADDED_IN_2.get(name, ()):
        fields[added] = np.zeros(len(old.sums)) if added == "sums_sd" else 0.0
    if name == "ZoneResults":
        fields["zones"] = list(map(_exact, old.zones))
    return typestore().types[old.__msgtype__](**fields)


@cache
def _typestore_of_1() -> "Typestore":
    from rosbags.typesys import Stores, get_typestore

    types = {}
    for name in {*_ADDED_IN_2, *_CHANGED_IN_2.values()}:
        type_name = f"cipherlane_msgs/msg/{name}"
        constants, fields = typestore().fielddefs[type_name]
        types[type_name] = constants, [f for f in fields if f[0] not in _ADDED_IN_2.get(name, ())]
    store = get_typestore(Stores.EMPTY)
    store.register(types)
    return store
