<?xml version="1.0"?>
<package format="3">
  <name>isal_vendor</name>
  <version>0.1.0</version>
  <description>Finds the system's ISA-L, or builds the erasure code and CRC of a pinned one.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>
  <license>BSD-3-Clause</license>

  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>vendor_downloads</buildtool_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
