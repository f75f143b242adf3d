<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_viz</name>
  <version>0.1.0</version>
  <description>RViz markers for Cipherlane's RSUs, zones and vehicles. Builds with ROS 2 or without.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>cipherlane_scenario</exec_depend>
  <exec_depend>cipherlane_traffic</exec_depend>
  <exec_depend>python3-shapely</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">geometry_msgs</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">rclpy</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">std_msgs</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">tf2_msgs</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">visualization_msgs</exec_depend>
  <test_depend>python3-numpy</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
