# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(cipherlane_nodes VERSION 0.1.0 LANGUAGES C CXX)

find_package(ament_cmake QUIET)
if(NOT ament_cmake_FOUND)
  message(STATUS "ROS 2 was not found: there are no nodes to build")
  install(FILES package.xml DESTINATION share/${PROJECT_NAME})
  return()
endif()

set(public_packages cipherlane_hosts cipherlane_msgs diagnostic_msgs geometry_msgs rclcpp std_msgs)
foreach(package ${public_packages} ament_index_cpp nav_msgs rclcpp_components sensor_msgs tf2 tf2_msgs)
  find_package(${package} REQUIRED)
endforeach()
find_package(PkgConfig REQUIRED)
pkg_check_modules(proj REQUIRED IMPORTED_TARGET proj)
cipherlane_defaults()

# The parts that need no rclcpp.
add_library(plain STATIC src/bus_client.cpp src/motion.cpp)
target_link_libraries(plain PUBLIC cipherlane::bus cipherlane::stations PRIVATE PkgConfig::proj)
cipherlane_test(nodes SOURCES test/motion_test.cpp LIBRARIES plain)

add_library(cipherlane_nodes SHARED
  src/node.cpp src/recorder.cpp src/run.cpp src/station_node.cpp src/station_nodes.cpp
  src/udp_bridge.cpp src/vehicle_node.cpp)
target_include_directories(cipherlane_nodes PUBLIC
  $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(cipherlane_nodes PUBLIC cxx_std_17)
cipherlane_compile_as_one(cipherlane_nodes)
target_link_libraries(cipherlane_nodes
  PUBLIC
    cipherlane::net cipherlane::records cipherlane::stations rclcpp::rclcpp
    cipherlane_msgs::cipherlane_msgs__rosidl_typesupport_cpp
    diagnostic_msgs::diagnostic_msgs__rosidl_typesupport_cpp
    geometry_msgs::geometry_msgs__rosidl_typesupport_cpp
    std_msgs::std_msgs__rosidl_typesupport_cpp
  PRIVATE
    plain cipherlane::recording rclcpp_components::component
    nav_msgs::nav_msgs__rosidl_typesupport_cpp sensor_msgs::sensor_msgs__rosidl_typesupport_cpp
    ament_index_cpp::ament_index_cpp tf2::tf2 tf2_msgs::tf2_msgs__rosidl_typesupport_cpp)
install(TARGETS cipherlane_nodes EXPORT cipherlane_nodesTargets LIBRARY DESTINATION lib)
install(DIRECTORY include/ DESTINATION include)
ament_export_targets(cipherlane_nodesTargets HAS_LIBRARY_TARGET)
ament_export_dependencies(${public_packages})

foreach(component Vehicle Fleet Radio Rsu Tmc UdpBridge Recorder)
  rclcpp_components_register_nodes(cipherlane_nodes cipherlane::nodes::${component})
endforeach()

# The executables that rclcpp_components generates abort when a node refuses its configuration.
foreach(node vehicle fleet radio rsu tmc udp_bridge recorder)
  add_executable(${node} src/main.cpp)
  target_compile_definitions(${node} PRIVATE CIPHERLANE_MAKE_NODE=make_${node}_node)
  target_link_libraries(${node} PRIVATE cipherlane_nodes)
  install(TARGETS ${node} DESTINATION lib/${PROJECT_NAME})
endforeach()

ament_package()
