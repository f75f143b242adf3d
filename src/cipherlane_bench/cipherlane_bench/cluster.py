# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A Dask cluster on loopback, started as the manual says."""

import json
import subprocess
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cipherlane_bench.products import Product
from cipherlane_tools.errors import RunError
from cipherlane_tools.processes import spawn

_START_S = 60


@contextmanager
def cluster(workers: int, product: Product, folder: Path) -> Iterator[str]:
    """Gives the scheduler's address, once all the workers have joined. Each has one thread."""
    from distributed import Client

    contact, log = (folder / f"dask-{workers}{suffix}" for suffix in (".json", ".log"))
    common = ["--host", "127.0.0.1", "--scheduler-file", str(contact), "--no-dashboard"]
    common += ["--dashboard-address", "127.0.0.1:0"]
    worker = ["worker", "--nthreads", "1", "--no-nanny"]
    with ExitStack() as stack:
        output = stack.enter_context(log.open("wb"))
        for words in (["scheduler", "--port", "0"], *[worker] * workers):
            command = [product.python, "-m", "dask", *words, *common]
            process = spawn(
                command, stdout=output, stderr=subprocess.STDOUT, env=product.environment
            )
            stack.callback(stack.enter_context(process).kill)
        try:
            with Client(
                scheduler_file=str(contact), timeout=_START_S, set_as_default=False
            ) as client:
                client.wait_for_workers(workers, timeout=_START_S)
        except (OSError, TimeoutError):
            raise RunError(f"the Dask cluster did not start; see {log}") from None
        yield json.loads(contact.read_bytes())["address"]
