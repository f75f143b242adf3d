# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The topics and message definitions of cipherlane_msgs, for use without ROS."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import yaml

if TYPE_CHECKING:
    from rosbags.typesys.store import Typestore

DEFINITIONS = Path(__file__).parent / "definitions"

FORMAT_VERSION = 2  # of RunInfo.msg


@dataclass(frozen=True)
class Topic:
    name: str  # /cipherlane/results
    type: str  # cipherlane_msgs/msg/ZoneResults
    latched: bool
    truth: bool
    writers: frozenset[str]
    readers: frozenset[str]
    feature: str | None
    """What a scenario must use, for its run to have this topic."""


def _type_name(record: str) -> str:
    return f"cipherlane_msgs/msg/{record}"


def _load_topics() -> dict[str, Topic]:
    table = yaml.safe_load((DEFINITIONS / "topics.yaml").read_text(encoding="utf-8"))
    return {
        record: Topic(
            row["topic"],
            _type_name(record),
            row.get("latched", False),
            row.get("truth", False),
            frozenset(row.get("from", ())),
            frozenset(row.get("to", ())),
            row.get("with"),
        )
        for record, row in table.items()
    }


TOPICS = _load_topics()
"""By record name, such as "ZoneResults"."""


@cache
def typestore() -> "Typestore":
    """A rosbags type store with Humble's types and ours. All callers share it."""
    # Imported here because it is slow to load, and TOPICS is of use without it.
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS2_HUMBLE)
    types = {}
    for file in sorted(DEFINITIONS.glob("msg/*.msg")):
        types.update(get_types_from_msg(file.read_text(encoding="utf-8"), _type_name(file.stem)))
    store.register(types)
    return store


def header_at(time_ns: int) -> Any:
    """A std_msgs/Header, in the coordinate frame of a scenario's positions."""
    types = typestore().types
    stamp = types["builtin_interfaces/msg/Time"](*divmod(time_ns, 10**9))
    return types["std_msgs/msg/Header"](stamp, "map")


def encode(record: str, **fields: Any) -> bytes:
    """The CDR bytes of a record, with their header."""
    store, name = typestore(), _type_name(record)
    return bytes(store.serialize_cdr(store.types[name](**fields), name, little_endian=True))


def decode(record: str, cdr: bytes) -> Any | None:
    """The record in CDR bytes, or None if they are malformed."""
    return decode_type(_type_name(record), cdr)


def decode_type(type_name: str, cdr: bytes) -> Any | None:
    """Like `decode`, for any type of Humble's or ours, such as "nav_msgs/msg/Odometry"."""
    store = typestore()
    try:
        return store.deserialize_cdr(cdr, type_name)
    except Exception:  # rosbags lets through whatever its generated code runs into
        return None
