# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import sqlite3
from contextlib import closing
from types import SimpleNamespace

from cipherlane_tools.closing import close_bag

STAMPED_BEFORE_1970 = """
CREATE TABLE topics(id INTEGER PRIMARY KEY, name TEXT, type TEXT);
CREATE TABLE messages(id INTEGER PRIMARY KEY, topic_id INTEGER, timestamp INTEGER, data BLOB);
INSERT INTO topics VALUES (1, '/a', 'std_msgs/msg/Empty');
INSERT INTO messages VALUES (1, 1, -5, x'0001000000');
"""


def test_a_bag_that_mcap_cannot_hold_stays_in_sqlite(tmp_path, capfd):
    (bag := tmp_path / "bag").mkdir()
    with closing(sqlite3.connect(bag / "bag_0.db3")) as database:
        database.executescript(STAMPED_BEFORE_1970)
    scenario = SimpleNamespace(record=SimpleNamespace(storage="mcap"))
    close_bag(SimpleNamespace(bag=bag, scenario=scenario), None, stopped=False)
    assert "the bag stays in SQLite: MCAP cannot hold" in capfd.readouterr().err
    assert list(tmp_path.glob("*/bag_0.*")) == [bag / "bag_0.db3"]
