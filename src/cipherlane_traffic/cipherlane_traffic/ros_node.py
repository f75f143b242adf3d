# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What Cipherlane's Python nodes share: the run's namespace, QoS overrides and a thread."""

import threading
from collections.abc import Callable, Sequence
from copy import copy
from typing import Any

import rclpy
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import InvalidNamespaceException, ParameterException
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSPolicyKind, QoSProfile
from rclpy.qos_overriding_options import QoSOverridingOptions
from rclpy.signals import SignalHandlerOptions
from rclpy.validate_namespace import validate_namespace

from cipherlane_msgs import msg
from cipherlane_records import TOPICS
from cipherlane_traffic.errors import TrafficError

_POLICIES = ("DEPTH", "DURABILITY", "HISTORY", "RELIABILITY")
_SPIN_S = 0.1  # the longest that `close` waits for the thread


class RunNode:
    """A node, by default in /cipherlane. Raises TrafficError for a bad argument or parameter."""

    def __init__(self, name: str, ros_arguments: Sequence[str]) -> None:
        try:
            rclpy.init(args=list(ros_arguments), signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise TrafficError(str(error).splitlines()[0]) from None
        self.ros = rclpy.create_node(name, namespace="/cipherlane")
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(self.ros)
        self._thread: threading.Thread | None = None
        space = self.parameter(
            "run_namespace",
            self.ros.get_namespace().removesuffix("/cipherlane") or "/",
            "The namespace that holds the run's topics, such as cipherlane/results",
        )
        try:
            validate_namespace(str(space))
        except InvalidNamespaceException:
            raise TrafficError(
                f"parameter 'run_namespace': {space!r} is not a full namespace, such as / or /north"
            ) from None
        self.run_prefix: str = space.rstrip("/")

    def parameter(self, name: str, default: Any, description: str) -> Any:
        descriptor = ParameterDescriptor(
            description=description, read_only=True, dynamic_typing=True
        )
        return self.ros.declare_parameter(name, default, descriptor).value

    def record(self, name: str) -> tuple[Any, str]:
        """The type of this record, and its topic in the run's namespace."""
        return getattr(msg, name), self.run_prefix + TOPICS[name].name

    def publisher(self, kind: Any, topic: str, qos: QoSProfile) -> Any:
        return _overridable(self.ros.create_publisher, kind, topic, qos_profile=qos)

    def subscribe(
        self, kind: Any, topic: str, qos: QoSProfile, take: Callable[[Any], None], raw: bool = False
    ) -> Any:
        create = self.ros.create_subscription
        return _overridable(create, kind, topic, qos_profile=qos, callback=take, raw=raw)

    def every(self, period_s: float, work: Callable[[], None]) -> None:
        """In real time, whatever /clock does."""
        self.ros.create_timer(period_s, work, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def spin_aside(self) -> None:
        """From now on callbacks run in a thread, so the node answers whatever its owner does."""
        self._thread = threading.Thread(target=self._spin)
        self._thread.start()

    def close(self) -> None:
        if thread := self._thread:
            self._thread = None
            thread.join()
        self.ros.destroy_node()
        rclpy.try_shutdown()

    def _spin(self) -> None:
        # Python waits for this thread. As a daemon it would abort a process that leaves early.
        while self._thread and threading.main_thread().is_alive():
            self.executor.spin_once(_SPIN_S)


def _overridable(
    create: Callable[..., Any], kind: Any, topic: str, qos_profile: QoSProfile, **options: Any
) -> Any:
    overrides = QoSOverridingOptions([QoSPolicyKind[name] for name in _POLICIES])
    try:  # rclpy writes the overrides into the profile that it is given.
        return create(
            kind, topic, qos_profile=copy(qos_profile), qos_overriding_options=overrides, **options
        )
    except (RuntimeError, ParameterException) as error:
        raise TrafficError(f"the qos_overrides of {topic}: {error}") from None
