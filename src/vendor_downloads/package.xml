<?xml version="1.0"?>
<package format="3">
  <name>vendor_downloads</name>
  <version>0.1.0</version>
  <description>How the vendor packages download their pinned sources, and where they keep them.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_export_depend>cargo</buildtool_export_depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
