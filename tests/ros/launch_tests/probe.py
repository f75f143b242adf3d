# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What the launch tests share: their settings, and a node that listens."""

import json
import os
import time
import unittest

import rclpy
from ament_index_python.packages import get_package_share_path
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from launch.actions import IncludeLaunchDescription

SETTINGS = json.loads(os.environ["CIPHERLANE_TEST"])
PATIENCE_S = 60


def include(name, arguments):
    file = get_package_share_path("cipherlane_bringup") / "launch" / name
    return IncludeLaunchDescription(str(file), launch_arguments=arguments.items())


class Probe(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        rclpy.init()
        cls.node = rclpy.create_node("probe")
        cls.health = {}
        cls.node.create_subscription(
            DiagnosticArray,
            "/diagnostics",
            lambda array: cls.health.update({status.name: status for status in array.status}),
            100,
        )

    @classmethod
    def tearDownClass(cls):
        cls.node.destroy_node()
        rclpy.shutdown()

    def collect(self, kind, topic, qos=100):
        """A list that grows while the test waits."""
        messages = []
        subscription = self.node.create_subscription(kind, topic, messages.append, qos)
        self.addCleanup(self.node.destroy_subscription, subscription)
        return messages

    def repeat(self, action):
        timer = self.node.create_timer(0.05, action)
        self.addCleanup(self.node.destroy_timer, timer)
        return timer

    def wait_until(self, condition):
        give_up = time.monotonic() + PATIENCE_S
        while not (result := condition()):
            self.assertLess(time.monotonic(), give_up, "the condition never held")
            rclpy.spin_once(self.node, timeout_sec=0.05)
        return result

    def call(self, kind, service, **request):
        client = self.node.create_client(kind, service)
        self.wait_until(client.service_is_ready)
        future = client.call_async(kind.Request(**request))
        self.wait_until(future.done)
        return future.result()

    def diagnosed(self, node, key):
        """The latest value of one of a node's counters."""
        return int(self.noted(node, key) or 0)

    def noted(self, node, key):
        values = self.health[node].values if node in self.health else []
        return next((pair.value for pair in values if pair.key == key), "")

    def wait_for_trouble(self, node, *words):
        self.wait_until(
            lambda: (
                node in self.health
                and self.health[node].level == DiagnosticStatus.WARN
                and all(word in self.health[node].message for word in words)
            )
        )
