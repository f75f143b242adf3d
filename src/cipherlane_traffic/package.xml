<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_traffic</name>
  <version>0.1.0</version>
  <description>Traffic for Cipherlane from SUMO, CARLA, trace files, bags or a synthetic load, paced into rounds.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>cipherlane_msgs</exec_depend>
  <exec_depend>cipherlane_records</exec_depend>
  <exec_depend>cipherlane_scenario</exec_depend>
  <exec_depend>python3-asn1tools-pip</exec_depend>
  <exec_depend>python3-dateutil</exec_depend>
  <exec_depend>python3-gpxpy</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-openpyxl</exec_depend>
  <exec_depend>python3-pynmea2</exec_depend>
  <exec_depend>python3-pyproj</exec_depend>
  <exec_depend>python3-rosbags-pip</exec_depend>
  <exec_depend>python3-shapely</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">diagnostic_msgs</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">rcl_interfaces</exec_depend>
  <exec_depend condition="$ROS_VERSION == 2">rclpy</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-pytest</test_depend>
  <test_depend condition="$ROS_VERSION == 2">std_msgs</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
