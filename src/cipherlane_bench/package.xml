<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_bench</name>
  <version>0.1.0</version>
  <description>Cipherlane's benchmark: its kernels, and whole runs against its performance targets.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>python3</buildtool_depend>
  <depend>benchmark</depend>
  <depend>cipherlane_core</depend>
  <depend>cipherlane_hosts</depend>
  <depend>openfhe_vendor</depend>
  <exec_depend>cipherlane_scenario</exec_depend>
  <exec_depend>cipherlane_tools</exec_depend>
  <exec_depend>cipherlane_traffic</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-pandas</exec_depend>
  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
