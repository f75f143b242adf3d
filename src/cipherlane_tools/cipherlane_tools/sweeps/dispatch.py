# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Hands runs to Dask: to its threads on this machine, or to a cluster's scheduler."""

import logging
import threading
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import dask
import distributed
from dask.callbacks import Callback

from cipherlane_tools import terminal
from cipherlane_tools.errors import RunError, UserError
from cipherlane_tools.sweeps.grid import Run
from cipherlane_tools.sweeps.worker import Result, perform

Work = Mapping[Run, Path | None]
"""Each run in order, with the folder in which to keep its bag."""
Finished = Callable[[Result], None]

_CONNECT_S = 10


def run_here(work: Work, jobs: int, finished: Finished) -> None:
    """Each thread only waits for a process. Unlike a local cluster, this opens no port."""
    stop = threading.Event()
    waiting = iter(work.items())
    lock = threading.Lock()

    def perform_next(_: int) -> Result:
        with lock:  # Dask takes independent tasks in an order of its own
            run, keep_in = next(waiting)
        return perform(run, keep_in, stop)

    def after(_key: object, result: Result, *_: object) -> None:
        finished(result)

    graph = {f"run-{index}": (perform_next, index) for index in range(len(work))}
    with ThreadPoolExecutor(jobs) as pool, Callback(posttask=after):
        try:
            dask.threaded.get(graph, list(graph), pool=pool)
        finally:
            stop.set()


@contextmanager
def connect(address: str) -> Iterator[Any]:
    # It logs a traceback for a lost scheduler, which the runs' futures tell of as well.
    logging.getLogger("distributed.client").setLevel(logging.CRITICAL)
    try:
        client = distributed.Client(address, timeout=_CONNECT_S, set_as_default=False)
    except (OSError, ValueError, RuntimeError) as error:
        raise UserError(f"--scheduler {address}: cannot connect: {error}") from None
    with client:
        if not client.nthreads():
            terminal.warn(f"the scheduler at {address} has no workers yet; waiting for one")
        yield client


def run_on_cluster(work: Work, client: Any, finished: Finished) -> None:
    futures = [
        client.submit(perform, run, keep_in, pure=False, priority=-index)
        for index, (run, keep_in) in enumerate(work.items())
    ]
    try:
        for future in distributed.as_completed(futures, loop=client.loop):
            finished(future.result())
    except (CancelledError, distributed.KilledWorker) as error:
        raise RunError(f"the cluster gave up a run: {_first_line(error)}") from None
    except (ImportError, RuntimeError) as error:
        raise RunError(
            "the cluster cannot run Cipherlane; start its scheduler and its workers after "
            f'`source "$(./cipherlane env)"`. It said: {_first_line(error)}'
        ) from None


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]
