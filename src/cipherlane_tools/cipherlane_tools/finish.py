# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The end of a run: its outputs, its headline and its exit status."""

from __future__ import annotations

import atexit
import gc
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from threading import Event, Thread
from typing import TYPE_CHECKING, Any

from cipherlane_records import typestore
from cipherlane_tools import terminal
from cipherlane_tools.errors import UserError
from cipherlane_tools.progress import watching
from cipherlane_traffic.progress import Watcher, unwatched

if TYPE_CHECKING:  # `report` also runs where nothing is installed that a run needs
    from cipherlane_tools.analysis.reading.run import Run
    from cipherlane_tools.prepare import PreparedRun


class HeadStart:
    """Reads a bag on another thread while it is written. That would disturb a run in real time."""

    def __init__(self, run: PreparedRun) -> None:
        self._run, self._closed = run, Event()
        self._thread = Thread(target=self._follow, daemon=True)
        self._watch: Watcher = unwatched
        self._read: Run | None = None

    def begin(self) -> None:
        import_module("cipherlane_tools.analysis.page.one_run")
        typestore()
        if self._run.scenario.record.storage == "sqlite3":  # Any other bag is written anew.
            self._thread.start()

    def end(self) -> Run | None:
        """Call it once the bag is closed. None if that has yet to be read."""
        with watching() as self._watch:
            self._closed.set()
            if self._thread.is_alive():
                self._thread.join()
        return self._read

    def _follow(self) -> None:
        from cipherlane_tools.analysis.reading.runs import follow_run

        with suppress(UserError, OSError):  # which a reading of the closed bag will explain
            self._read = follow_run(self._run.bag, self._closed, lambda *at: self._watch(*at))


def finish_run(run: PreparedRun, read: Run | None = None) -> int:
    """Writes the outputs, prints the headline and the paths, and returns the exit status."""
    summary = report([run.bag], run.out, read=read)
    terminal.say(f"  {run.bag}")
    return exit_status(summary)


def report(bags: Sequence[Path], out: Path, **options: Any) -> Mapping[str, Any]:
    """Writes the outputs of some bags into `out`, prints the headline and returns the summary."""
    from cipherlane_tools import analysis  # slow to import, and nothing else needs it

    # Python would take every chart and record apart as it exits: a tenth of a small report's time.
    atexit.register(gc.freeze)
    try:
        with watching() as watch:
            summary = analysis.write_outputs(bags, out, watch=watch, **options)
    except OSError as error:
        raise UserError(f"{error.filename or out}: {error.strerror}") from None
    terminal.say(f"\n{analysis.headline(summary).rstrip()}\n")
    names = ["report.html", "summary.json"]
    names += [run["folder"] for run in summary["runs"]] if "runs" in summary else ["zones.csv"]
    names += ["bag"] if summary.get("shared") and options.get("share") else []
    names += ["figures", "tables"] if options.get("export") else []
    terminal.say("\n".join(["Results:", *(f"  {out / name}" for name in names)]))
    return summary


def exit_status(summary: Mapping[str, Any]) -> int:
    """1, with a message, if a decrypted sum was wrong; else 0."""
    sums = summary["sums"]
    if not sums["wrong"]:
        return 0
    terminal.fail(f"{sums['wrong']} of {sums['checked']} checked rounds have a wrong sum")
    return 1
