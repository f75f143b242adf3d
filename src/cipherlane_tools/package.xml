<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_tools</name>
  <version>0.1.0</version>
  <description>The command line of Cipherlane: scenarios, runs, keys and reports.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <exec_depend>cipherlane_hosts</exec_depend>
  <exec_depend>cipherlane_records</exec_depend>
  <exec_depend>cipherlane_scenario</exec_depend>
  <exec_depend>cipherlane_traffic</exec_depend>
  <exec_depend>python3-jinja2</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pandas</exec_depend>
  <exec_depend>python3-pydantic</exec_depend>
  <exec_depend>python3-rich</exec_depend>
  <exec_depend>python3-rosbags-pip</exec_depend>
  <exec_depend>python3-scipy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <test_depend>python3-hypothesis</test_depend>
  <test_depend>python3-jsonschema</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
