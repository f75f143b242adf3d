# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A process that does a sweep's runs in turn, each in a fork, so that it imports only once.

A line of its input is a runtime and a folder with a scenario, in JSON. It answers with the run's
return code.
"""

import json
import multiprocessing
import os
import sys
from pathlib import Path

from cipherlane_records import typestore
from cipherlane_scenario import Resolved
from cipherlane_tools.commands import status_of
from cipherlane_tools.experiments.outputs import write_json
from cipherlane_tools.experiments.runs import execute


def _serve() -> int:
    typestore()  # Like the model, it is slow to make, and every fork would.
    Resolved.model_rebuild()
    for line in sys.stdin:
        fork = multiprocessing.get_context("fork").Process(target=_in_fork, args=json.loads(line))
        fork.start()
        try:
            fork.join()
        finally:
            fork.terminate()
            fork.join()
        print(fork.exitcode, flush=True)
    return 0


def _in_fork(runtime: str, folder: str) -> None:
    scratch = Path(folder)
    with (scratch / "run.err").open("wb") as errors:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(errors.fileno(), stream.fileno())
    if runtime == "sim":  # The other cores have runs of their own.
        os.environ["CIPHERLANE_THREADS"] = "1"

    def run() -> int:
        outcome = execute(scratch / "scenario.yaml", [], runtime, scratch / "run")
        write_json(scratch / "summary.json", outcome.summary)
        return 0

    sys.exit(status_of(run))


if __name__ == "__main__":
    sys.exit(status_of(_serve))
