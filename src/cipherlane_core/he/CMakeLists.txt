# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

find_package(openfhe_vendor REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)

cipherlane_library(he
  PUBLIC cipherlane::base
  PRIVATE openfhe_vendor::openfhe OpenSSL::Crypto Threads::Threads)
# GCC 11 does not vectorise at -O2, which RelWithDebInfo uses.
set_source_files_properties(src/word_poly.cpp PROPERTIES COMPILE_OPTIONS -O3)

cipherlane_test(he
  SOURCES test/context_test.cpp test/noise_test.cpp test/profiles_test.cpp test/stream_test.cpp
  LIBRARIES cipherlane::he OpenSSL::Crypto Threads::Threads)
cipherlane_fuzz(he LIBRARIES cipherlane::he OpenSSL::Crypto)
