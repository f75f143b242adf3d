# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The bag of a run that is still going on."""

import sqlite3
from collections.abc import Collection, Iterator
from contextlib import ExitStack, closing, suppress
from functools import cached_property
from pathlib import Path
from threading import Event
from typing import Any

from cipherlane_records.upgrade import Message
from cipherlane_traffic.bags.bag import Bag, open_bag

_POLL_S = 0.25
_BYTES_A_LOOK = 2**21
_AFTER = """
SELECT messages.id, name, timestamp, data FROM messages CROSS JOIN topics ON topics.id = topic_id
WHERE messages.id > ? AND name IN ({}) ORDER BY messages.id
"""


class GrowingBag:
    """Gives messages as they are committed. All else waits for `closed`, and is the whole bag's."""

    def __init__(self, folder: Path, closed: Event, stack: ExitStack) -> None:
        self._file = folder.absolute() / f"{folder.name}_0.db3"
        self._closed, self._stack = closed, stack

    def __getattr__(self, name: str) -> Any:
        return getattr(self._whole, name)

    @property
    def size(self) -> int:
        return self._file.stat().st_size

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        done = -1
        while not self._closed.is_set():
            rows = self._look(list(topics), done)
            yield from (row[1:] for row in rows)
            done = rows[-1][0] if rows else done
            if sum(len(row[3]) for row in rows) <= _BYTES_A_LOOK:
                self._closed.wait(_POLL_S)
        yield from self._whole.messages(topics, after=done)

    @cached_property
    def _whole(self) -> Bag:
        self._closed.wait()
        return self._stack.enter_context(open_bag(self._file.parent))

    def _look(self, topics: list[str], after: int) -> list[tuple[int, str, int, bytes]]:
        """Only briefly, since the recorder cannot empty its log while that is being read.

        Without a log, a reader would lock the recorder out. What goes wrong shows in the whole bag.
        """
        rows, size = [], 0
        query, uri = _AFTER.format(",".join("?" * len(topics))), f"{self._file.as_uri()}?mode=ro"
        if Path(f"{self._file}-wal").exists():
            with suppress(sqlite3.Error), closing(sqlite3.connect(uri, uri=True)) as database:
                for row in database.execute(query, [after, *topics]):
                    rows.append(row)
                    if (size := size + len(row[3])) > _BYTES_A_LOOK:
                        break
        return rows
