# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import sqlite3
from contextlib import ExitStack, closing
from threading import Event

from cipherlane_traffic.bags.growing import GrowingBag

SET_UP = """
PRAGMA journal_mode = WAL;
CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT);
CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
INSERT INTO topics VALUES (1, '/wanted', 'pkg/msg/A'), (2, '/other', 'pkg/msg/A');
"""


def test_each_committed_message_comes_once_and_the_recorder_is_not_held_up(tmp_path):
    (folder := tmp_path / "a?b#%20" / "bag").mkdir(parents=True)
    closed = Event()
    with ExitStack() as stack, closing(sqlite3.connect(folder / "bag_0.db3")) as recorder:
        recorder.executescript(SET_UP)

        def record(*times):
            rows = [(topic, time, b"cdr") for time in times for topic in (1, 2)]
            recorder.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?)", rows)

        bag = GrowingBag(folder, closed, stack)
        messages = bag.messages(["/wanted"])
        for time in (1, 2):
            record(time)
            recorder.commit()
            record(99)
            assert next(messages) == ("/wanted", time, b"cdr")
            recorder.rollback()
        record(3, 4)
        recorder.commit()
        assert recorder.execute("PRAGMA journal_mode = DELETE").fetchone() == ("delete",)
        closed.set()
        assert [time for _, time, _ in messages] == [3, 4]
        assert "metadata.yaml is missing" in bag.missing[0]
