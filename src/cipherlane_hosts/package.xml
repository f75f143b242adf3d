<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_hosts</name>
  <version>0.1.0</version>
  <description>Runs Cipherlane's stations as UDP processes and in virtual time, and records them. Needs no ROS.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <depend>cipherlane_stations</depend>
  <depend>cli11</depend>
  <depend>libsqlite3-dev</depend>
  <depend>libssl-dev</depend>
  <depend>yaml-cpp</depend>
  <test_depend>libgtest-dev</test_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
