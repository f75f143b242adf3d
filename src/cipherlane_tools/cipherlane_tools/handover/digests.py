# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The SHA-256 of a file. That of a large one is remembered, so only the first run waits for it."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from cipherlane_tools import terminal
from cipherlane_traffic.caches import cache_folder

_BLOCK_BYTES = 1 << 20
_REMEMBER_FROM_BYTES = 16 << 20
_TELL_FROM_BYTES = 1 << 30


def sha256(files: Iterable[Path]) -> str:
    """Of their contents, one after the other. Raises OSError."""
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
                digest.update(block)
    return digest.hexdigest()


def digest_of(file: Path) -> str:
    """Raises OSError."""
    found = file.stat()
    if found.st_size < _REMEMBER_FROM_BYTES:
        return sha256([file])
    # Unlike the time of modification, no program can set the time of the last change back.
    state = (file, found.st_ino, found.st_size, found.st_mtime_ns, found.st_ctime_ns)
    note = cache_folder("digests") / hashlib.sha256(ascii(state).encode()).hexdigest()
    with suppress(OSError, ValueError):
        if len(digest := note.read_text(encoding="ascii")) == 64:
            return digest
    if found.st_size >= _TELL_FROM_BYTES:
        terminal.say(f"Reading {file} for its digest, once")
    digest = sha256([file])
    with suppress(OSError):
        note.write_text(digest, encoding="ascii")
    return digest
