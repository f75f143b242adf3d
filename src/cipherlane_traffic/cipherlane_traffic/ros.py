# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The outlets to ROS 2."""

import queue
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.qos import QoSProfile, ReliabilityPolicy

from cipherlane_records import TOPICS
from cipherlane_scenario import Scenario, lay_out
from cipherlane_traffic.bus import BusOutlet, wait_for_hub
from cipherlane_traffic.errors import TrafficError, warn
from cipherlane_traffic.frame import NS_PER_S
from cipherlane_traffic.records import published
from cipherlane_traffic.ros_node import RunNode
from cipherlane_traffic.sim_time import Clock
from cipherlane_traffic.sources import has_live_frames

RECORD_QOS = QoSProfile(depth=1000)
_LATEST = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)  # never holds the TMC up
_HEALTH_PERIOD_S = 0.5
_CLOCK_GRACE_S = 3  # for discovery


class TrafficNode(RunNode):
    """Publishes the traffic's serialized records, and its own diagnostics."""

    def __init__(
        self, scenario: Scenario, records: Iterable[str], ros_arguments: Sequence[str]
    ) -> None:
        super().__init__("traffic", ros_arguments)
        self.publishers = {name: self.publisher(*self.record(name), RECORD_QOS) for name in records}
        follows = self.ros.get_parameter("use_sim_time").value is True
        self.clock: Clock | None = (
            self._clock_ns if follows and not has_live_frames(scenario) else None
        )
        """What the traffic follows. A live source has a pace of its own."""
        self._rounds = 0
        self._stale_after_s = max(scenario.reporting.stale_after_s, _HEALTH_PERIOD_S)
        self._clock_moved = 0, time.monotonic()  # to what, and when
        self._warned = False
        self._diagnostics = self.publisher(DiagnosticArray, "/diagnostics", QoSProfile(depth=10))
        self.every(_HEALTH_PERIOD_S, self._publish_health)
        self.spin_aside()

    def publish(self, record: str, cdr: bytes) -> None:
        self._rounds += record == "TrafficClock"
        if publisher := self.publishers.get(record):
            publisher.publish(cdr)

    def _clock_ns(self) -> int:
        return int(self.ros.get_clock().now().nanoseconds)

    def _trouble(self) -> str:
        if self.clock:
            if (now_ns := self.clock()) != self._clock_moved[0]:
                self._clock_moved = now_ns, time.monotonic()
            still_s = time.monotonic() - self._clock_moved[1]
            if not now_ns:
                if still_s > _CLOCK_GRACE_S and not self._warned:
                    self._warned = True
                    warn("use_sim_time is true, so the traffic waits for /clock")
                return "waiting for /clock"
            if still_s > self._stale_after_s:
                return "paused: /clock stands still"
        return "" if self._rounds else "waiting for the stations"

    def _publish_health(self) -> None:
        trouble = self._trouble()
        status = DiagnosticStatus(
            name=self.ros.get_fully_qualified_name(),
            hardware_id="cipherlane",
            level=DiagnosticStatus.WARN if trouble else DiagnosticStatus.OK,
            message=trouble or "running",
            values=[KeyValue(key="rounds", value=str(self._rounds))],
        )
        array = DiagnosticArray(status=[status])
        array.header.stamp = self.ros.get_clock().now().to_msg()
        self._diagnostics.publish(array)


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
        self.node = TrafficNode(scenario, shown, ros_arguments)
        wait_for_hub(bus)
        super().__init__(bus)

    def close(self) -> None:
        super().close()
        self.node.close()

    def publish(self, record: str, cdr: bytes) -> None:
        super().publish(record, cdr)
        self.node.publish(record, cdr)


class RosOutlet:
    """To nodes that were started by hand, over topics in both directions."""

    def __init__(self, scenario: Scenario, ros_arguments: Sequence[str]) -> None:
        self._subscribers = _subscribers(scenario)
        self.node = TrafficNode(scenario, self._subscribers, ros_arguments)
        self._shows_truth = scenario.record.truth and scenario.ros_topics != "public"
        # From the node's thread to the conductor's.
        self._heard: queue.SimpleQueue[Callable[[], None]] = queue.SimpleQueue()
        self._statuses: list[bytes] = []
        self._listen("RoleStatus", RECORD_QOS, self._statuses.append)

    def close(self) -> None:
        self.node.close()

    def publish(self, record: str, cdr: bytes) -> None:
        self.node.publish(record, cdr)

    def watch(self, record: str, handle: Callable[[bytes], None]) -> None:
        if TOPICS[record].truth and not self._shows_truth:
            raise TrafficError(
                "without a bus, advice comes back as ground truth; set record.truth to true and "
                "ros_topics to loopback or network",
                "traffic.follow_advice",
            )
        self._listen(record, _LATEST, handle)

    def _listen(self, record: str, qos: QoSProfile, handle: Callable[[bytes], None]) -> None:
        def pass_on(cdr: bytes) -> None:
            self._heard.put(lambda: handle(cdr))

        self.node.subscribe(*self.node.record(record), qos, pass_on, raw=True)

    def now_ns(self) -> int:
        return time.time_ns()

    def receive_statuses(self, timeout_ns: int) -> list[bytes]:
        self._statuses.clear()
        with suppress(queue.Empty):
            self._heard.get(timeout=timeout_ns / NS_PER_S)()
        return list(self._statuses)

    def unmatched(self) -> list[str]:
        return [
            f"{' or '.join(subscribers)} on {self.node.publishers[record].topic_name}"
            for record, subscribers in self._subscribers.items()
            if self._count_roles(record) < len(subscribers)
        ]

    def _count_roles(self, record: str) -> int:
        """A best-effort subscriber of a reliable topic only watches, as the markers for RViz do."""
        publisher = self.node.publishers[record]
        matched = int(publisher.get_subscription_count())
        if publisher.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT:
            return matched
        # Not by the publisher's name, which has been remapped already.
        known = self.node.ros.get_subscriptions_info_by_topic(self.node.record(record)[1])
        return matched - sum(
            one.qos_profile.reliability == ReliabilityPolicy.BEST_EFFORT for one in known
        )

    def tell_fleet(self, record: str, cdr: bytes) -> bool:
        return False  # Anyone may hear or record a topic.

    def sleep_until(self, time_ns: int) -> None:
        while (left_ns := time_ns - self.now_ns()) > 0:
            self.receive_statuses(left_ns)
