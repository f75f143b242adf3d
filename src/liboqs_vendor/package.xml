<?xml version="1.0"?>
<package format="3">
  <name>liboqs_vendor</name>
  <version>0.1.0</version>
  <description>Finds the system's liboqs, or else builds a pinned one with only the algorithms that Cipherlane uses.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>vendor_downloads</buildtool_depend>
  <depend>libssl-dev</depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
