# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Two runs in one launch file and one domain. The southern one is lossy, and has a guest."""

import json
import os
import signal
import subprocess
import unittest
from pathlib import Path

import launch_testing
import yaml
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from launch.actions import GroupAction
from launch_ros.actions import PushRosNamespace, SetRemap
from launch_testing.actions import ReadyToTest
from nav_msgs.msg import Odometry
from probe import SETTINGS, Probe, include
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from tf2_msgs.msg import TFMessage

from cipherlane_msgs.msg import RsuRound, TrafficFrame, ZoneResults
from cipherlane_scenario import read_resolved
from cipherlane_traffic.bus import end_mark
from launch import LaunchDescription

OUT = Path(SETTINGS["out"])
OVERRIDES = {
    "/north/cipherlane/results": {"publisher": {"durability": "transient_local"}},
    "/north/cipherlane/traffic_clock": {"publisher": {"durability": "transient_local"}},
    "/south/ego/odometry": {"subscription": {"reliability": "reliable"}},
}


def generate_test_description():
    params = OUT.with_name("params.yaml")
    params.write_text(yaml.safe_dump({"/**": {"ros__parameters": {"qos_overrides": OVERRIDES}}}))
    both = {"scenario": SETTINGS["scenario"], "params_file": str(params)}
    north = [
        PushRosNamespace("north"),
        SetRemap("/north/cipherlane/truth/traffic", "/moved"),
        include("scenario.launch.py", both | {"out": str(OUT / "north")}),
        include("rviz.launch.py", {}),
    ]
    traffic = "[{source: synthetic, vehicles: 2}, {source: topics, external: true}]"
    changes = f"traffic='{traffic}' link.loss=0.1 backhaul.loss=0.1 ros_topics=loopback"
    arguments = {"out": str(OUT / "south"), "run_namespace": "south", "transport": "udp"}
    south = [
        include("scenario.launch.py", both | arguments | {"set": changes}),
        include("vehicle.launch.py", {}),
    ]
    return LaunchDescription([ReadyToTest(), GroupAction(north), GroupAction(south)])


class WhileRunning(Probe):
    def endpoint(self, find, topic, node):
        return self.wait_until(lambda: next((e for e in find(topic) if e.node_name == node), None))

    def test_1_each_run_counts_its_own_vehicles_under_its_own_names(self):
        odometry = self.node.create_publisher(Odometry, "/south/ego/odometry", 1)
        self.repeat(lambda: odometry.publish(Odometry()))
        north = self.collect(ZoneResults, "/north/cipherlane/results")
        south = self.collect(ZoneResults, "/south/cipherlane/results")
        self.wait_until(lambda: 8 in (result.reporters for result in north))
        self.wait_until(lambda: 3 in (result.reporters for result in south))
        self.assertEqual(max(result.reporters for result in north), 8)
        self.assertEqual(max(result.reporters for result in south), 3)
        topics = [name for name, _ in self.node.get_topic_names_and_types()]
        self.assertEqual([name for name in topics if name.startswith("/cipherlane")], [])

    def test_2_the_traffic_node_takes_a_remap_answers_calls_and_has_diagnostics(self):
        frames = self.collect(TrafficFrame, "/moved")
        self.assertEqual(len(self.wait_until(lambda: frames)[0].ids), 8)
        node = "/north/cipherlane/traffic"
        self.wait_until(lambda: self.diagnosed(node, "rounds"))
        self.assertEqual(self.health[node].level, DiagnosticStatus.OK)
        dump = ["ros2", "param", "dump", "--no-daemon", "--spin-time", "5", node]
        dumped = yaml.safe_load(subprocess.check_output(dump, timeout=60))
        self.assertEqual(dumped[node]["ros__parameters"]["run_namespace"], "/north")

    def test_3_qos_overrides_reach_records_the_traffic_and_a_guests_input(self):
        publishers = self.node.get_publishers_info_by_topic
        for topic, node, durability in [
            ("/north/cipherlane/results", "tmc", DurabilityPolicy.TRANSIENT_LOCAL),
            ("/north/cipherlane/traffic_clock", "traffic", DurabilityPolicy.TRANSIENT_LOCAL),
            ("/moved", "traffic", DurabilityPolicy.VOLATILE),
        ]:
            self.assertEqual(
                self.endpoint(publishers, topic, node).qos_profile.durability, durability
            )
        find = self.node.get_subscriptions_info_by_topic
        taken = self.endpoint(find, "/south/ego/odometry", "vehicle")
        self.assertEqual(taken.qos_profile.reliability, ReliabilityPolicy.RELIABLE)

    def test_4_the_markers_have_a_frame_of_their_run(self):
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        messages = self.collect(TFMessage, "/tf_static", latched)
        (placed,) = self.wait_until(lambda: messages)[0].transforms
        self.assertEqual(placed.child_frame_id, "north/cipherlane")

    def test_5_loss_that_the_scenario_asked_for_is_counted_and_no_warning(self):
        arrays = self.collect(DiagnosticArray, "/diagnostics")
        radio = "/south/cipherlane/rsu_rsu_1e3_radio"
        before = self.diagnosed(radio, "dropped.channel_lost")
        self.wait_until(lambda: self.diagnosed(radio, "dropped.channel_lost") > before + 10)
        statuses = [status for array in arrays for status in array.status]
        self.assertEqual({s.level for s in statuses if s.name == radio}, {DiagnosticStatus.OK})
        self.assertEqual([s.message for s in statuses if "channel_" in s.message], [])

    def test_6_a_run_goes_on_when_the_other_has_ended(self, proc_info):
        (traffic,) = (
            action
            for action in proc_info.processes()
            if "cipherlane_traffic" in (command := " ".join(action.process_details["cmd"]))
            and "/north/" in command
        )
        # As if its traffic had come to its end.
        end_mark(str(read_resolved(OUT / "north/scenario.yaml").derived.bus)).touch()
        os.kill(traffic.process_details["pid"], signal.SIGINT)
        self.wait_until((OUT / "north/report.html").exists)
        south = self.collect(RsuRound, "/south/cipherlane/rounds")
        self.wait_until(lambda: len(south) >= 5)


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_process_left_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)

    def test_each_bag_has_the_usual_names_and_right_sums(self):
        for run in ("north", "south"):
            rounds = json.loads((OUT / run / "summary.json").read_text())["rounds"]
            self.assertGreater(rounds["checked"], 0)
            self.assertEqual(rounds["wrong"], 0)
            self.assertIn(
                "name: /cipherlane/results", (OUT / run / "bag/metadata.yaml").read_text()
            )
