# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(cipherlane_core VERSION 0.1.0 LANGUAGES CXX)

include(cmake/cipherlane_build.cmake)
cipherlane_defaults()

# he, pq, link and radio know nothing of each other. session joins the last three. roles has the
# vehicle, the RSU and the TMC, and round_trip has two more roles.
foreach(layer base fuzzing he pq link radio session roles round_trip)
  add_subdirectory(${layer})
endforeach()
cipherlane_export()
