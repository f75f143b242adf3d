<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_bringup</name>
  <version>0.1.0</version>
  <description>Cipherlane's launch files, scenarios and DDS profiles. Builds with ROS 2 or without.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend condition="$ROS_VERSION != 2">cmake</buildtool_depend>
  <buildtool_depend condition="$ROS_VERSION == 2">ament_cmake</buildtool_depend>
  <buildtool_depend condition="$ROS_VERSION == 2">ament_cmake_python</buildtool_depend>
  <exec_depend condition="$ROS_VERSION == 2">ament_index_python</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">cipherlane_nodes</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">cipherlane_records</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">cipherlane_scenario</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">cipherlane_tools</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">cipherlane_traffic</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">cipherlane_viz</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">launch</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">launch_ros</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">rclpy</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">ros2bag</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">ros2launch</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">rosbag2_storage_default_plugins</exec_depend>
  <test_depend condition="$ROS_VERSION == 2">ament_cmake_test</test_depend>
  <test_depend condition="$ROS_VERSION == 2">builtin_interfaces</test_depend>
  <test_depend condition="$ROS_VERSION == 2">cipherlane_msgs</test_depend>
  <test_depend condition="$ROS_VERSION == 2">composition_interfaces</test_depend>
  <test_depend condition="$ROS_VERSION == 2">diagnostic_msgs</test_depend>
  <test_depend condition="$ROS_VERSION == 2">geometry_msgs</test_depend>
  <test_depend condition="$ROS_VERSION == 2">launch_testing</test_depend>
  <test_depend condition="$ROS_VERSION == 2">message_filters</test_depend>
  <test_depend condition="$ROS_VERSION == 2">nav_msgs</test_depend>
  <test_depend condition="$ROS_VERSION == 2">python3-pytest</test_depend>
  <test_depend condition="$ROS_VERSION == 2">python3-yaml</test_depend>
  <test_depend condition="$ROS_VERSION == 2">rcl_interfaces</test_depend>
  <test_depend condition="$ROS_VERSION == 2">rclcpp_components</test_depend>
  <test_depend condition="$ROS_VERSION == 2">ros2param</test_depend>
  <test_depend condition="$ROS_VERSION == 2">ros2topic</test_depend>
  <test_depend condition="$ROS_VERSION == 2">rosgraph_msgs</test_depend>
  <test_depend condition="$ROS_VERSION == 2">sensor_msgs</test_depend>
  <test_depend condition="$ROS_VERSION == 2">std_msgs</test_depend>
  <test_depend condition="$ROS_VERSION == 2">tf2_msgs</test_depend>
  <test_depend condition="$ROS_VERSION == 2">visualization_msgs</test_depend>

  <export>
    <build_type condition="$ROS_VERSION != 2">cmake</build_type>
    <build_type condition="$ROS_VERSION == 2">ament_cmake</build_type>
  </export>
</package>
