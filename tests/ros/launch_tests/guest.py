# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A guest whose odometry is in `odom`, near a light whose stop line is at (100, 0)."""

import math
import unittest

import launch_testing
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from geometry_msgs.msg import TransformStamped
from launch_testing.actions import ReadyToTest
from nav_msgs.msg import Odometry
from probe import SETTINGS, Probe, include
from rclpy.qos import DurabilityPolicy, QoSProfile
from tf2_msgs.msg import TFMessage

from cipherlane_msgs.msg import SpeedAdvice, ZoneResults
from launch import LaunchDescription

EGO = "/ego/vehicle"


def generate_test_description():
    return LaunchDescription([ReadyToTest(), include("scenario.launch.py", SETTINGS)])


def transform(parent, child, x=0.0, yaw=0.0, sec=0):
    placed = TransformStamped(child_frame_id=child)
    placed.header.frame_id, placed.header.stamp = parent, Time(sec=sec)
    placed.transform.translation.x = x
    turn = placed.transform.rotation
    turn.z, turn.w = math.sin(yaw / 2), math.cos(yaw / 2)
    return TFMessage(transforms=[placed])


class WhileRunning(Probe):
    def drive(self, x, y, frame="map", speed=0.0, sec=0):
        """Gives the message that it repeats, for the test to change."""
        odometry = Odometry()
        odometry.header.frame_id, odometry.header.stamp = frame, Time(sec=sec)
        odometry.pose.pose.position.x, odometry.pose.pose.position.y = x, y
        odometry.twist.twist.linear.x = speed
        publisher = self.node.create_publisher(Odometry, "/ego/odometry", 1)
        self.repeat(lambda: publisher.publish(odometry))
        return odometry

    def wait_for_zones(self, *counts):
        results = self.collect(ZoneResults, "/cipherlane/results")
        self.wait_until(lambda: counts in (tuple(z.count for z in r.zones) for r in results))

    def wait_for_advice(self, words):
        self.wait_until(lambda: words in self.noted(EGO, "advice"))

    def test_1_odometry_counts_only_where_tf_puts_it_also_after_the_clock_starts_again(self):
        odometry = self.drive(0.0, -20.0, "odom", sec=500)
        self.wait_for_trouble(EGO, "no transform from its frame 'odom' to 'map'", "map_frame")
        self.assertGreater(self.diagnosed(EGO, "dropped.input_no_transform"), 0)
        self.assertIn("it is not reporting", self.noted(EGO, "advice"))

        latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        fixed = self.node.create_publisher(TFMessage, "/tf_static", latched)
        fixed.publish(transform("site", "odom", yaw=math.pi / 2))
        moving = self.node.create_publisher(TFMessage, "/tf", 10)
        lagging = self.repeat(lambda: moving.publish(transform("map", "site", x=30.0, sec=499)))
        self.wait_for_zones(1, 0)  # at (50, 0)

        lagging.cancel()
        odometry.header.stamp = Time(sec=1)
        self.repeat(lambda: moving.publish(transform("map", "site", x=130.0, sec=1)))
        self.wait_for_zones(0, 1)  # at (150, 0)

    def test_2_a_guest_without_advice_says_why(self):
        odometry = self.drive(150.0, 0.0)
        place = odometry.pose.pose.position
        self.wait_for_advice("at RSU 'a', it is in no zone that has a signal and a stop_line")
        self.assertIn("no speed_advice is in force for its zone", self.noted(EGO, "advice"))
        self.assertEqual(self.health[EGO].level, DiagnosticStatus.OK)

        place.x, odometry.twist.twist.linear.x = 90.0, 5.0
        backing = self.repeat(lambda: setattr(place, "x", place.x - 0.1))
        self.wait_for_advice("it does not drive towards the stop line")
        backing.cancel()

        place.x, odometry.twist.twist.linear.x = 99.0, 0.0
        self.wait_for_advice("no speed from min_speed_mps to max_speed_mps meets the next green")

        advice = self.node.create_publisher(SpeedAdvice, "/cipherlane/speed_advice", 1)
        self.repeat(lambda: advice.publish(SpeedAdvice(rsu="a", zone="approach", speed_mps=3.0)))
        self.wait_for_advice("on advised_speed")

        place.x = 5000.0
        self.wait_for_advice("it is in range of no RSU")


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_process_left_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)

    def test_the_log_has_the_place_and_the_causes(self, proc_output):
        log = "".join(event.text.decode() for event in proc_output)
        self.assertIn("ego is reporting from (50.0, ", log)
        self.assertIn("ego gets no advice: at RSU 'a', it does not drive towards", log)
