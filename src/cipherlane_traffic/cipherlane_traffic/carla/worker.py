# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The process that holds CARLA's client. Its standard input is a socket to the conductor."""

import os
import signal
import sys
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import NoReturn

from cipherlane_traffic.carla.messages import Failure, OpenDrive
from cipherlane_traffic.errors import TrafficError


def main() -> NoReturn:
    conductor = Connection(sys.stdin.fileno())
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it cleans up
    with suppress(EOFError, ConnectionError, KeyboardInterrupt):
        try:
            _work(conductor)
        except TrafficError as error:
            conductor.send(Failure(str(error), error.key))
    os._exit(0)  # the client's destructors wait for a server that may be gone


def _work(conductor: Connection) -> None:
    job = conductor.recv()
    try:
        from carla import Client  # noqa: F401
    except ImportError as error:
        raise TrafficError(
            f"cannot import CARLA's client ({error}); install that of your server's version, as "
            f"in: {sys.executable} -m pip install carla==0.9.16",
            "traffic.source",
        ) from None
    from cipherlane_traffic.carla.server import Server
    from cipherlane_traffic.carla.session import Session

    server = Server(job.entry)
    try:
        server.load_town()
        if job.scenario is None:
            conductor.send(OpenDrive(server.client.get_world().get_map().to_opendrive()))
        else:
            Session(server, job, conductor).run()
    except RuntimeError as error:  # the only exception that the client has
        raise server.explain(error) from None


if __name__ == "__main__":
    main()
