# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The folders for what is slow to work out, and can be worked out again."""

import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory


def cache_folder(name: str) -> Path:
    """One that is writable, and has no comma in its path, which SUMO could not open."""
    caches = os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    # The benchmark sets the first, to empty these caches and leave the build where it is.
    chosen = os.environ.get("CIPHERLANE_RUN_CACHE") or os.environ.get("CIPHERLANE_CACHE")
    try:
        folder = Path(chosen or f"{caches}/cipherlane", name)
        folder = folder.expanduser().absolute()
        folder.mkdir(parents=True, exist_ok=True)
        if os.access(folder, os.W_OK) and "," not in str(folder):
            return folder
    except (OSError, RuntimeError):
        pass
    return Path(_spare(name).name)


@cache
def _spare(name: str) -> "TemporaryDirectory[str]":
    """For a user whose cache cannot be used. It lasts as long as the process."""
    return TemporaryDirectory(prefix=f"cipherlane-{name}-")
