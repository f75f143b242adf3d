# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The outlet to ROS 2, and the only module that needs it."""

import time
from collections.abc import Callable, Sequence

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from cipherlane_msgs import msg
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.records import TOPICS

_QOS = QoSProfile(
    depth=1000, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.VOLATILE
)
_LATEST = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)  # never holds the TMC up


class RosOutlet:
    """The node /cipherlane/traffic. It passes serialized messages in both directions."""

    def __init__(
        self, record_truth: bool, ros_arguments: Sequence[str], signals: bool = False
    ) -> None:
        rclpy.init(args=list(ros_arguments), signal_handler_options=SignalHandlerOptions.NO)
        # The node may stop spinning once the run starts, so it offers no services.
        self._node = rclpy.create_node(
            "traffic", namespace="/cipherlane", start_parameter_services=False
        )
        self._subscribers = {
            "TrafficFrame": ["the fleet", "the recorder"] if record_truth else ["the fleet"],
            "TrafficClock": ["the recorder"],
        }
        if signals:
            self._subscribers["SignalPhases"] = []  # found together with those above
        self._watching = False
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

    def watch_results(self, handle: Callable[[bytes], None]) -> None:
        self._watching = True
        self._node.create_subscription(
            msg.ZoneResults, TOPICS["ZoneResults"].name, handle, _LATEST, raw=True
        )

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
            if self._count_roles(record) < len(subscribers)
        ]

    def _count_roles(self, record: str) -> int:
        """A best-effort subscriber only watches, as the markers for RViz do."""
        publisher = self._publishers[record]
        known = self._node.get_subscriptions_info_by_topic(publisher.topic_name)
        watchers = sum(
            one.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for one in known
        )
        return int(publisher.get_subscription_count() - watchers)

    def sleep_until(self, time_ns: int) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None
        while self._watching and (left_ns := time_ns - self.now_ns()) > 0:
            rclpy.spin_once(self._node, timeout_sec=left_ns / NS_PER_S)
        time.sleep(max(0, time_ns - self.now_ns()) / NS_PER_S)
