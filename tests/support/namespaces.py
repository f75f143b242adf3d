# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Hosts on one switch, each in network and mount namespaces of its own.

Nothing links them to the machine's own network. They share its files and its clock, but not its
/dev/shm, through which Fast DDS would bypass the network. A user namespace owns them all, so no
privilege is needed. They have no names: each lasts as long as a keeper process, which ends what
runs there as soon as its pipe from the test closes, however the test ends.
"""

import contextlib
import ipaddress
import os
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

SUBNET = ipaddress.ip_network("192.0.2.0/24")  # reserved for documentation

KEEPER = """
echo ready
read -r _
for process in /proc/[0-9]*; do
    if [ "$process" != /proc/$$ ] && [ "$process/ns/net" -ef /proc/$$/ns/net ]; then
        kill -KILL "${process#/proc/}"
    fi
done
"""


class Socket(NamedTuple):
    protocol: str  # tcp or udp
    address: str  # as `ss` prints it, without brackets or interface: * is every address
    port: int
    program: str

    @property
    def on_loopback(self):
        address = self.address.removeprefix("::ffff:")
        return address != "*" and ipaddress.ip_address(address).is_loopback


class Namespace:
    """Held by a keeper that the command `unshare` starts."""

    def __init__(self, unshare):
        self._keeper = subprocess.Popen(
            [*unshare, "sh", "-c", KEEPER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,  # A Ctrl-C must not end it before it has cleaned up.
        )
        self.pid = self._keeper.pid
        if (answer := self._keeper.stdout.readline()) != "ready\n":
            self.close()
            raise OSError(answer.strip())

    def command(self, *arguments, cwd=None):
        """The command that runs `arguments` here. It forks nothing, so signals reach them."""
        enter = ["nsenter", f"--target={self.pid}", "--user", "--net", "--mount"]
        inside = ["env", f"--chdir={cwd or Path.cwd()}", *map(str, arguments)]
        return [*enter, "--preserve-credentials", *inside]

    def run(self, *arguments, input=None):
        """The output of a short command, which must succeed."""
        done = subprocess.run(
            self.command(*arguments), input=input, capture_output=True, text=True, check=False
        )
        if done.returncode != 0:
            raise OSError(f"{arguments[0]}: {done.stderr.strip()}")
        return done.stdout

    def ip(self, *lines):
        self.run(_tool("ip"), "-batch", "-", input="\n".join([*lines, ""]))

    def close(self):
        self._keeper.communicate()


class Host(Namespace):
    """A machine with loopback, and `address` on eth0."""

    def __init__(self, switch, number):
        super().__init__(switch.command("unshare", "--net", "--mount"))
        self.address = str(SUBNET[number])
        self._switch, self._port = switch, f"port{number}"

    def plug_in(self):
        self.run("mount", "-t", "tmpfs", "tmpfs", "/dev/shm")
        self._switch.ip(
            f"link add name {self._port} type veth peer name eth0 netns {self.pid}",
            f"link set {self._port} master switch up",
        )
        self.ip(
            "link set lo up",
            f"address add {self.address}/{SUBNET.prefixlen} dev eth0",
            "link set eth0 up",
            "route add default dev eth0",  # for multicast
        )

    def cut(self):
        """Loses every packet to and from the other hosts, while the interface stays up."""
        self._switch.ip(f"link set {self._port} nomaster")

    def restore(self):
        self._switch.ip(f"link set {self._port} master switch")

    def listeners(self):
        """TCP sockets that listen, and UDP sockets that take datagrams from anyone."""
        found = []
        for line in self.run(_tool("ss"), "-Hlntup").splitlines():
            protocol, _, _, _, local, _, *users = line.split()
            address, _, port = local.rpartition(":")
            program = users[0].split('"')[1] if users else ""
            found.append(Socket(protocol, address.split("%")[0].strip("[]"), int(port), program))
        return found


class Network:
    """Skips the test where the machine does not allow it."""

    def __init__(self):
        self._namespaces = []
        with self._or_skip():
            self._switch = Namespace(
                [_tool("unshare"), "--user", "--map-root-user", "--net", "--mount"]
            )
            self._namespaces.append(self._switch)
            self._switch.ip("link add name switch type bridge", "link set switch up")

    def add_host(self):
        """The first is 192.0.2.1, the next 192.0.2.2, and so on."""
        with self._or_skip():
            host = Host(self._switch, len(self._namespaces))
            self._namespaces.append(host)
            host.plug_in()
        return host

    def close(self):
        while self._namespaces:
            self._namespaces.pop().close()

    @contextlib.contextmanager
    def _or_skip(self):
        try:
            yield
        except OSError as error:
            self.close()
            pytest.skip(f"this machine does not let the test make network namespaces: {error}")


def _tool(name):
    """Debian keeps some of them off a user's PATH."""
    found = shutil.which(name, path=os.pathsep.join([*os.get_exec_path(), "/usr/sbin", "/sbin"]))
    if found is None:
        raise OSError(f"{name} is missing; it comes with iproute2 or util-linux")
    return found
