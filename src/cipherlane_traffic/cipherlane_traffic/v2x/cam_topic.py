# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A CAM as a ROS message of etsi_its_messages, whose packages need not be installed."""

import struct
from collections.abc import Callable
from functools import reduce
from typing import Any

from cipherlane_traffic.v2x.cam import Cam

TYPES = ("etsi_its_cam_msgs/msg/CAM", "etsi_its_cam_ts_msgs/msg/CAM")

_BASIC = "cam.cam_parameters.basic_container"
_MOTION = "cam.cam_parameters.high_frequency_container"
_VEHICLE = f"{_MOTION}.basic_vehicle_container_high_frequency"
_FIELDS = [
    path.split(".")
    for path in (
        "header.station_id",
        "cam.generation_delta_time",
        f"{_BASIC}.station_type",
        f"{_BASIC}.reference_position.latitude",
        f"{_BASIC}.reference_position.longitude",
        f"{_MOTION}.choice",
        f"{_VEHICLE}.heading.heading_value",
        f"{_VEHICLE}.speed.speed_value",
    )
]
"""In the order of `Cam`."""
_PLACES = "8xIHBxii13xBH2xH"
"""Where those are in the CDR of both types, from release 2.0 of the packages to 3.5."""


def from_message(message: Any) -> Cam | None:
    """By the names of its fields. One that it lacks is unavailable."""
    values = {}
    for name, path in zip(Cam._fields, _FIELDS, strict=True):
        field = reduce(lambda whole, part: getattr(whole, part, None), path, message)
        if isinstance(value := getattr(field, "value", field), int):
            values[name] = value
    return Cam(**values) if "station" in values else None


def decoder(type_name: str, definition: str | None) -> Callable[[bytes], Cam | None]:
    """For a bag's messages. Humble's sqlite3 bags have no definitions, so no names of fields."""
    if not definition:
        return _by_place
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore  # slow to import

    # rosbags lets through whatever its parser and its generated code run into.
    store = get_typestore(Stores.EMPTY)
    try:
        store.register(get_types_from_msg(definition, type_name))
    except Exception:
        return lambda _: None

    def by_name(cdr: bytes) -> Cam | None:
        try:
            return from_message(store.deserialize_cdr(cdr, type_name))
        except Exception:
            return None

    return by_name


def live_decoder(deserialize: Callable[[bytes], Any]) -> Callable[[bytes], Cam | None]:
    """rclpy takes milliseconds to make a CAM's hundreds of objects.

    So the fields are read by name only until a message has them in their usual places.
    """
    is_usual = False

    def decode(cdr: bytes) -> Cam | None:
        nonlocal is_usual
        if is_usual:
            return _by_place(cdr)
        cam = from_message(deserialize(cdr))
        is_usual = bool(cam and cam.latitude and cam == _by_place(cdr))
        return cam

    return decode


def _by_place(cdr: bytes) -> Cam | None:
    order = {b"\0\0": ">", b"\0\1": "<"}.get(cdr[:2])
    if not order or len(cdr) < struct.calcsize(order + _PLACES):
        return None
    return Cam(*struct.unpack_from(order + _PLACES, cdr))
