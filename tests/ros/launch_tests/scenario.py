# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""scenario.launch.py, seen from outside while it runs."""

import json
import os
import unittest
from pathlib import Path

import launch_testing
from ament_index_python.packages import get_package_share_path
from launch.actions import IncludeLaunchDescription
from launch_testing.actions import ReadyToTest
from probe import SETTINGS, Probe
from rclpy.qos import DurabilityPolicy, QoSProfile

from cipherlane_msgs.msg import RoundMetrics, RunInfo, ZoneResults
from launch import LaunchDescription

SLUG = "rsu_1e3"
VEHICLES = 8
MPH = 0.44704


def generate_test_description():
    file = get_package_share_path("cipherlane_bringup") / "launch/scenario.launch.py"
    # Ready comes first, as launch_testing allows only 15 s for it.
    return LaunchDescription(
        [ReadyToTest(), IncludeLaunchDescription(str(file), launch_arguments=SETTINGS.items())]
    )


class WhileRunning(Probe):
    def test_results_count_every_vehicle_at_a_speed_that_they_drive(self):
        results = self.collect(ZoneResults, "/cipherlane/results")
        self.wait_until(lambda: sum(result.reporters == VEHICLES for result in results) >= 3)
        for result in results:
            self.assertEqual(result.rsu, "1e3")
            self.assertEqual(result.zones[0].count, result.reporters)
            self.assertAlmostEqual(result.zones[0].mean_speed_mps, 50 * MPH, delta=10 * MPH + 0.1)

    def test_the_recorder_publishes_metrics_and_a_latched_description(self):
        metrics = self.collect(RoundMetrics, "/cipherlane/metrics")
        self.wait_until(lambda: metrics)
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        infos = self.collect(RunInfo, "/cipherlane/run", latched)
        self.wait_until(lambda: infos)
        self.assertIn(os.environ["RMW_IMPLEMENTATION"], [p.value for p in infos[0].properties])

    def test_packets_take_the_transport_that_was_asked_for(self):
        self.wait_until(lambda: self.diagnosed("/cipherlane/tmc", "results_published"))
        for dialer, route in (("fleet", f"rsu/{SLUG}"), (f"rsu_{SLUG}", "tmc")):
            senders = self.wait_until(lambda r=route: self.publishers(f"/cipherlane/{r}/uplink"))
            if SETTINGS["transport"] == "dds":
                self.assertEqual(senders, [dialer])
            else:
                (bridge,) = senders
                self.assertTrue(bridge.endswith("_udp_listen"), bridge)
                self.wait_until(
                    lambda b=bridge: self.diagnosed(f"/cipherlane/{b}", "datagrams_received")
                )

    def publishers(self, topic):
        names = [info.node_name for info in self.node.get_publishers_info_by_topic(topic)]
        return [name for name in names if name != "_NODE_NAME_UNKNOWN_"]


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_process_left_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)

    def test_rounds_were_checked_and_none_was_wrong(self):
        summary = json.loads(Path(SETTINGS["out"], "summary.json").read_text())
        self.assertEqual(summary["runtime"], "ros")
        self.assertGreaterEqual(summary["rounds"]["checked"], 3)
        self.assertEqual(summary["rounds"]["wrong"], 0)
