# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Finds SUMO and runs it as a child that cannot outlive us."""

import os
import pickle
import re
import shutil
import subprocess
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from cipherlane_traffic import workers
from cipherlane_traffic.children import start_child
from cipherlane_traffic.errors import FileError, TrafficError

_MAX_MESSAGE = 600
_CLOSING_S, _INTERRUPTED_S = 300.0, 1.0
_INSTALL = "run ./cipherlane setup, or pip install eclipse-sumo==1.28.0 libsumo==1.28.0"
_LIBRARIES = "sudo apt-get install libatomic1 libexpat1 libgl1 libx11-6 libxext6 libxrender1"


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
    raise TrafficError(f"SUMO is not installed: {_INSTALL}, or set SUMO_HOME", "traffic.source")


def version_of(tool: str) -> tuple[int, int]:
    """Changes when the program does."""
    program = find_sumo(tool)[0].stat()
    return program.st_size, program.st_mtime_ns


class Program:
    """A running program of SUMO, or a worker."""

    def __init__(self, process: "subprocess.Popen[bytes]", log: Path, name: str) -> None:
        self._process = process
        self._log = log
        self._name = name
        self._asked = False

    def ask(self, request: object) -> Any:
        """A worker's answer. Raises TrafficError if it ends instead."""
        assert self._process.stdin
        assert self._process.stdout
        self._asked = True
        try:
            pickle.dump(request, self._process.stdin)
            self._process.stdin.flush()
            answer = pickle.load(self._process.stdout)
        except (BrokenPipeError, EOFError, pickle.UnpicklingError):
            raise self._failure() from None
        self._asked = False
        return answer

    def wait(self) -> None:
        """Waits for its end, and raises TrafficError if it failed."""
        if self._process.wait():
            raise self._failure()

    def end(self) -> None:
        """Ends a worker's input, and gives it time to leave. A step may be too long to wait for.

        Raises TrafficError if it fails only now.
        """
        with suppress(subprocess.TimeoutExpired):
            self._process.communicate(timeout=_INTERRUPTED_S if self._asked else _CLOSING_S)
        if not self._asked:
            self._process.kill()
            self.wait()

    def _failure(self) -> TrafficError:
        """In SUMO's own words, if it had any."""
        status = self._process.wait()
        log = self._log.read_text(errors="replace")
        if lacking := re.search(r"(?:shared libraries|ImportError): (\S+\.so[.\d]*):", log):
            advice = f"on Debian or Ubuntu, run: {_LIBRARIES}"
            return TrafficError(f"SUMO cannot load {lacking[1]}; {advice}", "traffic.source")
        _, _, errors = log.partition("Error:")
        words = errors.replace("Error:", "").replace("Quitting (on error).", "").split()
        ending = f"killed by signal {-status}" if status < 0 else f"exit status {status}"
        cause = " ".join(words)[:_MAX_MESSAGE] or ending
        return FileError(f"SUMO failed on {self._name}: {cause}")


def run_sumo(arguments: Sequence[str], folder: Path, name: str, tool: str = "sumo") -> None:
    """Runs a program of SUMO to its end, in `folder`. `name` is for messages."""
    program, environment = find_sumo(tool)
    with _run([str(program), *arguments], environment, folder, name, subprocess.DEVNULL) as running:
        running.wait()


def run_worker(folder: Path, name: str) -> AbstractContextManager[Program]:
    """Runs `cipherlane_traffic.sumo.worker` in `folder`. `name` is for messages."""
    if not find_spec("libsumo"):
        raise TrafficError(f"libsumo is not installed: {_INSTALL}", "traffic.source")
    command = [workers.PYTHON, "-m", "cipherlane_traffic.sumo.worker"]
    return _run(command, workers.environment(find_sumo()[1]), folder, name, subprocess.PIPE)


@contextmanager
def _run(
    command: Sequence[str], environment: Mapping[str, str], folder: Path, name: str, streams: int
) -> Iterator[Program]:
    """The child lives until the block is left or the calling thread ends."""
    log = folder / "stderr.log"
    try:
        with log.open("wb") as stderr:
            process = start_child(
                command,
                cwd=folder,
                env=environment,
                stdin=streams,
                stdout=streams,
                stderr=stderr,
            )
    except OSError as error:
        raise TrafficError(
            f"cannot start {command[0]}: {error.strerror}", "traffic.source"
        ) from None
    try:
        yield Program(process, log, name)
    finally:
        process.kill()
        with suppress(BrokenPipeError), process:  # closes its pipes, and waits for it
            pass
