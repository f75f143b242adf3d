# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(bus
  SOURCES src/connection.cpp src/frame.cpp src/hub.cpp
  PUBLIC cipherlane::net)
cipherlane_test(bus SOURCES test/bus_test.cpp LIBRARIES cipherlane::bus cipherlane_test_support)
