# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(cipherlane_bench VERSION 0.1.0 LANGUAGES CXX)

find_package(benchmark REQUIRED)
find_package(cipherlane_core REQUIRED)
find_package(cipherlane_hosts REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
cipherlane_defaults()

add_executable(cipherlane_kernels
  src/kernels.cpp src/he_kernels.cpp src/link_kernels.cpp src/socket_kernels.cpp
  src/stock_kernels.cpp)
target_link_libraries(cipherlane_kernels PRIVATE
  benchmark::benchmark cipherlane::he cipherlane::link cipherlane::net cipherlane::pq
  openfhe_vendor::openfhe)
install(TARGETS cipherlane_kernels DESTINATION bin)

# colcon puts this folder on PYTHONPATH, where the .dist-info folder registers the command.
install(DIRECTORY ${PROJECT_NAME} ${PROJECT_NAME}-${PROJECT_VERSION}.dist-info
  DESTINATION lib/python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}/site-packages
  PATTERN __pycache__ EXCLUDE)
install(FILES package.xml DESTINATION share/${PROJECT_NAME})
