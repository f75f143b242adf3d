<!-- SPDX-FileCopyrightText: The Cipherlane authors -->
<!-- SPDX-License-Identifier: Apache-2.0 -->
<launch>
  <include file="$(find-pkg-share cipherlane_bringup)/launch/scenario.launch.py">
    <arg name="scenario" value="$(find-pkg-share cipherlane_example)/config/wipers.yaml"/>
  </include>
  <include file="$(find-pkg-share cipherlane_bringup)/launch/vehicle.launch.py">
    <arg name="vehicle_package" value="cipherlane_example"/>
    <arg name="vehicle_executable" value="wiper_vehicle"/>
  </include>
</launch>
