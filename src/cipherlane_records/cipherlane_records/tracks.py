# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Says in a bag's folder that the bag holds vehicles' tracks."""

from collections.abc import Mapping
from pathlib import Path

from cipherlane_records import TOPICS

NOTICE_FILE = "CONTAINS_VEHICLE_TRACKS.txt"

_TRUTH = {topic.name for topic in TOPICS.values() if topic.truth}
_NO_INPUT = {
    "cipherlane_msgs",
    "diagnostic_msgs",
    "rcl_interfaces",
    "rosbag2_interfaces",
    "rosgraph_msgs",
}
_NOTICE = """\
# This bag holds vehicles' tracks: who was where, and how fast, in plaintext.
# `cipherlane report BAG --share` writes a copy without them.
"""


def track_topics(topics: Mapping[str, str]) -> list[str]:
    """Of a bag's topics and their types: the ground truth, and what may be a guest's input."""
    return [
        name
        for name, kind in topics.items()
        if name in _TRUTH or kind.partition("/")[0] not in _NO_INPUT
    ]


def mark_tracks(bag: Path) -> None:
    """In a file that is listed first, and at the top of metadata.yaml. Raises OSError."""
    (bag / NOTICE_FILE).write_text(_NOTICE, encoding="utf-8")
    if (metadata := bag / "metadata.yaml").exists():
        draft = metadata.with_suffix(".new")
        draft.write_bytes(_NOTICE.encode() + metadata.read_bytes())
        draft.replace(metadata)
