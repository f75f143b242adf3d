# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The folders for what is slow to work out, and can be worked out again."""

import atexit
import os
from contextlib import ExitStack, suppress
from functools import cache
from pathlib import Path

from cipherlane_traffic.temporary import temporary_folder

_MOST_BYTES = 1 << 30
_MOST_FILES = 100


def cache_folder(name: str) -> Path:
    """One that is the user's alone, and has no comma in its path, which SUMO could not open."""
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    # The benchmark sets the first, to empty these caches and leave the build where it is.
    chosen = os.environ.get("CIPHERLANE_RUN_CACHE") or os.environ.get("CIPHERLANE_CACHE")
    try:
        folder = Path(chosen or f"{caches}/cipherlane", name)
        folder = folder.expanduser().absolute()
        folder.mkdir(0o700, parents=True, exist_ok=True)
        is_ours = folder.stat().st_uid == os.getuid() and os.access(folder, os.W_OK)
        if is_ours and "," not in str(folder):
            folder.chmod(0o700)
            return folder
    except (OSError, RuntimeError):
        pass
    return _spare(name)


def make_room(folder: Path, size: int = 0) -> None:
    """For one more file of that size, by removing those that were touched longest ago."""
    found = []
    for file in folder.iterdir():
        with suppress(FileNotFoundError):
            found.append((file.stat().st_mtime_ns, file.stat().st_size, file))
    left = _MOST_BYTES - size
    for count, (_, taken, file) in enumerate(sorted(found, reverse=True), start=1):
        if (left := left - taken) < 0 or count >= _MOST_FILES:
            file.unlink(missing_ok=True)


@cache
def _spare(name: str) -> Path:
    """For a user whose cache cannot be used. It lasts as long as the process."""
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(temporary_folder(f"cipherlane-{name}-"))
