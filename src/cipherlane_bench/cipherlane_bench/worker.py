# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Makes one run and measures it, in this process or in one of its own."""

import hashlib
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from cipherlane_bench.measurement import Measurement
from cipherlane_bench.usage import monitored
from cipherlane_tools import host
from cipherlane_tools.commands import status_of
from cipherlane_tools.errors import RunError
from cipherlane_tools.experiments import outputs
from cipherlane_tools.experiments.runs import execute
from cipherlane_tools.processes import ending, spawn

Record = dict[str, Any]
"""A run's `measurement`, `properties`, `build` and `folder`, in types that JSON has."""

_POLL_S = 0.1


def perform(folder: Path, runtime: str) -> Record:
    """The scenario lies beside the folder, under the same name. Raises RunError."""
    build = hashlib.sha256(Path(host.program()).read_bytes()).hexdigest()[:12]
    with monitored() as seen:
        outcome = execute(folder.with_suffix(".yaml"), [], runtime, folder)
    outputs.write_json(folder / "summary.json", outcome.summary)
    if not outcome.summary["rounds"]["wrong"]:
        shutil.rmtree(folder / "bag")  # Together they would take a gigabyte.
    return {
        "measurement": asdict(Measurement.of(outcome, seen.by_role)),
        "properties": dict(outcome.summary["properties"]),
        "build": build,
        "folder": str(folder),
    }


def simulate(
    folders: Sequence[Path], jobs: int, finished: Callable[[Path, Record | RunError], None]
) -> None:
    """Performs runs in `sim`, `jobs` at a time. None of them outlives this call."""
    waiting = list(folders)
    running: dict[Path, subprocess.Popen[bytes]] = {}
    try:
        while waiting or running:
            while waiting and len(running) < jobs:
                folder = waiting.pop(0)
                running[folder] = _start(folder)
            time.sleep(_POLL_S)
            for folder in [each for each, process in running.items() if process.poll() is not None]:
                finished(folder, _collect(folder, running.pop(folder).returncode))
    finally:
        for process in running.values():
            process.terminate()
        for process in running.values():
            process.wait()


def _start(folder: Path) -> "subprocess.Popen[bytes]":
    command = [sys.executable, "-m", __name__, str(folder)]
    same_code = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with folder.with_suffix(".err").open("wb") as errors:
        return spawn(command, orphan_signal=signal.SIGTERM, stderr=errors, env=same_code)


def _collect(folder: Path, status: int) -> Record | RunError:
    errors = folder.with_suffix(".err")
    if status != 0:
        last = errors.read_text(encoding="utf-8", errors="replace").splitlines()[-1:]
        return RunError("".join(last).removeprefix("error: ") or f"it {ending(status)}")
    errors.unlink()
    record: Record = json.loads((folder / "record.json").read_bytes())
    return record


def _main(folder: Path) -> int:
    record = perform(folder, "sim")
    (folder / "record.json").write_text(json.dumps(record), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(status_of(lambda: _main(Path(sys.argv[1]))))
