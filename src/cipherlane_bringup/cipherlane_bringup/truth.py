# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The node cipherlane/truth: ground truth from a run's bus, for viewers on this machine.

Roles whose topics reach the network publish none. Launch keeps this process to loopback.
"""

import signal
import sys
from contextlib import closing, suppress
from functools import partial
from itertools import takewhile
from typing import Any

from cipherlane_traffic.bus import BusOutlet, wait_for_hub
from cipherlane_traffic.conductor import OutletClosedError
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.records import has_no_round
from cipherlane_traffic.ros import RECORD_QOS
from cipherlane_traffic.ros_node import RunNode


def main(socket: str, *arguments: str) -> None:
    """The arguments are names of records, and then ROS's."""
    records = takewhile(lambda word: word != "--ros-args", arguments)
    with closing(RunNode("truth", arguments)) as node:
        publishers = {name: node.publisher(*node.record(name), RECORD_QOS) for name in records}
        wait_for_hub(socket)
        with closing(BusOutlet(socket)) as bus:
            for record, publisher in publishers.items():
                bus.watch(record, partial(_show, publisher))
            while True:
                bus.receive_statuses(NS_PER_S // 10)
                node.executor.spin_once(0)  # for parameter calls


def _show(publisher: Any, cdr: bytes) -> None:
    if not has_no_round(cdr):
        publisher.publish(cdr)


if __name__ == "__main__":
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt, OutletClosedError):
        main(*sys.argv[1:])
