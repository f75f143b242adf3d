# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Both modes of udp_bridge, with the test at the other end of the topics and of the sockets."""

import contextlib
import socket
from pathlib import Path

import yaml
from launch_ros.actions import Node
from launch_testing.actions import ReadyToTest
from probe import SETTINGS, Probe
from rclpy.qos import qos_profile_sensor_data as best_effort

from cipherlane_msgs.msg import Fragment
from launch import LaunchDescription

DERIVED = yaml.safe_load(Path(SETTINGS["resolved"]).read_text())["derived"]
TMC, RSU = (station["listens"] for station in DERIVED["stations"][:2])


def generate_test_description():
    def bridge(mode, route):
        parameters = {"scenario": SETTINGS["resolved"], "mode": mode, "routes": [route]}
        return Node(
            package="cipherlane_nodes",
            executable="udp_bridge",
            name=mode,
            parameters=[{**parameters, "max_sockets": 2}],
        )

    return LaunchDescription([bridge("dial", "tmc"), bridge("listen", RSU["route"]), ReadyToTest()])


class Bridges(Probe):
    def open_socket(self, port=0):
        udp = socket.socket(type=socket.SOCK_DGRAM)
        self.addCleanup(udp.close)
        udp.bind(("127.0.0.1", port))
        udp.setblocking(False)
        return udp

    def receive(self, udp, data):
        """The address from which `data` comes."""

        def sender():
            with contextlib.suppress(BlockingIOError):
                received, address = udp.recvfrom(65536)
                return received == data and address

        return self.wait_until(sender)

    def send_or_prove(self, udp, data, fragments):
        """Answers the address check, until `data` is published."""
        if all(bytes(each.data) != data for each in fragments):
            with contextlib.suppress(BlockingIOError, ConnectionRefusedError):
                udp.send(data)
                challenge = udp.recv(65536)
                self.assertEqual((challenge[:4], challenge[20:]), (b"CL\x02\x02", data))
                udp.send(b"CL\x02\x03" + challenge[4:])

    def hear(self, fragments, data):
        """The peer with which `data` is published."""
        return self.wait_until(lambda: [f.peer for f in fragments if bytes(f.data) == data])[0]

    def test_dialing_gives_each_peer_a_socket_and_keeps_only_so_many(self):
        listener = self.open_socket(TMC["port"])
        uplink = self.node.create_publisher(Fragment, "/cipherlane/tmc/uplink", best_effort)
        downlink = self.collect(Fragment, "/cipherlane/tmc/downlink", best_effort)
        addresses = set()
        for peer in (0, 7, 2**64 - 2):
            data = str(peer).encode() * 50
            asking = self.repeat(lambda p=peer, d=data: uplink.publish(Fragment(peer=p, data=d)))
            address = self.receive(listener, data)
            answering = self.repeat(lambda d=data, a=address: listener.sendto(d + b"!", a))
            self.assertEqual(self.hear(downlink, data + b"!"), peer)
            asking.cancel()
            answering.cancel()
            addresses.add(address)
        self.assertEqual(len(addresses), 3)
        self.wait_until(lambda: self.diagnosed("/dial", "sockets_evicted"))
        self.assertEqual(self.diagnosed("/dial", "sockets"), 2)

    def test_listening_numbers_each_address_and_answers_it_or_all(self):
        topic = f"/cipherlane/{RSU['route']}"
        uplink = self.collect(Fragment, f"{topic}/uplink", best_effort)
        downlink = self.node.create_publisher(Fragment, f"{topic}/downlink", best_effort)
        peers, dialers = set(), []
        for data in (b"CL the first", b"CL the second"):
            dialer = self.open_socket()
            dialer.connect(("127.0.0.1", RSU["port"]))
            self.repeat(lambda s=dialer, d=data: self.send_or_prove(s, d, uplink))
            peer = self.hear(uplink, data)
            self.repeat(lambda p=peer, d=data: downlink.publish(Fragment(peer=p, data=d + b"!")))
            self.receive(dialer, data + b"!")
            peers.add(peer)
            dialers.append(dialer)
        self.assertEqual(len(peers), 2)
        self.repeat(lambda: downlink.publish(Fragment(peer=2**64 - 1, data=b"all")))
        for dialer in dialers:
            self.receive(dialer, b"all")
