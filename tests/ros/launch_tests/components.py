# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Every component in one container, with three vehicles that the test drives by odometry."""

import atexit
import unittest
from pathlib import Path

import launch_testing
from composition_interfaces.srv import LoadNode
from diagnostic_msgs.msg import DiagnosticStatus
from launch_ros.actions import Node
from launch_testing.actions import ReadyToTest
from nav_msgs.msg import Odometry
from probe import SETTINGS, Probe
from rcl_interfaces.srv import DescribeParameters, ListParameters
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data

from cipherlane_msgs.msg import Fragment, RoleStatus, ZoneResults
from cipherlane_tools.prepare import prepare_run
from launch import LaunchDescription

# Name: the velocity that it reports, and the QoS of its odometry.
GUESTS = {
    "forward": ((3.0, 4.0, 0.0), QoSProfile(depth=1)),
    "reversing": ((-10.0, 0.0, 0.0), qos_profile_sensor_data),
    "latched": ((15.0, 0.0, 0.0), QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)),
}
RUN = prepare_run(
    SETTINGS["scenario"],
    runtime="ros",
    overrides=[f"keys.guests=[{', '.join(GUESTS)}]"],
    out=Path(SETTINGS["out"]),
    role=None,
)
atexit.register(RUN.close)


def generate_test_description():
    container = Node(
        package="rclcpp_components", executable="component_container_mt", name="container"
    )
    return LaunchDescription([container, ReadyToTest()])


class InOneContainer(Probe):
    """The tests run in the order of their names, and each builds on the one before."""

    def try_load(self, component, namespace="/", **parameters):
        # Simulated time stays at zero, since nothing publishes /clock.
        parameters = {"scenario": str(RUN.scenario_file), "use_sim_time": True, **parameters}
        return self.call(
            LoadNode,
            "/container/_container/load_node",
            package_name="cipherlane_nodes",
            plugin_name=f"cipherlane::nodes::{component}",
            node_namespace=namespace,
            parameters=[Parameter(k, value=v).to_parameter_msg() for k, v in parameters.items()],
        )

    def load(self, component, namespace="/", **parameters):
        response = self.try_load(component, namespace, **parameters)
        self.assertTrue(response.success, response.error_message)

    def wait_for_health(self, node, level, message):
        self.wait_until(
            lambda: (
                node in self.health
                and (self.health[node].level, self.health[node].message) == (level, message)
            )
        )

    def test_1_a_refused_component_leaves_the_container_running(self):
        response = self.try_load("Rsu", name="elsewhere")
        self.assertFalse(response.success)
        self.assertIn("elsewhere", response.error_message)

    def test_2_an_rsu_warns_until_it_has_a_tmc(self):
        self.load("Radio", name="1e3")
        self.load("Rsu", name="1e3", external_radio=True)
        self.wait_for_health("/rsu", DiagnosticStatus.WARN, "waiting for a link to the TMC")
        self.load("Tmc")
        self.wait_for_health("/rsu", DiagnosticStatus.OK, "running")

    def test_3_a_role_that_expects_a_recorder_is_not_ready_without_one(self):
        statuses = self.collect(RoleStatus, "/cipherlane/status")

        def readiness():
            return [status.ready for status in statuses if status.role == "fleet"]

        self.load("Fleet", wait_for_recorder=True)
        self.wait_for_health("/fleet", DiagnosticStatus.WARN, "waiting for a recorder")
        self.assertNotIn(True, self.wait_until(readiness))
        self.load("Recorder", bag=str(RUN.bag))
        self.wait_until(lambda: True in readiness())

    def test_4_vehicles_fed_by_odometry_arrive_in_the_sum(self):
        results = self.collect(ZoneResults, "/cipherlane/results")
        for name, (velocity, qos) in GUESTS.items():
            self.load("Vehicle", f"/{name}", name=name)
            odometry = Odometry()
            odometry.pose.pose.position.x = 20.0
            linear = odometry.twist.twist.linear
            linear.x, linear.y, linear.z = velocity
            publisher = self.node.create_publisher(Odometry, f"/{name}/odometry", qos)
            self.repeat(lambda p=publisher, o=odometry: p.publish(o))
        self.wait_until(lambda: results)
        self.assertEqual(results[0].zones[0].count, 3)
        self.assertAlmostEqual(results[0].zones[0].mean_speed_mps, (5 + 10 + 15) / 3)

    def test_4_whoever_dials_takes_a_broadcast_that_the_radio_passes_on(self):
        topic = "/cipherlane/rsu/rsu_1e3/antenna/downlink"
        downlink = self.node.create_publisher(Fragment, topic, qos_profile_sensor_data)
        sending = self.repeat(lambda: downlink.publish(Fragment(peer=2**64 - 1, data=b"junk")))
        dialers = ["/fleet", *(f"/{name}/vehicle" for name in GUESTS)]
        self.wait_until(lambda: all(self.diagnosed(d, "dropped.link_foreign") for d in dialers))
        sending.cancel()

    def test_5_every_node_has_diagnostics_and_described_read_only_parameters(self):
        self.load("UdpBridge", mode="listen", routes=["tmc"])
        roles = ("/forward/vehicle", "/fleet", "/radio", "/rsu", "/tmc")
        for node in (*roles, "/udp_bridge", "/recorder"):
            self.wait_until(lambda n=node: n in self.health)
            names = self.call(ListParameters, f"{node}/list_parameters").result.names
            ours = [name for name in names if not name.startswith(("use_sim_time", "qos_"))]
            self.assertIn("scenario", ours)
            described = self.call(DescribeParameters, f"{node}/describe_parameters", names=ours)
            self.assertEqual(len(described.descriptors), len(ours))
            for descriptor in described.descriptors:
                self.assertTrue(descriptor.description and descriptor.read_only, descriptor)


@launch_testing.post_shutdown_test()
class Afterwards(unittest.TestCase):
    def test_the_container_left_cleanly_and_closed_the_bag(self, proc_info):
        launch_testing.asserts.assertExitCodes(proc_info)
        self.assertTrue((RUN.bag / "metadata.yaml").exists())
