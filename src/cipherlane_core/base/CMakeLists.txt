# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(base)
cipherlane_test(base SOURCES test/codec_test.cpp LIBRARIES cipherlane::base)
