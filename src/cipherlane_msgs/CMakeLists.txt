# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(cipherlane_msgs VERSION 0.1.0 LANGUAGES C CXX)

# With ROS or without, msg/*.msg and topics.yaml end up in share/cipherlane_msgs. The packages that
# need no ROS read them from there.
install(FILES topics.yaml DESTINATION share/${PROJECT_NAME})

find_package(ament_cmake QUIET)
find_package(rosidl_default_generators QUIET)

if(ament_cmake_FOUND AND rosidl_default_generators_FOUND)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  find_package(std_msgs REQUIRED)
  file(GLOB messages RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS msg/*.msg)
  rosidl_generate_interfaces(${PROJECT_NAME} ${messages} DEPENDENCIES std_msgs)
  ament_export_dependencies(rosidl_default_runtime)
  ament_package()
else()
  message(STATUS "ROS 2 was not found: installing the message definitions only")
  install(DIRECTORY msg DESTINATION share/${PROJECT_NAME})
  install(FILES package.xml DESTINATION share/${PROJECT_NAME})
  # colcon puts a package on CMAKE_PREFIX_PATH only if it has a config file.
  file(GENERATE OUTPUT ${PROJECT_NAME}Config.cmake CONTENT "# Built without ROS 2: no targets.\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${PROJECT_NAME}Config.cmake
    DESTINATION share/${PROJECT_NAME}/cmake)
endif()
