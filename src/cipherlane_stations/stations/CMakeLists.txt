# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(stations
  PUBLIC cipherlane::radio cipherlane::records
  PRIVATE cipherlane::roles cipherlane::round_trip yaml-cpp Threads::Threads)
target_include_directories(cipherlane_stations PRIVATE src)
cipherlane_list(cipherlane_stations applications cipherlane::stations ReadApplication)
target_compile_definitions(cipherlane_stations PRIVATE
  CIPHERLANE_VERSION="${PROJECT_VERSION}" CIPHERLANE_BUILD_TYPE="${CMAKE_BUILD_TYPE}"
  CIPHERLANE_COMPILER="${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}")

cipherlane_test(stations
  SOURCES test/applications_test.cpp test/files_test.cpp test/rules_test.cpp
    test/fleet_with_radio_test.cpp test/round_marks_test.cpp test/stations_test.cpp
    test/pseudonyms_test.cpp
  LIBRARIES cipherlane::stations cipherlane::roles cipherlane::test_support yaml-cpp)
cipherlane_test(ns3 SOURCES test/ns3_test.cpp LIBRARIES cipherlane::stations yaml-cpp)
