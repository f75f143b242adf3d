# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""One run of a sweep, in a process of its own, on whichever machine it was sent to."""

import json
import os
import shutil
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cipherlane_tools.commands import status_of
from cipherlane_tools.experiments.outputs import write_json
from cipherlane_tools.experiments.runs import execute
from cipherlane_tools.processes import ending, spawn
from cipherlane_tools.sweeps.grid import Run
from cipherlane_traffic.temporary import temporary_folder

_POLL_S = 0.1
_SUMMARY = "summary.json"


class Result(NamedTuple):
    run: Run
    summary: dict[str, Any] | None
    """None if the run failed; the log's last line then says why."""
    log: str


def perform(run: Run, keep_in: Path | None, stop: threading.Event | None = None) -> Result:
    """Any thread may call it. With `keep_in`, the run's folder and bag are left there."""
    with temporary_folder("cipherlane-sweep-") as scratch:
        (scratch / "scenario.yaml").write_text(run.scenario, encoding="utf-8")
        command = [sys.executable, "-m", __name__, run.runtime, str(scratch)]
        with (
            (scratch / "run.err").open("wb") as errors,
            spawn(command, orphan_signal=signal.SIGTERM, stdout=errors, stderr=errors) as process,
        ):
            while process.poll() is None:
                if stop is not None and stop.is_set():
                    process.terminate()
                    process.wait()
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_S)
        logs = (file for file in (scratch / "run.log", scratch / "run.err") if file.exists())
        log = "".join(file.read_text(encoding="utf-8", errors="replace") for file in logs)
        if process.returncode != 0:
            told = process.returncode in (1, 2)
            return Result(run, None, log if told else f"{log}it {ending(process.returncode)}\n")
        if keep_in is not None:
            _keep(scratch / "run", keep_in)
        return Result(run, json.loads((scratch / _SUMMARY).read_bytes()), log)


def _keep(folder: Path, target: Path) -> None:
    """The target is whole or absent, as a sweep that goes on takes it for done."""
    part = target.with_suffix(".part")
    for stale in (part, target):
        shutil.rmtree(stale, ignore_errors=True)
    shutil.move(folder, part)
    part.rename(target)


def _run_here(runtime: str, scratch: Path) -> int:
    caller = os.getppid()
    try:
        outcome = execute(scratch / "scenario.yaml", [], runtime, scratch / "run")
        write_json(scratch / _SUMMARY, outcome.summary)
    finally:
        if os.getppid() != caller:  # it was killed, and the bag may hold real vehicles' tracks
            shutil.rmtree(scratch, ignore_errors=True)
    return 0


if __name__ == "__main__":
    sys.exit(status_of(lambda: _run_here(sys.argv[1], Path(sys.argv[2]))))
