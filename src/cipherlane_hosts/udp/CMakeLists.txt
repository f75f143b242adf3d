# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(udp
  SOURCES src/drop_report.cpp src/recorder_loop.cpp src/udp_host.cpp
  PUBLIC cipherlane::bus cipherlane::net cipherlane::process cipherlane::recording)
cipherlane_test(udp SOURCES test/udp_test.cpp LIBRARIES cipherlane::udp cipherlane_test_support)
