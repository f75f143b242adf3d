<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_example</name>
  <version>0.1.0</version>
  <description>A vehicle node of your own that reports a field of your own. Copy it to begin.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend condition="$ROS_VERSION != 2">cmake</buildtool_depend>
  <buildtool_depend condition="$ROS_VERSION == 2">ament_cmake</buildtool_depend>
  <depend condition="$ROS_VERSION == 2">cipherlane_nodes</depend>
  <depend condition="$ROS_VERSION == 2">nav_msgs</depend>
  <depend condition="$ROS_VERSION == 2">rclcpp</depend>
  <depend condition="$ROS_VERSION == 2">std_msgs</depend>
  <exec_depend condition="$ROS_VERSION == 2">cipherlane_bringup</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">launch_xml</exec_depend>

  <export>
    <build_type condition="$ROS_VERSION != 2">cmake</build_type>
    <build_type condition="$ROS_VERSION == 2">ament_cmake</build_type>
  </export>
</package>
