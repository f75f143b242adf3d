# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(sim PUBLIC cipherlane::process cipherlane::recording PRIVATE cipherlane::bus)
cipherlane_test(sim
  SOURCES test/event_queue_test.cpp test/sim_test.cpp
  LIBRARIES cipherlane::bus cipherlane::sim cipherlane_test_support)
