# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Adds to a run's bag how the run ended, which is known only once its recorder has gone."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import yaml

from cipherlane_records import TOPICS, encode, typestore
from cipherlane_records.tracks import mark_tracks, track_topics

_END = TOPICS["RunEnd"]


def record_end(bag: Path, failure: object, *, stopped: bool) -> None:
    """A bag that cannot take it, as on a full disk, reads as that of a run that was cut short."""
    outcomes = typestore().types[_END.type]
    if failure is not None:
        name, cause = "FAILED", str(failure)
    elif stopped:
        name, cause = "STOPPED", "it was told to stop"
    else:
        name, cause = "FINISHED", ""
    cdr = encode("RunEnd", outcome=getattr(outcomes, name), cause=cause)
    with suppress(OSError, sqlite3.Error, yaml.YAMLError, KeyError, TypeError):
        for file in bag.glob("*.db3"):
            if _append(file, cdr):
                _count(bag / "metadata.yaml")
    with suppress(OSError, sqlite3.Error):
        if any(map(_has_tracks, bag.glob("*.db3"))):
            mark_tracks(bag)


def _has_tracks(file: Path) -> bool:
    query = "SELECT 1 FROM messages WHERE topic_id = (SELECT id FROM topics WHERE name = ?) LIMIT 1"
    with closing(sqlite3.connect(file)) as database:
        names = track_topics(dict(database.execute("SELECT name, type FROM topics")))
        return any(database.execute(query, (name,)).fetchone() for name in names)


def _append(file: Path, cdr: bytes) -> bool:
    with closing(sqlite3.connect(file)) as database, database:
        added = database.execute(
            "INSERT INTO messages (topic_id, timestamp, data) "
            "SELECT id, (SELECT max(timestamp) FROM messages), ? FROM topics WHERE name = ?",
            (cdr, _END.name),
        )
        return added.rowcount == 1


def _count(file: Path) -> None:
    document = yaml.safe_load(file.read_bytes())
    bag = document["rosbag2_bagfile_information"]
    topics = bag["topics_with_message_count"]
    ours = [topic for topic in topics if topic["topic_metadata"]["name"] == _END.name]
    for part in (bag, *bag["files"], *ours):
        part["message_count"] += 1
    draft = file.with_suffix(".new")
    draft.write_text(yaml.safe_dump(document, sort_keys=False), encoding="utf-8")
    draft.replace(file)
