# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A sweep's folder: a file for each finished run, from which the sweep can go on."""

import fcntl
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cipherlane_studies.sweep.grid import Run
from cipherlane_tools.errors import UserError
from cipherlane_tools.folders import make_folder

FORMAT = 1

_MARKER = "sweep.json"
_TRAFFIC = "traffic_sha256"  # beside a summary's own keys; earlier releases did not write it


class Store:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        (folder / "runs").mkdir(exist_ok=True)

    def path(self, run: Run, suffix: str = "") -> Path:
        return self.folder / "runs" / f"{run.name}{suffix}"

    def summary(self, run: Run) -> Mapping[str, Any] | None:
        """None unless the run was finished with today's traffic files, and its file is whole."""
        summary = self._stored(run)
        return summary if summary and _has_same_traffic(summary, run) else None

    def is_outdated(self, run: Run) -> bool:
        """Whether the run was finished, but its traffic files have changed since."""
        summary = self._stored(run)
        return summary is not None and not _has_same_traffic(summary, run)

    def keep(self, run: Run, summary: Mapping[str, Any] | None, log: str) -> None:
        self.path(run, ".yaml").write_text(run.scenario, encoding="utf-8")
        self.path(run, ".log").write_text(log, encoding="utf-8")
        if summary is not None:
            text = json.dumps({**summary, _TRAFFIC: run.traffic}, indent=2)
            self.path(run, ".json").write_text(text, encoding="utf-8")

    def _stored(self, run: Run) -> Mapping[str, Any] | None:
        try:
            summary = json.loads(self.path(run, ".json").read_bytes())
        except (FileNotFoundError, ValueError):
            return None
        return summary if isinstance(summary, dict) and "sums" in summary else None


def _has_same_traffic(summary: Mapping[str, Any], run: Run) -> bool:
    return _TRAFFIC not in summary or summary[_TRAFFIC] == list(run.traffic)


@contextmanager
def open_store(folder: Path | None, label: str) -> Iterator[Store]:
    """A new or empty folder, or that of an earlier sweep. One sweep at a time may have it."""
    if folder is None or not (folder / _MARKER).is_file():
        folder = make_folder(folder, label)
        (folder / _MARKER).write_text(json.dumps({"format": FORMAT}) + "\n", encoding="utf-8")
    with (folder / _MARKER).open("r+b") as marker:
        try:
            fcntl.flock(marker, fcntl.LOCK_EX | fcntl.LOCK_NB)
            found = json.load(marker)["format"]
        except BlockingIOError:
            raise UserError(f"{folder}: another sweep is running in it") from None
        except (ValueError, KeyError, TypeError):
            raise UserError(f"{folder / _MARKER}: is not a sweep's; choose another --out") from None
        if found != FORMAT:
            raise UserError(f"{folder}: has format {found}; this Cipherlane reads {FORMAT}")
        yield Store(folder.absolute())
