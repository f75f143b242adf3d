<?xml version="1.0"?>
<package format="3">
  <name>saber_vendor</name>
  <version>0.1.0</version>
  <description>Builds PQClean's LightSaber, which no liboqs release has together with ML-KEM.</description>
  <maintainer email="maintainers@cipherlane.invalid">The Cipherlane authors</maintainer>
  <license>Apache-2.0</license>

  <buildtool_depend>cmake</buildtool_depend>
  <buildtool_depend>vendor_downloads</buildtool_depend>
  <depend>liboqs_vendor</depend>

  <export>
    <build_type>cmake</build_type>
  </export>
</package>
