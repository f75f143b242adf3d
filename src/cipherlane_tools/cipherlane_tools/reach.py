# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""How far a run reaches from this machine, and what its roles will therefore miss."""

import os
import socket
from collections.abc import Iterator

from cipherlane_scenario import Scenario
from cipherlane_scenario.errors import child
from cipherlane_scenario.model import is_loopback, split_address
from cipherlane_scenario.sources import Carla

LOCALHOST_ONLY = "ROS_LOCALHOST_ONLY"


def describe_topics(scenario: Scenario) -> str:
    if scenario.ros_topics == "loopback":
        return "stay on this machine; ros_topics: public lets all but plaintext out"
    if _shell_confines():
        return f"stay on this machine, as {LOCALHOST_ONLY} is 1; unset it to let them out"
    truth = "but for" if scenario.ros_topics == "public" else "with"
    return f"reach the network, {truth} the plaintext; ros_topics: loopback keeps them in"


def reach_warnings(scenario: Scenario, runtime: str, role: str | None) -> Iterator[str]:
    if role in (None, "fleet"):
        for entry in scenario.sources_of(Carla):
            if entry.vehicles:
                yield (
                    f"CARLA's Traffic Manager listens on TCP port {entry.traffic_manager_port} "
                    "of every interface, and anyone who reaches it can steer its vehicles"
                )
    if role is None:
        return
    if runtime == "udp" or scenario.transport == "udp":
        yield from _name_warnings(scenario, role)
    if runtime == "ros" and scenario.topics_between_machines:
        lost = "packets are topics, and will reach no other machine"
        if scenario.ros_topics == "loopback":
            yield f"{lost}: set ros_topics to public"
        elif _shell_confines():
            yield f"{lost}: unset {LOCALHOST_ONLY}"


def _shell_confines() -> bool:
    return os.environ.get(LOCALHOST_ONLY) == "1"


def _name_warnings(scenario: Scenario, role: str) -> Iterator[str]:
    """Debian and Ubuntu give a machine's own name the address 127.0.1.1."""
    name, _ = split_address(scenario.hosts.get(role, "localhost:0"))
    if is_loopback(name):
        return
    try:
        address = socket.gethostbyname(name)
    except (OSError, UnicodeError):
        return  # It has only an IPv6 address, or the role will say that it has none.
    if is_loopback(address):
        yield (
            f"{child('hosts', role)}: {name} is {address} on this machine, which no other can "
            "reach; give its address on the network instead, or correct /etc/hosts"
        )
