# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(round_trip
  SOURCES src/receiver.cpp src/sender.cpp src/trial.cpp
  PUBLIC cipherlane::roles)
# For the dialer, the listener and the port.
target_include_directories(cipherlane_round_trip PRIVATE ../roles/src)

cipherlane_test(round_trip SOURCES test/round_trip_test.cpp LIBRARIES cipherlane::round_trip)
cipherlane_fuzz(round_trip
  LIBRARIES cipherlane::round_trip INCLUDES ../he/src ../link/src ../roles/fuzz ../roles/src)
