# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The outlets to ROS 2."""

import time
from collections.abc import Callable, Iterable, Sequence

import rclpy
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.signals import SignalHandlerOptions

from cipherlane_msgs import msg
from cipherlane_records import TOPICS
from cipherlane_scenario import Scenario, lay_out
from cipherlane_traffic.bus import BusOutlet, wait_for_hub
from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.records import published

_QOS = QoSProfile(
    depth=1000, reliability=ReliabilityPolicy.RELIABLE, durability=DurabilityPolicy.VOLATILE
)
_LATEST = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)  # never holds the TMC up


class Publishers:
    """A node under /cipherlane that publishes serialized records."""

    def __init__(self, name: str, records: Iterable[str], ros_arguments: Sequence[str]) -> None:
        rclpy.init(args=list(ros_arguments), signal_handler_options=SignalHandlerOptions.NO)
        # The node may stop spinning once the run starts, so it offers no services.
        self.node = rclpy.create_node(name, namespace="/cipherlane", start_parameter_services=False)
        self.of = {
            record: self.node.create_publisher(getattr(msg, record), TOPICS[record].name, _QOS)
            for record in records
        }

    def close(self) -> None:
        self.node.destroy_node()
        rclpy.try_shutdown()


def _subscribers(scenario: Scenario) -> dict[str, list[str]]:
    """Who must hear each record of the traffic."""
    subscribers: dict[str, list[str]] = {}
    fleet = next(each for each in lay_out(scenario) if each.node == "fleet")
    for record in published(scenario):
        topic = TOPICS[record]
        subscribers[record] = ["the fleet"] * (topic.name in fleet.reads)
        subscribers[record] += ["the recorder"] * (scenario.record.truth or not topic.truth)
    return subscribers


class LaunchedOutlet(BusOutlet):
    """To the bus of a launched run. The topics get a copy, for others to watch."""

    def __init__(self, scenario: Scenario, bus: str, ros_arguments: Sequence[str]) -> None:
        hides_truth = scenario.ros_topics == "public"
        shown = [
            each
            for each in _subscribers(scenario)
            if not (hides_truth and (TOPICS[each].truth or each == "Trips"))
        ]
        self._publishers = Publishers("traffic", shown, ros_arguments)
        wait_for_hub(bus)
        super().__init__(bus)

    def close(self) -> None:
        super().close()
        self._publishers.close()

    def publish(self, record: str, cdr: bytes) -> None:
        super().publish(record, cdr)
        if publisher := self._publishers.of.get(record):
            publisher.publish(cdr)


class RosOutlet:
    """To nodes that were started by hand, over topics in both directions."""

    def __init__(self, scenario: Scenario, ros_arguments: Sequence[str]) -> None:
        self._subscribers = _subscribers(scenario)
        self._publishers = Publishers("traffic", self._subscribers, ros_arguments)
        self._node = self._publishers.node
        self._watching = False
        self._shows_truth = scenario.record.truth and scenario.ros_topics != "public"
        self._statuses: list[bytes] = []
        self._subscription = self._node.create_subscription(
            msg.RoleStatus, TOPICS["RoleStatus"].name, self._statuses.append, _QOS, raw=True
        )

    def close(self) -> None:
        self._publishers.close()

    def publish(self, record: str, cdr: bytes) -> None:
        self._publishers.of[record].publish(cdr)

    def watch(self, record: str, handle: Callable[[bytes], None]) -> None:
        if TOPICS[record].truth and not self._shows_truth:
            raise TrafficError(
                "without a bus, advice comes back as ground truth; set record.truth to true and "
                "ros_topics to loopback or network",
                "traffic.follow_advice",
            )
        self._watching = True
        kind, topic = getattr(msg, record), TOPICS[record].name
        self._node.create_subscription(kind, topic, handle, _LATEST, raw=True)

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
        publisher = self._publishers.of[record]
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
