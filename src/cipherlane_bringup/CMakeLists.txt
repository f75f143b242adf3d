# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(cipherlane_bringup VERSION 0.1.0 LANGUAGES NONE)

# A workspace may hold this package through a link, so the checkout is found from its real path.
file(REAL_PATH ${CMAKE_CURRENT_SOURCE_DIR} package_dir)
cmake_path(SET checkout NORMALIZE "${package_dir}/../../")
install(DIRECTORY "${checkout}launch" "${checkout}config" DESTINATION share/${PROJECT_NAME}
  PATTERN __pycache__ EXCLUDE)

find_package(ament_cmake QUIET)
if(ament_cmake_FOUND)
  find_package(ament_cmake_python REQUIRED)
  ament_python_install_package(${PROJECT_NAME})
  ament_package()
else()
  message(STATUS "ROS 2 was not found: installing launch/ and config/ only")
  install(FILES package.xml DESTINATION share/${PROJECT_NAME})
  # colcon puts a package on CMAKE_PREFIX_PATH only if it has a config file.
  file(GENERATE OUTPUT ${PROJECT_NAME}Config.cmake CONTENT "# Built without ROS 2: no targets.\n")
  install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${PROJECT_NAME}Config.cmake
    DESTINATION share/${PROJECT_NAME}/cmake)
endif()
