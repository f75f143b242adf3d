# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(cipherlane_example VERSION 0.1.0 LANGUAGES C CXX)

# A package of your own can drop this check, and the conditions in package.xml.
find_package(ament_cmake QUIET)
if(NOT ament_cmake_FOUND)
  message(STATUS "ROS 2 was not found: there is no example to build")
  install(FILES package.xml DESTINATION share/${PROJECT_NAME})
  return()
endif()

find_package(cipherlane_nodes REQUIRED)
find_package(nav_msgs REQUIRED)
find_package(std_msgs REQUIRED)
cipherlane_defaults()

add_executable(wiper_vehicle src/wiper_vehicle.cpp)
target_link_libraries(wiper_vehicle PRIVATE cipherlane_nodes::cipherlane_nodes
  nav_msgs::nav_msgs__rosidl_typesupport_cpp std_msgs::std_msgs__rosidl_typesupport_cpp)

install(TARGETS wiper_vehicle DESTINATION lib/${PROJECT_NAME})
install(DIRECTORY config launch DESTINATION share/${PROJECT_NAME})
ament_package()
