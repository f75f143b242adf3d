# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The node /cipherlane/markers. It knows a run only by its topics, so a played bag does as well."""

import contextlib
import signal
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from tf2_msgs.msg import TFMessage
from visualization_msgs.msg import Marker, MarkerArray

from cipherlane_scenario import parse_resolved
from cipherlane_traffic import TrafficError
from cipherlane_traffic.ros_node import RunNode
from cipherlane_viz.markers import Markers
from cipherlane_viz.scene import Scene

CENTRED_FRAME = "cipherlane"

_PERIOD_S = 0.1
_LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_WATCHING = QoSProfile(depth=300, reliability=ReliabilityPolicy.BEST_EFFORT)  # holds no role up
_HANDLERS = {
    "TrafficClock": Scene.on_clock,
    "TrafficFrame": Scene.on_frame,
    "ZoneResults": Scene.on_results,
    "Congestion": Scene.on_congestion,
}


class MarkerNode(RunNode):
    def __init__(self) -> None:
        super().__init__("markers", sys.argv)
        self._frame = self.parameter(
            "frame", CENTRED_FRAME, "Any other frame gets the map's own coordinates."
        )
        self._free_flow_mps = self.parameter("free_flow_mps", 13.9, "The speed of a green zone.")
        if type(self._free_flow_mps) not in (int, float) or not self._free_flow_mps > 0:
            sys.exit(f"free_flow_mps must be a number above 0, not {self._free_flow_mps!r}")
        if not isinstance(self._frame, str) or not self._frame:
            sys.exit(f"frame must be a name, not {self._frame!r}")
        self._centred = self._frame == CENTRED_FRAME
        if self._centred:  # Runs share /tf_static, and each has a middle of its own.
            self._frame = f"{self.run_prefix}/{CENTRED_FRAME}"[1:]
        self._scene: Scene | None = None
        self._markers: Markers | None = None
        self._changed = False
        self._publishers = {
            name: self.publisher(MarkerArray, f"~/{name}", _LATCHED)
            for name in ("rsus", "zones", "vehicles")
        }
        self._tf = self.publisher(TFMessage, "/tf_static", _LATCHED)
        self.subscribe(*self.record("RunInfo"), _LATCHED, self._on_run)
        for record, handler in _HANDLERS.items():
            self.subscribe(*self.record(record), _WATCHING, partial(self._on_record, handler))
        self.every(_PERIOD_S, self._refresh)

    def _on_run(self, run: Any) -> None:
        try:
            scenario = parse_resolved(run.scenario)
            scene = Scene(scenario, self._centred, self._free_flow_mps)
            markers = Markers(scene, self._frame)
            rsus = markers.rsus()
        except Exception as error:  # anyone may publish anything there
            self.ros.get_logger().warning(f"ignoring a run without a usable scenario: {error!r}")
            return
        if not self._scene or self._scene.origin != scene.origin:
            self.ros.get_logger().info(f"frame {self._frame} is at {list(scene.origin)} of the map")
        self._scene, self._markers = scene, markers
        if self._centred:  # Any other frame is in a tree of the user's.
            self._tf.publish(TFMessage(transforms=[_in_map(scene, self._frame)]))
        # An earlier run may have had more.
        self._publish("rsus", [Marker(action=Marker.DELETEALL), *rsus])
        self._publish("zones", [Marker(action=Marker.DELETEALL), *markers.zones()])
        self._publish("vehicles", markers.vehicles())

    def _on_record(self, handler: Callable[[Scene, Any], None], record: Any) -> None:
        if self._scene:
            handler(self._scene, record)
            self._changed = True

    def _refresh(self) -> None:
        if self._markers and self._changed:
            self._changed = False
            self._publish("zones", self._markers.zones())
            self._publish("vehicles", self._markers.vehicles())

    def _publish(self, name: str, markers: list[Any]) -> None:
        self._publishers[name].publish(MarkerArray(markers=markers))


def _in_map(scene: Scene, frame: str) -> TransformStamped:
    placed = TransformStamped(child_frame_id=frame)
    placed.header.frame_id = "map"
    placed.transform.translation.x, placed.transform.translation.y = map(float, scene.origin)
    return placed


def main() -> None:
    stop: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: stop.append(received))
    try:
        node = MarkerNode()
    except TrafficError as error:
        sys.exit(str(error))
    with contextlib.closing(node):
        while not stop:
            node.executor.spin_once()  # the timer ends each wait
