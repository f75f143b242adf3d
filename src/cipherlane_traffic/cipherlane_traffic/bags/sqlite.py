# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A .db3 file, also with a killed recorder's last commits in a write-ahead log."""

import shutil
import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, suppress
from functools import cached_property
from pathlib import Path

from cipherlane_records.upgrade import Message
from cipherlane_traffic.bags.salvage import Pages, Salvage
from cipherlane_traffic.bags.storage import Note, scratch_folder

_LOGS = ("-wal", "-journal")
_DAMAGE = (sqlite3.Error, UnicodeDecodeError)  # SQLite's message may quote the damaged bytes
_DEFINITIONS = """
SELECT topic_type, encoded_message_definition FROM message_definitions WHERE encoding = 'ros2msg'
AND typeof(topic_type) = 'text' AND typeof(encoded_message_definition) = 'text'
"""


class Sqlite:
    """Reads through SQLite for as long as that works, and from the bare pages after that."""

    def __init__(self, path: Path, note: Note, stack: ExitStack) -> None:
        self._note = note
        self._database: sqlite3.Connection | None = None
        self._pages = Pages(stack.enter_context(path.open("rb")))
        path = path.resolve()
        logs = [Path(f"{path}{suffix}") for suffix in _LOGS]
        logs = [log for log in logs if log.exists() and log.stat().st_size > 0]
        if not self._pages.size:
            note("is empty or no SQLite file")
            rows = []
        elif self._pages.cut and not logs:  # SQLite would fill a partial page with zeros
            size, read = path.stat().st_size, self._pages.count * self._pages.size
            end = size if size - read < self._pages.size else read
            note(f"is cut short at {end} bytes; what came later is lost")
            rows = self._salvage.topics
        else:
            try:
                database = _connect(path, logs, stack)
                rows = database.execute("SELECT id, name, type FROM topics").fetchall()
                if any(tuple(map(type, row)) != (int, str, str) for row in rows):
                    raise sqlite3.DataError("a topic has no number, name or type")
                self._database = database
            except _DAMAGE as error:
                self._note_damage(error)
                rows = self._salvage.topics
        self._names = {key: name for key, name, _ in rows}
        self.topics = {name: kind for _, name, kind in rows}
        self.definitions: dict[str, str] = {}
        if self._database:
            with suppress(*_DAMAGE):  # Humble's own bags have no such table.
                self.definitions = dict(self._database.execute(_DEFINITIONS))

    def messages(self, topics: Collection[str], done: int = -1) -> Iterator[Message]:
        """Those with a higher id than `done`."""
        if not (wanted := {key: name for key, name in self._names.items() if name in topics}):
            return
        if self._database:
            query = (
                "SELECT id, topic_id, CAST(timestamp AS INTEGER), ifnull(CAST(data AS BLOB), x'') "
                f"FROM messages WHERE id > ? AND topic_id IN ({','.join('?' * len(wanted))}) "
                "ORDER BY id"
            )
            try:
                for number, key, time_ns, data in self._database.execute(query, [done, *wanted]):
                    if not (type(number) is type(time_ns) is int and key in wanted):
                        raise sqlite3.DataError("a message has no number, topic or time")
                    done = number
                    yield wanted[key], time_ns, data
                return
            except _DAMAGE as error:
                self._note_damage(error)
        for number, key, time_ns, data in self._salvage.messages():
            if number > done and key in wanted:
                yield wanted[key], time_ns, data

    @cached_property
    def _salvage(self) -> Salvage:
        return Salvage(self._pages)

    def _note_damage(self, error: Exception) -> None:
        self._note(f"is damaged ({error}); only its whole records were read")


def _connect(path: Path, logs: list[Path], stack: ExitStack) -> sqlite3.Connection:
    uri = f"{path.as_uri()}?immutable=1"
    if logs:  # SQLite writes while it replays a log, so it gets a copy
        folder = scratch_folder(stack)
        for file in (path, *logs):
            shutil.copyfile(file, folder / file.name)
        uri = (folder / path.name).as_uri()
    database = sqlite3.connect(uri, uri=True, check_same_thread=False)
    stack.callback(database.close)
    database.set_authorizer(_refuse_views)
    return database


def _refuse_views(*request: object) -> int:
    """A view in place of a table is a program of the file's, and need never end."""
    *_, view = request
    return sqlite3.SQLITE_OK if view is None else sqlite3.SQLITE_DENY
