# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: GPL-2.0-only

# This package uses nothing of the others, not even their build settings: its licence differs.

cmake_minimum_required(VERSION 3.22)
project(cipherlane_ns3 VERSION 0.1.0 LANGUAGES CXX)

install(FILES package.xml LICENSE DESTINATION share/${PROJECT_NAME})
if(NOT CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  message(STATUS "Building nothing: ns-3 has no wheel for ${CMAKE_SYSTEM_PROCESSOR}")
  return()
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)  # ns-3's headers need it.
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
option(CIPHERLANE_WERROR "Treat warnings as errors" OFF)

include(cmake/ns3_wheel.cmake)

add_executable(cipherlane_ns3
  src/lte.cpp src/main.cpp src/session.cpp src/transceiver.cpp src/wifi.cpp)
# The time goes into ns-3's libraries, so more optimisation here would only slow the build.
target_compile_options(cipherlane_ns3 PRIVATE
  -O1 -Wall -Wextra -Wpedantic -Wshadow $<$<BOOL:${CIPHERLANE_WERROR}>:-Werror>)
target_link_libraries(cipherlane_ns3 PRIVATE ns3)
set_target_properties(cipherlane_ns3 PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/ns3")
install(TARGETS cipherlane_ns3 DESTINATION bin)
install(PROGRAMS curves.py DESTINATION bin RENAME cipherlane_ns3_curves)
