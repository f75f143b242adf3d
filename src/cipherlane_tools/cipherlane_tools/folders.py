# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Output folders. Nothing that exists is ever overwritten."""

import os
import re
import time
from itertools import count
from pathlib import Path

from cipherlane_tools.errors import UserError


def check_free(folder: Path) -> None:
    """Raises UserError unless the folder is empty or can be made. Changes nothing."""
    try:
        nearest = next(p for p in (folder, *folder.absolute().parents) if os.path.lexists(p))
        if not nearest.is_dir():
            raise UserError(f"{nearest}: is not a folder; choose another --out")
        if nearest == folder and any(folder.iterdir()):
            raise UserError(
                f"{folder}: is not empty and is never overwritten; choose another --out"
            )
        if not os.access(nearest, os.W_OK | os.X_OK):
            raise UserError(f"{nearest}: is not writable; choose another --out")
    except OSError as error:
        raise UserError(f"{folder}: cannot be used: {error.strerror}") from None


def make_folder(folder: Path | None, label: str) -> Path:
    """Makes the given folder, or else a new one that is named after the label and the time."""
    try:
        if folder is not None:
            check_free(folder)
            folder.mkdir(parents=True, exist_ok=True)
            return folder.absolute()
        while True:
            folder = unused_name(label)
            folder.parent.mkdir(parents=True, exist_ok=True)
            try:
                folder.mkdir()
                return folder
            except FileExistsError:
                continue  # Another run took the name in the meantime.
    except OSError as error:
        raise UserError(f"{folder}: cannot be made: {error.strerror}") from None


def unused_name(label: str) -> Path:
    """A default output folder, not yet made: under $CIPHERLANE_RUNS, else under ./runs."""
    runs = Path(os.environ.get("CIPHERLANE_RUNS") or "runs").absolute()
    words = re.sub(r"[^\w-]+", "_", label)[:50].strip("_-") or "run"
    name = f"{words}-{time.strftime('%Y%m%d-%H%M%S')}"
    candidates = (runs / (name if n == 1 else f"{name}-{n}") for n in count(1))
    return next(folder for folder in candidates if not os.path.lexists(folder))
