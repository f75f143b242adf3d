# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`ros2 bag play` on one of Cipherlane's bags."""

from launch.actions import ExecuteProcess
from launch_testing.actions import ReadyToTest
from probe import SETTINGS, Probe
from rclpy.qos import DurabilityPolicy, QoSProfile

from cipherlane_msgs.msg import RunInfo, ZoneResults
from launch import LaunchDescription


def generate_test_description():
    play = ExecuteProcess(cmd=["ros2", "bag", "play", "--loop", "--rate", "5", SETTINGS["bag"]])
    return LaunchDescription([play, ReadyToTest()])


class Playback(Probe):
    def test_a_subscriber_gets_the_results_and_a_late_one_the_description(self):
        results = self.collect(ZoneResults, "/cipherlane/results")
        self.wait_until(lambda: any(result.zones[0].count == 8 for result in results))
        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        infos = self.collect(RunInfo, "/cipherlane/run", latched)
        self.wait_until(lambda: infos)
        self.assertEqual(infos[0].runtime, SETTINGS["runtime"])
