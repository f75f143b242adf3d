# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(net PUBLIC cipherlane::base PRIVATE OpenSSL::Crypto)
cipherlane_test(net SOURCES test/address_check_test.cpp test/net_test.cpp
  LIBRARIES cipherlane::net cipherlane_test_support)
