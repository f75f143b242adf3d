# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A user's own launch file: a run with an Autoware vehicle, and a van that has only GNSS."""

import math
import unittest
from itertools import count

import launch_testing
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticStatus
from launch.actions import GroupAction
from launch_ros.actions import PushRosNamespace
from launch_testing.actions import ReadyToTest
from nav_msgs.msg import Odometry
from probe import SETTINGS, Probe, include
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import NavSatFix, NavSatStatus

from cipherlane_msgs.msg import ZoneResults
from launch import LaunchDescription

EGO, VAN = "/ego/vehicle", "/depot/van/vehicle"
METRES_PER_DEGREE = 111_193  # of latitude, at the origin


def generate_test_description():
    van = include("vehicle.launch.py", {"type": "navsatfix", "origin": "[48.137, 11.575]"})
    return LaunchDescription(
        [
            ReadyToTest(),
            include("scenario.launch.py", SETTINGS),
            GroupAction([PushRosNamespace("depot"), van]),
        ]
    )


def stamp(tick):
    """Simulated time, of which a tick is 0.1 s however long it really takes."""
    return Time(sec=tick // 10, nanosec=tick % 10 * 100_000_000)


class WhileRunning(Probe):
    def wait_for_zone(self, index, vehicles, speed=None):
        results = self.collect(ZoneResults, "/cipherlane/results")
        zone = self.wait_until(
            lambda: next((r.zones[index] for r in results if r.zones[index].count == vehicles), 0)
        )
        if speed is not None:
            self.assertAlmostEqual(zone.mean_speed_mps, speed)

    def drive_ego(self, ticks):
        publisher = self.node.create_publisher(Odometry, "/localization/kinematic_state", 1)
        odometry = Odometry()
        odometry.pose.pose.position.x, odometry.pose.pose.position.y = 81_010.0, 50_020.0
        odometry.twist.twist.linear.x = -3.0

        def publish():
            odometry.header.stamp = stamp(next(ticks))
            publisher.publish(odometry)

        return self.repeat(publish)

    def drive_van(self, ticks, status=NavSatStatus.STATUS_FIX):
        """North at 12 m/s, from (298, 222)."""
        publisher = self.node.create_publisher(NavSatFix, "/depot/van/fix", qos_profile_sensor_data)
        fix = NavSatFix(longitude=11.579, altitude=math.nan, status=NavSatStatus(status=status))

        def publish():
            tick = next(ticks)
            fix.header.stamp = stamp(tick)
            fix.latitude = 48.139 + 1.2 * tick / METRES_PER_DEGREE
            publisher.publish(fix)

        return self.repeat(publish)

    def test_1_a_vehicle_without_input_names_what_it_waits_for(self):
        self.wait_for_trouble(EGO, "waiting for nav_msgs/msg/Odometry on /localization/kinematic_")
        self.wait_for_trouble(VAN, "waiting for sensor_msgs/msg/NavSatFix on /depot/van/fix")

    def test_2_a_paused_simulation_takes_its_vehicle_out_of_the_sum_until_it_goes_on(self):
        self.drive_van(count(1000))
        driving = self.drive_ego(count(500))
        self.wait_for_zone(0, vehicles=1, speed=3)
        driving.cancel()
        paused = self.drive_ego(count(900, step=0))
        self.wait_for_trouble(EGO, "stale", "stamp stands still")
        self.wait_for_zone(0, vehicles=0)
        paused.cancel()
        self.drive_ego(count(1))
        self.wait_for_zone(0, vehicles=1, speed=3)
        self.wait_until(lambda: self.health[EGO].level == DiagnosticStatus.OK)

    def test_3_speed_comes_from_fixes_and_returns_after_a_lost_fix_and_a_clock_reset(self):
        self.drive_ego(count(1))
        lost = self.drive_van(count(2000), NavSatStatus.STATUS_NO_FIX)
        self.wait_for_trouble(VAN, "stale", "has no fix")
        self.wait_for_zone(1, vehicles=0)
        self.assertGreater(self.diagnosed(VAN, "dropped.input_no_fix"), 0)
        lost.cancel()
        self.drive_van(count(1))
        self.wait_for_zone(1, vehicles=1, speed=12)


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_process_left_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)

    def test_the_log_says_when_a_vehicle_stops_and_starts(self, proc_output):
        log = "".join(event.text.decode() for event in proc_output)
        self.assertRegex(log, r"(?s)stamp stands still.*reporting from \(10.0, 20.0\)")
        self.assertNotIn("has stopped reporting", log)  # That would say the same twice.
