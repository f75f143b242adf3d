# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

find_package(openfhe_vendor REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(Threads REQUIRED)

cipherlane_library(he
  SOURCES
    src/compact.cpp src/context.cpp src/decryptor.cpp src/encryptor.cpp src/envelope.cpp
    src/key_file.cpp src/lattice.cpp src/lattice_serial.cpp src/method.cpp src/paper.cpp
    src/plain.cpp src/secret_pad.cpp src/skeleton.cpp src/spec.cpp src/stream.cpp src/sum.cpp
    src/word_code.cpp src/word_method.cpp src/word_poly.cpp
  PUBLIC cipherlane::base
  PRIVATE openfhe_vendor::openfhe OpenSSL::Crypto Threads::Threads)
# GCC 11 does not vectorise at -O2, which RelWithDebInfo uses.
set_source_files_properties(src/word_poly.cpp PROPERTIES COMPILE_OPTIONS -O3)

cipherlane_test(he
  SOURCES test/context_test.cpp test/profiles_test.cpp test/stream_test.cpp
  LIBRARIES cipherlane::he OpenSSL::Crypto Threads::Threads)
cipherlane_fuzz(he LIBRARIES cipherlane::he OpenSSL::Crypto)
