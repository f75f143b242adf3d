# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

find_package(CLI11 REQUIRED)

add_executable(cipherlane_host src/main.cpp)
target_link_libraries(cipherlane_host
  PRIVATE CLI11::CLI11 cipherlane::he cipherlane::sim cipherlane::stations cipherlane::udp)
# It only reads the command line, and CLI11 is slow to optimise.
target_compile_options(cipherlane_host PRIVATE $<$<CONFIG:Release>:-O1>)
install(TARGETS cipherlane_host DESTINATION bin)

cipherlane_fuzz(host LIBRARIES cipherlane::stations cipherlane::udp cipherlane_test_support)
