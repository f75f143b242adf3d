# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The SHA-256 of a file. That of a large one is remembered, so only the first run waits for it."""

import hashlib
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from pathlib import Path

from cipherlane_traffic.caches import cache_folder
from cipherlane_traffic.progress import READING

_BLOCK_BYTES = 1 << 20
_REMEMBER_FROM_BYTES = 16 << 20


def sha256(files: Iterable[Path]) -> str:
    """Of their contents, one after the other. Raises OSError."""
    digest = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            for block in iter(partial(stream.read, _BLOCK_BYTES), b""):
                digest.update(block)
                if len(block) == _BLOCK_BYTES:
                    share = stream.tell() / (file.stat().st_size or 1)
                    READING.get()(f"Taking the digest of {file.name}", share)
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
    digest = sha256([file])
    with suppress(OSError):
        note.write_text(digest, encoding="ascii")
    return digest
