# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The outlet to ROS 2, and the only module that needs it."""

import time
from collections.abc import Sequence

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from cipherlane_msgs import msg
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.records import TOPICS

_QOS = QoSProfile(
    depth=1000, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.VOLATILE
)


class RosOutlet:
    """The node /cipherlane/traffic. It passes serialized messages in both directions."""

    def __init__(self, record_truth: bool, ros_arguments: Sequence[str]) -> None:
        rclpy.init(args=list(ros_arguments), signal_handler_options=SignalHandlerOptions.NO)
        # The node stops spinning once the run starts, so it offers no services.
        self._node = rclpy.create_node(
            "traffic", namespace="/cipherlane", start_parameter_services=False
        )
        self._subscribers = {
            "TrafficFrame": ["the fleet", "the recorder"] if record_truth else ["the fleet"],
            "TrafficClock": ["the recorder"],
        }
        self._publishers = {
            record: self._node.create_publisher(getattr(msg, record), TOPICS[record].name, _QOS)
            for record in self._subscribers
        }
        self._statuses: list[bytes] = []
        self._subscription = self._node.create_subscription(
            msg.RoleStatus, TOPICS["RoleStatus"].name, self._statuses.append, _QOS, raw=True
        )

    def close(self) -> None:
        self._node.destroy_node()
        rclpy.try_shutdown()

    def publish(self, record: str, cdr: bytes) -> None:
        self._publishers[record].publish(cdr)

    def now_ns(self) -> int:
        return time.time_ns()

    def receive_statuses(self, timeout_ns: int) -> list[bytes]:
        self._statuses.clear()
        rclpy.spin_once(self._node, timeout_sec=timeout_ns / NS_PER_S)
        return list(self._statuses)

    def unmatched(self) -> list[str]:
        return [
            f"{' or '.join(subscribers)} on {TOPICS[record].name}"
            for record, subscribers in self._subscribers.items()
            if self._publishers[record].get_subscription_count() < len(subscribers)
        ]

    def sleep_until(self, time_ns: int) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
        time.sleep(max(0, time_ns - self.now_ns()) / NS_PER_S)
