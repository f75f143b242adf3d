# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(base)
find_package(Threads REQUIRED)
cipherlane_test(base SOURCES test/codec_test.cpp test/locality_test.cpp test/stock_test.cpp
  LIBRARIES cipherlane::base Threads::Threads)
