# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A listener sends little to an address that has not shown that it is real."""

import contextlib
import socket
import struct

import pytest
from address_check import proof_for

PROBE = b"\x01"
ASK = b"\x05" + struct.pack("<HHBQI", 3, 1200, 1, 0, 0)


def open_packet(message):
    packet = b"CL\x02\x00" + struct.pack("<II", 7, 0) + b"\x00" + message
    crc = 0xFFFFFFFF
    for byte in packet:
        crc ^= byte
        for _ in range(8):
            crc = crc >> 1 ^ 0x82F63B78 * (crc & 1)
    return packet + struct.pack("<I", crc ^ 0xFFFFFFFF)


def waiting_at(udp):
    with contextlib.suppress(BlockingIOError):
        while True:
            yield udp.recv(65536)


@pytest.mark.parametrize(
    ("workflow", "asks"),
    [("reports", {"tmc": PROBE, "crossing": ASK}), ("round_trip", {"crossing": PROBE})],
)
def test_a_beacon_and_broadcasts_come_only_after_the_proof(cli, loopback_hosts, workflow, asks):
    hosts = {name: loopback_hosts[name] for name in asks}
    settings = {"duration_s": 600, "hosts": hosts, "workflow": workflow}
    run = cli.start_run("profiles", settings | {"reporting.deadline_ms": 2000}, runtime="udp")

    def results():
        return run.results_printed + run.stdout.count(" present\n")

    run.wait_until(results)  # From here on, the ports are this run's own.
    for name, message in asks.items():
        host, port = hosts[name].split(":")
        packet, later = open_packet(message), results() + 2
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as udp:
            udp.connect((host, int(port)))
            udp.send(packet)
            run.wait_until(lambda later=later: results() >= later)
            udp.setblocking(False)
            (challenge,) = waiting_at(udp)
            assert len(challenge) == len(packet) + 20 <= 3 * len(packet)

            udp.settimeout(60)
            udp.send(packet)  # for a fresh cookie
            udp.send(proof_for(udp.recv(65536)))
            received = 0
            while received < 3491:
                received += len(udp.recv(65536))
