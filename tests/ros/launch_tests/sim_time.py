# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A run with use_sim_time, and a /clock that starts late, is slow, pauses and goes back."""

import csv
import json
import unittest
from pathlib import Path

import launch_testing
import message_filters
from launch_testing.actions import ReadyToTest
from nav_msgs.msg import Odometry
from probe import SETTINGS, Probe, include
from rclpy.time import Time
from rosgraph_msgs.msg import Clock

from cipherlane_msgs.msg import Advisory, Queues, ZoneResults
from launch import LaunchDescription

TRAFFIC = "/cipherlane/traffic"
TICK_NS = 20_000_000  # for each 50 ms of real time


def generate_test_description():
    run = include("scenario.launch.py", SETTINGS | {"use_sim_time": "true"})
    return LaunchDescription([ReadyToTest(), run])


def seconds(stamp):
    return Time.from_msg(stamp).nanoseconds / 1e9


class WhileRunning(Probe):
    def run_clock(self, from_s):
        """With a guest, as a simulator has."""
        self.now_ns = from_s * 10**9
        clock = self.node.create_publisher(Clock, "/clock", 10)
        guest = self.node.create_publisher(Odometry, "/ego/odometry", 10)

        def tick():
            self.now_ns += TICK_NS
            odometry = Odometry()
            odometry.header.frame_id = "map"
            odometry.header.stamp = Time(nanoseconds=self.now_ns).to_msg()
            clock.publish(Clock(clock=odometry.header.stamp))
            guest.publish(odometry)

        return self.repeat(tick)

    def test_1_the_traffic_waits_for_the_clock(self):
        self.wait_for_trouble(TRAFFIC, "waiting for /clock")
        self.wait_until(lambda: "/cipherlane/fleet" in self.health)
        self.assertEqual(self.diagnosed(TRAFFIC, "rounds"), 0)

    def test_2_stamps_and_time_s_follow_it_and_message_filters_joins_by_them(self):
        topics = {"results": ZoneResults, "queues": Queues, "advisories": Advisory}
        inputs = [
            message_filters.Subscriber(self.node, kind, f"/cipherlane/{name}")
            for name, kind in topics.items()
        ]
        joined = []
        message_filters.TimeSynchronizer(inputs, 50).registerCallback(
            lambda *records: joined.append((self.now_ns / 1e9, *records))
        )
        ticking = self.run_clock(1000)
        self.wait_until(lambda: sum(result.reporters == 5 for _, result, *_ in joined) >= 5)
        for now_s, *records in joined:
            for record in records:
                self.assertAlmostEqual(seconds(record.header.stamp), record.time_s, places=6)
                self.assertTrue(1000 < record.time_s <= now_s, (record.time_s, now_s))

        ticking.cancel()
        self.wait_for_trouble(TRAFFIC, "/clock stands still")
        self.wait_until(lambda: not self.diagnosed("/cipherlane/fleet", "links"))

    def test_3_the_vehicles_return_with_a_clock_that_starts_again(self):
        results = self.collect(ZoneResults, "/cipherlane/results")
        self.run_clock(5)
        self.wait_until(lambda: any(r.reporters == 5 and 4 < r.time_s < 100 for r in results))


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_every_process_left_cleanly(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)

    def test_the_outputs_have_the_clocks_time_and_right_sums(self):
        out = Path(SETTINGS["out"])
        self.assertEqual(json.loads((out / "summary.json").read_text())["rounds"]["wrong"], 0)
        rows = csv.DictReader((out / "zones.csv").read_text("utf-8-sig").splitlines())
        times_s = [float(row["time_s"]) for row in rows if row["time_s"]]
        self.assertGreater(times_s[0], 1000)
        self.assertLess(times_s[-1], 100)
        self.assertLess(len(set(times_s)), len(times_s))  # Rounds went on at the real pace.
