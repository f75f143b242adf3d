# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(roles PUBLIC cipherlane::he cipherlane::radio cipherlane::session)

cipherlane_test(roles
  SOURCES
    test/air_test.cpp
    test/braking_test.cpp test/clocks_test.cpp test/deviations_test.cpp test/faults_test.cpp
    test/fields_test.cpp
    test/limits_test.cpp test/links_test.cpp test/privacy_test.cpp test/rounds_test.cpp
    test/screening_test.cpp test/seats_test.cpp
    test/revocation_test.cpp test/signals_test.cpp
  LIBRARIES cipherlane::roles)
# A program of its own, because it replaces operator new.
cipherlane_test(roles_memory SOURCES test/memory_test.cpp LIBRARIES cipherlane::roles)
cipherlane_fuzz(roles LIBRARIES cipherlane::roles INCLUDES ../he/src ../link/src)
