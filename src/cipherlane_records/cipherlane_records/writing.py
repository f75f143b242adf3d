# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Writes a copy of a bag in today's format, laid out as the recorder does."""

import shutil
import sqlite3
from collections import Counter
from collections.abc import Collection, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

import yaml

from cipherlane_records import DEFINITIONS, TOPICS
from cipherlane_records.tracks import mark_tracks
from cipherlane_records.upgrade import StoredBag, upgraded

_FILE = "bag_0.db3"
_SCHEMA = """
CREATE TABLE schema(schema_version INTEGER PRIMARY KEY, ros_distro TEXT NOT NULL);
INSERT INTO schema VALUES (3, 'humble');
CREATE TABLE metadata(
    id INTEGER PRIMARY KEY, metadata_version INTEGER NOT NULL, metadata TEXT NOT NULL);
CREATE TABLE topics(
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, type TEXT NOT NULL,
    serialization_format TEXT NOT NULL, offered_qos_profiles TEXT NOT NULL);
CREATE TABLE messages(
    id INTEGER PRIMARY KEY, topic_id INTEGER NOT NULL, timestamp INTEGER NOT NULL,
    data BLOB NOT NULL);
CREATE INDEX timestamp_idx ON messages (timestamp ASC);
"""
_FOREVER = {"sec": 9223372036, "nsec": 854775807}


def write_upgraded(bag: StoredBag, folder: Path, without: Collection[str] = ()) -> None:
    """Makes the new bag `folder`, with all but these topics. `ros2 bag play` can play it.

    Raises FormatError, OSError or sqlite3.Error, and then leaves no part of the copy.
    """
    topics = {name: kind for name, kind in bag.topics.items() if name not in without}
    folder.mkdir(parents=True)
    try:
        metadata = _write_messages(bag, topics, folder / _FILE)
        text = yaml.safe_dump({"rosbag2_bagfile_information": metadata}, sort_keys=False)
        (folder / "metadata.yaml").write_text(text, encoding="utf-8")
        shutil.copytree(DEFINITIONS / "msg", folder / "msg")
        mark_tracks(folder)
    except BaseException:
        shutil.rmtree(folder)
        raise


def _write_messages(bag: StoredBag, topics: Mapping[str, str], file: Path) -> dict[str, Any]:
    """Returns the metadata."""
    ids = {name: number for number, name in enumerate(topics, 1)}
    described = {
        name: {
            "name": name,
            "type": kind,
            "serialization_format": "cdr",
            "offered_qos_profiles": _qos(name),
        }
        for name, kind in topics.items()
    }
    counts = Counter[str]()
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(_SCHEMA)
        for name, columns in described.items():
            database.execute(
                "INSERT INTO topics VALUES (?, ?, ?, ?, ?)", (ids[name], *columns.values())
            )
        for topic, time_ns, cdr in upgraded(bag, topics):
            counts[topic] += 1
            database.execute(
                "INSERT INTO messages VALUES (NULL, ?, ?, ?)", (ids[topic], time_ns, cdr)
            )
        span = "SELECT IFNULL(MIN(timestamp), 0), IFNULL(MAX(timestamp), 0) FROM messages"
        first_ns, last_ns = database.execute(span).fetchone()

    def extent() -> dict[str, Any]:
        return {
            "starting_time": {"nanoseconds_since_epoch": first_ns},
            "duration": {"nanoseconds": last_ns - first_ns},
            "message_count": counts.total(),
        }

    return extent() | {
        "version": 5,
        "storage_identifier": "sqlite3",
        "compression_format": "",
        "compression_mode": "",
        "relative_file_paths": [_FILE],
        "files": [extent() | {"path": _FILE}],
        "topics_with_message_count": [
            {"topic_metadata": columns, "message_count": counts[name]}
            for name, columns in described.items()
        ],
    }


def _qos(name: str) -> str:
    """Reliable, and kept for late subscribers if the topic is latched."""
    latched = any(topic.latched for topic in TOPICS.values() if topic.name == name)
    profile = {"history": 1, "depth": 1 if latched else 1000, "reliability": 1, "liveliness": 1}
    spans = {each: dict(_FOREVER) for each in ("deadline", "lifespan", "liveliness_lease_duration")}
    rest = {"durability": 1 if latched else 2, "avoid_ros_namespace_conventions": False}
    return yaml.safe_dump([profile | spans | rest])
