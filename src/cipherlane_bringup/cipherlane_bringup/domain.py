# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Refuses a run whose roles are in the DDS domain already, since their packets would mix."""

import hashlib
import os
import socket
import struct
import time
from collections.abc import Collection
from contextlib import ExitStack

import rclpy
from rclpy.signals import SignalHandlerOptions

from cipherlane_bringup.actions import RunError

_DISCOVERY_S = 1.5


def claim(nodes: Collection[str], reaches_network: bool) -> ExitStack:
    """Holds these full node names until the result is closed, or this process ends."""
    domain = (os.environ.get("ROS_DOMAIN_ID") or "0").lstrip("0") or "0"

    def refusal(node: str, holder: str) -> RunError:
        return RunError(
            f"another run is going in DDS domain {domain}: {holder} has the node {node}. "
            "Wait for it to end, or give this run another run_namespace or ROS_DOMAIN_ID"
        )

    with ExitStack() as claims:
        for node in sorted(nodes):
            # An abstract socket is of one network namespace, as a domain on loopback is.
            name = f"\0cipherlane/{hashlib.sha256(f'{domain}{node}'.encode()).hexdigest()}"
            lock = claims.enter_context(socket.socket(socket.AF_UNIX))
            try:
                lock.bind(name)
            except OSError:
                raise refusal(node, _holder(name)) from None
            lock.listen()
        if reaches_network and (taken := _nodes_in_domain().intersection(nodes)):
            raise refusal(min(taken), "a machine on the network")
        return claims.pop_all()


def _holder(name: str) -> str:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        if probe.connect_ex(name) != 0:
            return "another process"
        (pid,) = struct.unpack("i", probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 4))
    return f"process {pid}"


def _nodes_in_domain() -> set[str]:
    context = rclpy.Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(f"_cipherlane_{os.getpid()}", context=context, enable_rosout=False)
    try:
        time.sleep(_DISCOVERY_S)
        return {f"{space}/{name}" for name, space in node.get_node_names_and_namespaces()}
    finally:
        node.destroy_node()
        context.shutdown()
