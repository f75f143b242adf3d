# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Serialized messages from one rosbag2 bag, which is never written to.

sqlite3 files are read directly, because a killed recorder leaves no metadata.yaml and its last
commits in a write-ahead log. Every other kind of storage goes through `rosbags`.
"""

from __future__ import annotations

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol

import yaml

from cipherlane_tools.errors import UserError

Message = tuple[str, int, bytes]  # topic, time in ns, CDR

_SUFFIXES = (".db3", ".mcap")
_SQLITE_LOGS = ("-wal", "-journal")
_SQLITE_MIN_PAGE = 512


class Storage(Protocol):
    """One file of a bag, or a whole bag."""

    def messages(self, topics: Collection[str]) -> Iterator[Message]: ...


@contextmanager
def open_bag(path: Path, required_topic: str) -> Iterator[list[Storage]]:
    """Opens a bag's folder, one of its files, or the folder of a run that holds `bag/`."""
    with ExitStack() as stack:
        try:
            storages = _open(path, required_topic, stack)
        except OSError as error:
            raise UserError(f"{path}: cannot be read: {error.strerror or error}") from None
        yield storages


def foreign_bag(path: Path, required_topic: str) -> UserError:
    return UserError(f"{path}: not a Cipherlane bag: it has no message on {required_topic}")


def damaged(path: Path, cause: object) -> UserError:
    return UserError(f"{path}: the bag is damaged or cut short ({' '.join(str(cause).split())})")


def _open(path: Path, required_topic: str, stack: ExitStack) -> list[Storage]:
    if not path.exists():
        raise UserError(f"{path}: no such file or folder")
    if not path.is_dir():
        if path.suffix not in _SUFFIXES:
            raise UserError(f"{path}: not a bag: expected a folder, a .db3 or an .mcap file")
        return [_open_file(path, stack)]

    files = sorted((file for file in path.iterdir() if file.suffix in _SUFFIXES), key=_split_order)
    if metadata := _read_metadata(path):
        topics, listed, compressed = metadata
        if required_topic not in topics:
            raise foreign_bag(path, required_topic)
        if missing := [name for name in listed if not (path / name).exists()]:
            raise damaged(path, f"metadata.yaml lists {missing[0]}, which is missing")
        if compressed:
            return [_Rosbags(path, stack)]
    if files:
        return [_open_file(file, stack) for file in files]
    if (path / "bag").is_dir():
        return _open(path / "bag", required_topic, stack)
    raise UserError(f"{path}: not a bag: the folder holds no .db3 or .mcap file")


def _open_file(path: Path, stack: ExitStack) -> Storage:
    return _Sqlite(path, stack) if path.suffix == ".db3" else _Rosbags(path, stack)


def _split_order(file: Path) -> tuple[list[int], str]:
    """Puts bag_2.db3 before bag_10.db3."""
    return [int(number) for number in re.findall(r"[0-9]+", file.stem)], file.name


def _read_metadata(folder: Path) -> tuple[set[str], list[str], bool] | None:
    """The topics, the files and whether they are compressed; None if missing or half written."""
    try:
        bag = yaml.safe_load((folder / "metadata.yaml").read_bytes())["rosbag2_bagfile_information"]
        return (
            {topic["topic_metadata"]["name"] for topic in bag["topics_with_message_count"]},
            [Path(name).name for name in bag["relative_file_paths"]],
            str(bag.get("compression_mode") or "none").lower() != "none",
        )
    except (FileNotFoundError, yaml.YAMLError, KeyError, TypeError):
        return None


class _Sqlite:
    def __init__(self, path: Path, stack: ExitStack) -> None:
        self._path = path
        logs = [Path(f"{path.resolve()}{suffix}") for suffix in _SQLITE_LOGS]
        logs = [log for log in logs if log.exists() and log.stat().st_size > 0]
        if logs:
            # SQLite writes while it replays a log, so it gets a copy.
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="cipherlane-")))
            for file in (path.resolve(), *logs):
                shutil.copyfile(file, folder / file.name)
            uri = (folder / path.resolve().name).as_uri()
        else:
            _refuse_partial_page(path)
            uri = f"{path.resolve().as_uri()}?immutable=1"
        try:
            self._database = sqlite3.connect(uri, uri=True)
            stack.callback(self._database.close)
            self._topics: dict[int, str] = dict(
                self._database.execute("SELECT id, name FROM topics")
            )
        except sqlite3.Error as error:
            raise damaged(path, error) from None

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        wanted = [key for key, name in self._topics.items() if name in topics]
        query = (
            "SELECT topic_id, timestamp, data FROM messages "
            f"WHERE topic_id IN ({','.join('?' * len(wanted))}) ORDER BY id"
        )
        try:
            for key, time_ns, data in self._database.execute(query, wanted):
                yield self._topics[key], time_ns, data
        except sqlite3.Error as error:
            raise damaged(self._path, error) from None


def _refuse_partial_page(path: Path) -> None:
    """SQLite notices missing pages, but fills a partial last page with zeros."""
    with path.open("rb") as file:
        header = file.read(18)
    if not header.startswith(b"SQLite format 3\0"):
        raise damaged(path, "not an SQLite file")
    page = int.from_bytes(header[16:], "big")
    page = 65536 if page == 1 else max(page, _SQLITE_MIN_PAGE)
    if (size := path.stat().st_size) % page:
        raise damaged(path, f"{size} bytes are not a whole number of {page}-byte pages")


class _Rosbags:
    """What `rosbags` raises on a damaged file depends on the storage and the compression."""

    def __init__(self, path: Path, stack: ExitStack) -> None:
        from rosbags.rosbag2 import Reader  # slow to import, and most bags do without

        self._path = path
        try:
            self._reader = stack.enter_context(Reader(path))
        except PermissionError:
            raise
        except Exception as error:
            raise damaged(path, error) from None

    def messages(self, topics: Collection[str]) -> Iterator[Message]:
        wanted = [each for each in self._reader.connections if each.topic in topics]
        if not wanted:  # to `rosbags`, no connection means all of them
            return
        try:
            for connection, time_ns, data in self._reader.messages(wanted):
                yield connection.topic, time_ns, bytes(data)
        except Exception as error:
            raise damaged(self._path, error) from None
