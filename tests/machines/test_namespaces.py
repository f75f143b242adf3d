# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The test network itself: what the other tests show is worth only as much as this."""

import signal
import subprocess
import sys

import pytest
from namespaces import Socket

SERVER = """
import signal, socket
server = socket.create_server(("0.0.0.0", 9000))
print(flush=True)
signal.pause()
"""


def start_server(host):
    server = subprocess.Popen(host.command(sys.executable, "-c", SERVER), stdout=subprocess.PIPE)
    with server.stdout:
        server.stdout.readline()
    return server


def test_a_host_reaches_another_unless_its_link_is_cut(network):
    near, far = network.add_host(), network.add_host()
    server = start_server(far)
    connect = f"import socket; socket.create_connection(('{far.address}', 9000), %d)"

    assert [s._replace(program="") for s in far.listeners()] == [Socket("tcp", "0.0.0.0", 9000, "")]
    assert near.listeners() == []
    near.run(sys.executable, "-c", connect % 60)
    far.cut()
    with pytest.raises(OSError, match="timed out"):
        near.run(sys.executable, "-c", connect % 1)
    far.restore()
    near.run(sys.executable, "-c", connect % 60)

    network.close()
    assert server.wait(60) == -signal.SIGKILL


def test_hosts_do_not_share_memory(network):
    near, far = network.add_host(), network.add_host()
    near.run("touch", "/dev/shm/segment")
    assert (near.run("ls", "/dev/shm"), far.run("ls", "/dev/shm")) == ("segment\n", "")
