<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_scenario</name>
  <version>0.1.0</version>
  <description>Cipherlane's scenario: its keys, their checks, and the stations that follow from it.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>cipherlane_records</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-shapely</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-jsonschema</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
