# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(cipherlane_studies VERSION 0.1.0 LANGUAGES CXX)

find_package(cipherlane_core REQUIRED)
find_package(cipherlane_hosts REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
cipherlane_defaults()

add_executable(cipherlane_handshake_probe src/handshake_probe.cpp src/memory.cpp)
target_link_libraries(cipherlane_handshake_probe
  PRIVATE cipherlane::pq cipherlane::sim Threads::Threads)
install(TARGETS cipherlane_handshake_probe DESTINATION bin)

find_package(benchmark QUIET)
if(benchmark_FOUND)
  add_executable(cipherlane_kernels
    src/kernels.cpp src/he_kernels.cpp src/link_kernels.cpp src/stock_kernels.cpp)
  target_link_libraries(cipherlane_kernels PRIVATE
    benchmark::benchmark cipherlane::he cipherlane::link cipherlane::net cipherlane::pq
    openfhe_vendor::openfhe)
  install(TARGETS cipherlane_kernels DESTINATION bin)
else()
  message(STATUS "Google Benchmark was not found: leaving out cipherlane_kernels")
endif()

foreach(study fhe congestion mobility post_quantum_he schemes)
  add_subdirectory(${study})
endforeach()

find_package(OpenSSL 3 REQUIRED)
cipherlane_fuzz(studies SOURCES congestion/classical.cpp INCLUDES congestion
  LIBRARIES cipherlane_study_fhe cipherlane::pq OpenSSL::Crypto)

# colcon puts this folder on PYTHONPATH.
install(DIRECTORY ${PROJECT_NAME}
  DESTINATION lib/python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}/site-packages
  PATTERN __pycache__ EXCLUDE)
install(FILES package.xml DESTINATION share/${PROJECT_NAME})
