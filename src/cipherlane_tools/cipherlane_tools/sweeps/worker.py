# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Does the runs of a sweep on whichever machine they were sent to."""

import json
import os
import select
import shutil
import signal
import sys
import threading
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from subprocess import PIPE, Popen
from typing import Any, NamedTuple

from cipherlane_tools.processes import ending, spawn
from cipherlane_tools.sweeps.grid import Run
from cipherlane_traffic.temporary import temporary_folder

_POLL_S = 0.1
_PACKAGES = ("cipherlane_records", "cipherlane_scenario", "cipherlane_traffic", "cipherlane_tools")


class Result(NamedTuple):
    run: Run
    summary: dict[str, Any] | None
    """None if the run failed; the log's last line then says why."""
    log: str


class Worker:
    """Does one run at a time, in a `runner` that ends with the thread which first used it."""

    def __init__(self) -> None:
        self._runner: Popen[bytes] | None = None
        self._code: list[int] = []  # that the runner has imported

    def perform(
        self, run: Run, keep_in: Path | None, stop: threading.Event | None = None
    ) -> Result:
        """With `keep_in`, the run's folder and bag are left there."""
        with temporary_folder("cipherlane-sweep-") as scratch:
            (scratch / "scenario.yaml").write_text(run.scenario, encoding="utf-8")
            status = self._ask([run.runtime, str(scratch)], stop)
            logs = (file for file in (scratch / "run.log", scratch / "run.err") if file.exists())
            log = "".join(file.read_text(encoding="utf-8", errors="replace") for file in logs)
            if status != 0:
                told = log and status in (1, 2)
                return Result(run, None, log if told else f"{log}it {ending(status)}\n")
            if keep_in is not None:
                _keep(scratch / "run", keep_in)
            return Result(run, json.loads((scratch / "summary.json").read_bytes()), log)

    def close(self) -> None:
        if self._runner is not None:
            with self._runner:
                self._runner.terminate()

    def _ask(self, request: list[str], stop: threading.Event | None) -> int:
        imported, self._code = self._code, _code_state()
        if self._runner is None or self._runner.poll() is not None or imported != self._code:
            self.close()
            self._runner = spawn(
                [sys.executable, "-m", f"{__package__}.runner"],
                orphan_signal=signal.SIGTERM,
                stdin=PIPE,
                stdout=PIPE,
                bufsize=0,
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},  # numpy's idle threads spin
            )
        requests, answers = self._runner.stdin, self._runner.stdout
        assert requests is not None
        assert answers is not None
        with suppress(BrokenPipeError):
            requests.write(f"{json.dumps(request)}\n".encode())
        while not select.select([answers], [], [], _POLL_S)[0]:
            if stop is not None and stop.is_set():
                self._runner.terminate()
                break
        return int(answers.readline() or self._runner.wait())


_thread = threading.local()


def perform_on_cluster(run: Run, keep_in: Path | None) -> Result:
    """Each of Dask's threads keeps its worker from one sweep to the next."""
    worker: Worker = vars(_thread).setdefault("worker", Worker())
    return worker.perform(run, keep_in)


def _code_state() -> list[int]:
    """Changes when Cipherlane's Python packages or its messages do."""
    found = (file for name in _PACKAGES for file in Path(str(files(name))).rglob("[!.]*"))
    return [file.stat().st_mtime_ns for file in found if file.suffix in (".py", ".msg", ".yaml")]


def _keep(folder: Path, target: Path) -> None:
    """The target is whole or absent, as a sweep that goes on takes it for done."""
    part = target.with_suffix(".part")
    for stale in (part, target):
        shutil.rmtree(stale, ignore_errors=True)
    shutil.move(folder, part)
    part.rename(target)
