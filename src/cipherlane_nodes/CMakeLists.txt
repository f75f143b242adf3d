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

foreach(package cipherlane_hosts cipherlane_msgs diagnostic_msgs nav_msgs rclcpp rclcpp_components
        rosbag2_cpp rosbag2_storage)
  find_package(${package} REQUIRED)
endforeach()
cipherlane_defaults()

add_library(cipherlane_nodes SHARED
  src/node.cpp src/recorder.cpp src/run.cpp src/station_nodes.cpp src/udp_bridge.cpp)
target_link_libraries(cipherlane_nodes PRIVATE
  cipherlane::net cipherlane::recording cipherlane::records cipherlane::stations
  cipherlane_msgs::cipherlane_msgs__rosidl_typesupport_cpp
  diagnostic_msgs::diagnostic_msgs__rosidl_typesupport_cpp
  nav_msgs::nav_msgs__rosidl_typesupport_cpp
  rclcpp::rclcpp rclcpp_components::component
  rosbag2_cpp::rosbag2_cpp rosbag2_storage::rosbag2_storage)
install(TARGETS cipherlane_nodes LIBRARY DESTINATION lib)

foreach(component Vehicle Fleet Radio Rsu Tmc UdpBridge Recorder)
  rclcpp_components_register_nodes(cipherlane_nodes cipherlane::nodes::${component})
endforeach()

# The executables that rclcpp_components generates abort when a node refuses its configuration.
foreach(node vehicle fleet radio rsu tmc udp_bridge recorder)
  add_executable(${node} src/main.cpp)
  target_compile_definitions(${node} PRIVATE CIPHERLANE_NODE="${node}")
  target_link_libraries(${node} PRIVATE cipherlane_nodes)
  install(TARGETS ${node} DESTINATION lib/${PROJECT_NAME})
endforeach()

ament_package()
