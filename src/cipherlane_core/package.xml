<?xml version="1.0"?>
<package format="3">
  <name>cipherlane_core</name>
  <version>0.1.0</version>
  <description>Encryption, handshake, link and roles of Cipherlane, with no ROS, I/O or clock.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <depend>isal_vendor</depend>
  <depend>liboqs_vendor</depend>
  <depend>libssl-dev</depend>
  <depend>openfhe_vendor</depend>
  <depend>saber_vendor</depend>
  <test_depend>libgtest-dev</test_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
