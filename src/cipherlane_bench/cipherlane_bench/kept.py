# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Finished measurements in a folder that outlasts one benchmark."""

import hashlib
import json
import os
from pathlib import Path
from typing import Any

from cipherlane_tools.errors import UserError


class Kept:
    """A file for each, so benchmarks may share the folder. Without a folder, it keeps nothing."""

    def __init__(self, folder: Path | None) -> None:
        self._folder = folder
        if folder is not None:
            try:
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise UserError(f"--keep {folder}: cannot be made: {error.strerror}") from None

    def get(self, key: str) -> Any:
        """None if it is not there."""
        if (file := self._file(key)) is None or not file.exists():
            return None
        try:
            return json.loads(file.read_bytes())
        except ValueError:
            raise UserError(f"{file}: is damaged; remove it to measure it again") from None

    def put(self, key: str, document: object) -> None:
        if (file := self._file(key)) is not None:
            part = file.with_suffix(f".{os.getpid()}.part")
            part.write_text(json.dumps(document), encoding="utf-8")
            part.replace(file)

    def _file(self, key: str) -> Path | None:
        name = hashlib.sha256(key.encode()).hexdigest()[:16]
        return self._folder and self._folder / f"{name}.json"
