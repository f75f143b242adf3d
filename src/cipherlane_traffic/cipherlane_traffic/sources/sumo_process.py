# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Finds SUMO and runs it as a child that cannot outlive us."""

import ctypes
import os
import shutil
import signal
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

from cipherlane_traffic.errors import TrafficError

_PR_SET_PDEATHSIG = 1
_MAX_MESSAGE = 600


def find_sumo(tool: str = "sumo") -> tuple[Path, dict[str, str]]:
    """The program and its environment: pip's, else that of SUMO_HOME, else the one on PATH."""
    spec = find_spec("sumo")  # not imported, because that changes our environment
    pip_homes = (spec.submodule_search_locations or []) if spec else []
    for home in filter(None, [*pip_homes, os.environ.get("SUMO_HOME")]):
        if program := shutil.which(Path(home, "bin", tool).absolute()):
            environment = {**os.environ, "SUMO_HOME": home}
            if (projections := Path(home, "data", "proj")).is_dir():
                environment["PROJ_LIB"] = environment["PROJ_DATA"] = str(projections)
            return Path(program), environment
    if program := shutil.which(tool):
        return Path(program).absolute(), dict(os.environ)
    raise TrafficError(
        "SUMO is not installed: run ./cipherlane setup or pip install eclipse-sumo==1.28.0, "
        "or set SUMO_HOME",
        "traffic.source",
    )


class Sumo:
    """A running SUMO."""

    def __init__(self, process: "subprocess.Popen[bytes]", log: Path, name: str) -> None:
        self._process = process
        self._log = log
        self._name = name

    def wait(self) -> None:
        """Waits for its end, and raises TrafficError with SUMO's own words if it failed."""
        status = self._process.wait()
        if status == 0:
            return
        _, _, errors = self._log.read_text(errors="replace").partition("Error:")
        words = errors.replace("Error:", "").replace("Quitting (on error).", "").split()
        ending = f"killed by signal {-status}" if status < 0 else f"exit status {status}"
        cause = " ".join(words)[:_MAX_MESSAGE] or ending
        raise TrafficError(f"SUMO failed on {self._name}: {cause}", "traffic.path")


@contextmanager
def run_sumo(
    arguments: Sequence[str],
    folder: Path,
    name: str,
    pass_fds: Sequence[int] = (),
    tool: str = "sumo",
) -> Iterator[Sumo]:
    """Runs a program of SUMO in `folder` until the block is left or the calling thread ends."""
    program, environment = find_sumo(tool)
    prctl = ctypes.CDLL(None).prctl
    log = folder / "stderr.log"
    try:
        with log.open("wb") as stderr:
            process = subprocess.Popen(
                [program, *arguments],
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=stderr,
                pass_fds=pass_fds,
                start_new_session=True,  # Ctrl-C is for us; SUMO would take it for a normal end
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, int(signal.SIGKILL)),
            )
    except OSError as error:
        raise TrafficError(f"cannot start {program}: {error.strerror}", "traffic.source") from None
    try:
        yield Sumo(process, log, name)
    finally:
        process.kill()
        process.wait()
