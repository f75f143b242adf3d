# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

find_package(openfhe_vendor REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)

cipherlane_library(he
  PUBLIC cipherlane::base
  PRIVATE openfhe_vendor::openfhe OpenSSL::Crypto Threads::Threads)
# The files that read OpenFHE's headers are compiled together, and so are the others.
get_target_property(sources cipherlane_he SOURCES)
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP own)
set_source_files_properties(src/lattice.cpp src/lattice_serial.cpp PROPERTIES UNITY_GROUP openfhe)
set_target_properties(cipherlane_he PROPERTIES UNITY_BUILD_MODE GROUP)
# GCC 11 does not vectorise at -O2, which RelWithDebInfo uses.
set_source_files_properties(src/word_poly.cpp PROPERTIES COMPILE_OPTIONS -O3)

cipherlane_test(he
  SOURCES test/context_test.cpp test/noise_test.cpp test/profiles_test.cpp test/stream_test.cpp
  LIBRARIES cipherlane::he OpenSSL::Crypto Threads::Threads)
cipherlane_fuzz(he LIBRARIES cipherlane::he OpenSSL::Crypto)
