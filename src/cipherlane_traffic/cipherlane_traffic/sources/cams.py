# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Live traffic from a ROS topic that carries the CAMs of many vehicles."""

import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module

from cipherlane_scenario import Scenario
from cipherlane_scenario.sources import Cams
from cipherlane_traffic.errors import TrafficError, warn_once
from cipherlane_traffic.fields import supplied
from cipherlane_traffic.frame import NS_PER_S, Frame
from cipherlane_traffic.player import Player
from cipherlane_traffic.v2x.cam_topic import TYPES, live_decoder
from cipherlane_traffic.v2x.live import LiveCams

_DEPTH = 10_000  # a second of a thousand vehicles
_PATIENCE_S = 5
_SPIN_S = 0.1


@contextmanager
def play(entry: Cams, scenario: Scenario, lockstep: bool) -> Iterator[Player]:
    """Joins the conductor's ROS context, and so has its namespace, remaps and parameters."""
    supplied(entry, scenario, ())
    with closing(_Listener(entry, scenario)) as listener:
        yield listener


class _Listener(Player):
    def __init__(self, entry: Cams, scenario: Scenario) -> None:
        import rclpy  # only the runtime ros has it, and others look at this module too
        from rclpy.executors import SingleThreadedExecutor

        key = next(key for key, each in scenario.sources.items() if each == entry)
        name = key.replace("traffic", "cams").replace(".", "_")
        self._node = rclpy.create_node(name, namespace="/cipherlane")
        self._given = entry.topic
        self._topic = self._node.resolve_topic_name(entry.topic)
        self._clock = self._node.get_clock()
        self._start_ns = 0 if self._node.get_parameter("use_sim_time").value else None
        self._cams = LiveCams(entry.origin, entry.kinds, scenario.reporting.stale_after_s)
        self._patience = _PATIENCE_S * scenario.reporting.rate_hz
        self._is_subscribed = self._is_closed = False
        self._failure: TrafficError | None = None
        self._lock = threading.Lock()
        self._executor = SingleThreadedExecutor()
        self._executor.add_node(self._node)
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def close(self) -> None:
        self._is_closed = True
        self._thread.join()
        self._executor.shutdown()
        self._node.destroy_node()

    def step(self) -> Frame:
        if self._failure:
            raise self._failure
        self._patience -= 1
        if self._patience < 0 and not self._is_subscribed:
            warn_once(f"nobody publishes CAMs on {self._topic}; the key topic names another")
        with self._lock:
            now_ns = self._clock.now().nanoseconds
            if self._start_ns is None:
                self._start_ns = now_ns
            return self._cams.frame(now_ns, (now_ns - self._start_ns) / NS_PER_S)

    def _spin(self) -> None:
        try:
            while not self._is_closed:
                self._is_subscribed = self._is_subscribed or self._subscribe()
                self._executor.spin_once(_SPIN_S)
        except TrafficError as error:
            self._failure = error
        except Exception as error:  # rclpy's have no common base
            self._failure = TrafficError(
                f"cannot listen to {self._topic}: {error}", "traffic.topic"
            )

    def _subscribe(self) -> bool:
        """Once there is a publisher, which tells the type. Best effort hears every publisher."""
        from rclpy.qos import QoSProfile, ReliabilityPolicy
        from rclpy.qos_overriding_options import QoSOverridingOptions
        from rclpy.serialization import deserialize_message

        if not (publishers := self._node.get_publishers_info_by_topic(self._given)):
            return False
        if (type_name := publishers[0].topic_type) not in TYPES:
            problem = f"{self._topic} is {type_name}, not {' or '.join(TYPES)}"
            raise TrafficError(problem, "traffic.topic")
        package = type_name.partition("/")[0]
        try:
            kind = import_module(f"{package}.msg").CAM
        except ImportError:
            raise TrafficError(
                f"{self._topic} is {type_name}, and {package} is not installed; "
                "source the workspace that has it",
                "traffic.topic",
            ) from None
        qos = QoSProfile(depth=_DEPTH, reliability=ReliabilityPolicy.BEST_EFFORT)
        overrides = QoSOverridingOptions.with_default_policies()
        decode = live_decoder(lambda cdr: deserialize_message(cdr, kind))

        def hear(cdr: bytes) -> None:
            cam = decode(cdr)
            with self._lock:
                self._cams.hear(self._clock.now().nanoseconds, cam)

        self._node.create_subscription(
            kind, self._given, hear, qos, qos_overriding_options=overrides, raw=True
        )
        return True
