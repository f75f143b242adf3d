<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_studies</name>
  <version>0.1.0</version>
  <description>Five published experiments, repeated, with Cipherlane's figures beside the papers'.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>python3</buildtool_depend>
  <depend>cipherlane_core</depend>
  <depend>cipherlane_hosts</depend>
  <depend>cli11</depend>
  <depend>libgmp</depend>
  <depend>libssl-dev</depend>
  <depend>openfhe_vendor</depend>
  <depend>yaml-cpp</depend>
  <exec_depend>cipherlane_records</exec_depend>
  <exec_depend>cipherlane_scenario</exec_depend>
  <exec_depend>cipherlane_tools</exec_depend>
  <exec_depend>cipherlane_traffic</exec_depend>
  <exec_depend>python3-matplotlib</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <test_depend>libgtest-dev</test_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
