# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What this package means for the user's eyes: one exception, and warnings."""

import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

WARNED = "CIPHERLANE_WARNED"
"""A variable with the checksums of the latest warnings, which child processes inherit."""

_MOST_WARNED = 100
_NOTED: ContextVar[list[str]] = ContextVar("noted")


class TrafficError(Exception):
    """Traffic that cannot be used. The message is one line, and does not repeat `key`.

    `key` names the scenario key at fault, such as "traffic.path", if there is one.
    """

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


class FileError(TrafficError):
    """A fault in the files that a source's `path` names."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "traffic.path")


def unreadable(path: object, error: Exception) -> FileError:
    return FileError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}")


@contextmanager
def blame(key: str) -> Iterator[None]:
    """Moves a source's errors, which know only `traffic`, to the key of its entry."""
    try:
        yield
    except TrafficError as error:
        section, dot, rest = (error.key or "").partition(".")
        if section == "traffic":
            error.key = key + dot + rest
        raise


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def warn_once(message: str) -> None:
    """However often the traffic is read, here or by a conductor that starts later."""
    if message not in (noted := _NOTED.get([])):
        noted.append(message)
    given = os.environ.get(WARNED, "").split()
    if (checksum := f"{zlib.crc32(ascii(message).encode()):x}") not in given:
        os.environ[WARNED] = " ".join([*given, checksum][-_MOST_WARNED:])
        warn(message)


@contextmanager
def noting_warnings() -> Iterator[list[str]]:
    """Collects what `warn_once` is given meanwhile, also if that has been said before."""
    noted: list[str] = []
    token = _NOTED.set(noted)
    try:
        yield noted
    finally:
        _NOTED.reset(token)
        _NOTED.get([]).extend(noted)


def quote(value: object) -> str:
    """A user's value as a message shows it: on one line, and short."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
