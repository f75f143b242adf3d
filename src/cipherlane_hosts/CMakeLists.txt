# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(cipherlane_hosts VERSION 0.1.0 LANGUAGES CXX)

find_package(cipherlane_core REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(yaml-cpp REQUIRED)
cipherlane_defaults()

add_subdirectory(test_support)
# cipherlane_nodes links the first four too.
foreach(layer records stations recording net process bus udp sim app)
  add_subdirectory(${layer})
endforeach()

install(EXPORT cipherlane_hostsTargets NAMESPACE cipherlane:: DESTINATION share/cipherlane_hosts/cmake)
install(DIRECTORY cmake/ DESTINATION share/cipherlane_hosts/cmake)
install(FILES package.xml DESTINATION share/cipherlane_hosts)
