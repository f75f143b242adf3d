<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_nodes</name>
  <version>0.1.0</version>
  <description>Cipherlane's roles, a UDP bridge and a recorder as rclcpp components.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend condition="$ROS_VERSION != 2">cmake</buildtool_depend>
  <buildtool_depend condition="$ROS_VERSION == 2">ament_cmake</buildtool_depend>
  <buildtool_depend condition="$ROS_VERSION == 2">pkg-config</buildtool_depend>
  <depend condition="$ROS_VERSION == 2">cipherlane_hosts</depend>
  <depend condition="$ROS_VERSION == 2">cipherlane_msgs</depend>
  <depend condition="$ROS_VERSION == 2">cipherlane_stations</depend>
  <depend condition="$ROS_VERSION == 2">diagnostic_msgs</depend>
  <depend condition="$ROS_VERSION == 2">geometry_msgs</depend>
  <depend condition="$ROS_VERSION == 2">nav_msgs</depend>
  <depend condition="$ROS_VERSION == 2">rcl_interfaces</depend>
  <depend condition="$ROS_VERSION == 2">rclcpp</depend>
  <depend condition="$ROS_VERSION == 2">rclcpp_components</depend>
  <depend condition="$ROS_VERSION == 2">ament_index_cpp</depend>
  <depend condition="$ROS_VERSION == 2">sensor_msgs</depend>
  <depend condition="$ROS_VERSION == 2">std_msgs</depend>
  <depend condition="$ROS_VERSION == 2">proj</depend>
  <depend condition="$ROS_VERSION == 2">tf2</depend>
  <depend condition="$ROS_VERSION == 2">tf2_msgs</depend>
  <test_depend condition="$ROS_VERSION == 2">libgtest-dev</test_depend>
  <exec_depend condition="$ROS_VERSION == 2">rosgraph_msgs</exec_depend>

  <export>
    <build_type condition="$ROS_VERSION != 2">cmake</build_type>
    <build_type condition="$ROS_VERSION == 2">ament_cmake</build_type>
  </export>
</package>
