<?xml version="1.0"?>
<package format="3">
  <name>openfhe_vendor</name>
  <version>0.1.0</version>
  <description>Finds the system's OpenFHE, or supplies a pinned build of OpenFHE 1.4.2.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>
  <license>BSD-2-Clause</license>

  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>python3</buildtool_depend>
  <buildtool_depend>python3-pip</buildtool_depend>
  <buildtool_depend>vendor_downloads</buildtool_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
