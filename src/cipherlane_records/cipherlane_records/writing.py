# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Writes a copy of a bag in today's format, with the definition of each of its types."""

import os
import shutil
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from cipherlane_records import DEFINITIONS, TOPICS, typestore
from cipherlane_records.tracks import mark_tracks, track_topics
from cipherlane_records.upgrade import FormatError, Message, StoredBag, upgraded

_LATCHED = {"/tf_static", *(topic.name for topic in TOPICS.values() if topic.latched)}
_FOREVER = {"sec": 9223372036, "nsec": 854775807}

_Topics = Sequence[Mapping[str, str]]
"""Each as metadata.yaml describes it."""


def write_upgraded(bag: StoredBag, folder: Path, storage: str = "sqlite3") -> None:
    """Makes the new bag `folder`, in one of the `STORAGES`.

    Raises FormatError, OSError or sqlite3.Error, and then leaves no part of the copy.
    """
    file, write = STORAGES[storage]
    topics = [
        {
            "name": name,
            "type": kind,
            "serialization_format": "cdr",
            "offered_qos_profiles": _qos(name),
        }
        for name, kind in bag.topics.items()
    ]
    tally = _Tally()
    folder.mkdir(parents=True)
    try:
        write(folder / file, topics, _definitions(bag), tally.count(upgraded(bag, bag.topics)))
        metadata = tally.extent() | {
            "version": 5,  # Humble reads no later one.
            "storage_identifier": storage,
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [file],
            "files": [tally.extent() | {"path": file}],
            "topics_with_message_count": [
                {"topic_metadata": topic, "message_count": tally.counts[topic["name"]]}
                for topic in topics
            ],
        }
        text = yaml.safe_dump({"rosbag2_bagfile_information": metadata}, sort_keys=False)
        (folder / "metadata.yaml").write_text(text, encoding="utf-8")
        shutil.copytree(DEFINITIONS / "msg", folder / "msg")
        if any(tally.counts[name] for name in track_topics(bag.topics)):
            mark_tracks(folder)
    except BaseException:
        shutil.rmtree(folder)
        raise


@dataclass
class _Tally:
    counts: Counter[str] = field(default_factory=Counter)
    first_ns: int = 0
    last_ns: int = 0

    def count(self, messages: Iterable[Message]) -> Iterator[Message]:
        for topic, time_ns, cdr in messages:
            self.first_ns = min(self.first_ns, time_ns) if self.counts else time_ns
            self.last_ns = max(self.last_ns, time_ns)
            self.counts[topic] += 1
            yield topic, time_ns, cdr

    def extent(self) -> dict[str, Any]:
        return {
            "starting_time": {"nanoseconds_since_epoch": self.first_ns},
            "duration": {"nanoseconds": self.last_ns - self.first_ns},
            "message_count": self.counts.total(),
        }


def _definitions(bag: StoredBag) -> dict[str, str]:
    """Ours are today's. Any other type keeps the bag's own definition, or else gets Humble's."""
    store, kinds = typestore(), dict.fromkeys(bag.topics.values())
    known = {
        kind: store.generate_msgdef(kind, ros_version=2)[0] for kind in kinds if kind in store.types
    }
    own = {k: v for k, v in bag.definitions.items() if not k.startswith("cipherlane_msgs/")}
    return known | own


def _write_sqlite(
    file: Path, topics: _Topics, definitions: Mapping[str, str], messages: Iterable[Message]
) -> None:
    from rosbags.rosbag2.storage_sqlite3 import Sqlite3Writer  # whose metadata Humble cannot read

    ids = {topic["name"]: number for number, topic in enumerate(topics, 1)}
    with closing(sqlite3.connect(file)) as database, database:
        database.executescript(Sqlite3Writer.SQLITE_SCHEMA)
        database.executemany(
            "INSERT INTO message_definitions VALUES (NULL, ?, 'ros2msg', ?, '')",
            definitions.items(),
        )
        database.executemany(
            "INSERT INTO topics VALUES (?, ?, ?, ?, ?, '')",
            ((ids[topic["name"]], *topic.values()) for topic in topics),
        )
        database.executemany(
            "INSERT INTO messages VALUES (NULL, ?, ?, ?)",
            ((ids[topic], time_ns, cdr) for topic, time_ns, cdr in messages),
        )


def _write_mcap(
    file: Path, topics: _Topics, definitions: Mapping[str, str], messages: Iterable[Message]
) -> None:
    from mcap.writer import Writer

    with file.open("wb") as stream:
        writer = Writer(stream)
        writer.start(profile="ros2")
        schemas = {
            kind: writer.register_schema(kind, "ros2msg", definitions.get(kind, "").encode())
            for kind in dict.fromkeys(topic["type"] for topic in topics)
        }
        channels = {
            topic["name"]: writer.register_channel(
                topic["name"],
                topic["serialization_format"],
                schemas[topic["type"]],
                {"offered_qos_profiles": topic["offered_qos_profiles"]},
            )
            for topic in topics
        }
        for topic, time_ns, cdr in messages:
            if time_ns < 0:
                raise FormatError(f"MCAP cannot hold a message that is stamped {time_ns} ns")
            writer.add_message(channels[topic], time_ns, cdr, publish_time=time_ns)
        writer.finish()  # type: ignore[no-untyped-call]
        stream.flush()
        os.fsync(stream.fileno())  # The original may be deleted next.


STORAGES = {"sqlite3": ("bag_0.db3", _write_sqlite), "mcap": ("bag_0.mcap", _write_mcap)}


def _qos(name: str) -> str:
    """Reliable, and kept for late subscribers if the topic is latched."""
    profile = {"history": 1, "depth": 1000, "reliability": 1, "liveliness": 1}
    spans = {each: dict(_FOREVER) for each in ("deadline", "lifespan", "liveliness_lease_duration")}
    rest = {"durability": 1 if name in _LATCHED else 2, "avoid_ros_namespace_conventions": False}
    return yaml.safe_dump([profile | spans | rest])
