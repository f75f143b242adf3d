# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Hands runs to workers on this machine, or to the scheduler of a Dask cluster."""

import logging
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from cipherlane_tools import terminal
from cipherlane_tools.errors import RunError, UserError
from cipherlane_tools.sweeps.grid import Run
from cipherlane_tools.sweeps.worker import Result, Worker, perform_on_cluster

Work = Mapping[Run, Path | None]
"""Each run in order, with the folder in which to keep its bag."""
Finished = Callable[[Result], None]

_CONNECT_S = 10


def run_here(work: Work, jobs: int, finished: Finished) -> None:
    """Each thread only waits for a process."""
    stop = threading.Event()
    workers: dict[int, Worker] = defaultdict(Worker)

    def perform(run: Run) -> Result:
        return workers[threading.get_ident()].perform(run, work[run], stop)

    pool = ThreadPoolExecutor(jobs)
    try:
        for future in as_completed([pool.submit(perform, run) for run in work]):
            finished(future.result())
    finally:
        pool.shutdown(wait=False, cancel_futures=True)
        stop.set()
        pool.shutdown()
        for worker in workers.values():
            worker.close()


@contextmanager
def connect(address: str) -> Iterator[Any]:
    try:
        import distributed
    except ImportError:
        raise UserError(
            "--scheduler needs Dask, which is the extra `dask`: pip install distributed. "
            "Without --scheduler, a sweep uses all the cores of this machine"
        ) from None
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
    import distributed

    futures = [
        client.submit(perform_on_cluster, run, keep_in, pure=False, priority=-index)
        for index, (run, keep_in) in enumerate(work.items())
    ]
    try:
        for future in distributed.as_completed(futures, loop=client.loop):
            finished(future.result())
    except (CancelledError, distributed.KilledWorker) as error:
        raise RunError(f"the cluster gave up a run: {_first_line(error)}") from None
    except (ImportError, RuntimeError) as error:
        raise RunError(
            "the cluster cannot run Cipherlane; start its scheduler and its workers where it is "
            f'installed, or after `source "$(./cipherlane env)"`. It said: {_first_line(error)}'
        ) from None


def _first_line(error: BaseException) -> str:
    return str(error).partition("\n")[0]
