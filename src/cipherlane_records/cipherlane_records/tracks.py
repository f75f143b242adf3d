# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Says in a bag's folder that the bag holds vehicles' tracks."""

import sqlite3
from contextlib import closing
from pathlib import Path

from cipherlane_records import TOPICS

TRUTH_TOPICS = [topic.name for topic in TOPICS.values() if topic.truth]
NOTICE_FILE = "CONTAINS_VEHICLE_TRACKS.txt"

_NOTICE = """\
# This bag holds vehicles' tracks: who was where, and how fast, in plaintext.
# `cipherlane report BAG --share` writes a copy without them.
"""


def mark_tracks(bag: Path) -> None:
    """If it has ground truth: in a file that is listed first, and at the top of metadata.yaml.

    Raises OSError or sqlite3.Error.
    """
    if not any(map(_has_truth, bag.glob("*.db3"))):
        return
    (bag / NOTICE_FILE).write_text(_NOTICE, encoding="utf-8")
    if (metadata := bag / "metadata.yaml").exists():
        draft = metadata.with_suffix(".new")
        draft.write_bytes(_NOTICE.encode() + metadata.read_bytes())
        draft.replace(metadata)


def _has_truth(file: Path) -> bool:
    query = "SELECT 1 FROM messages WHERE topic_id = (SELECT id FROM topics WHERE name = ?) LIMIT 1"
    with closing(sqlite3.connect(file)) as database:
        return any(database.execute(query, (name,)).fetchone() for name in TRUTH_TOPICS)
