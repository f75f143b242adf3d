# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

add_library(cipherlane_command_line STATIC src/command_line.cpp)
target_link_libraries(cipherlane_command_line PUBLIC cipherlane::base)

add_executable(cipherlane_host src/main.cpp)
target_link_libraries(cipherlane_host
  PRIVATE cipherlane_command_line cipherlane::sim cipherlane::stations cipherlane::udp)
install(TARGETS cipherlane_host DESTINATION bin)

cipherlane_test(app SOURCES test/command_line_test.cpp LIBRARIES cipherlane_command_line cipherlane_test_support)
cipherlane_fuzz(host
  LIBRARIES cipherlane_command_line cipherlane::stations cipherlane::udp cipherlane_test_support)
