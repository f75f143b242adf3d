# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(channel SOURCES src/channel.cpp PUBLIC cipherlane::base)
cipherlane_test(channel SOURCES test/channel_test.cpp LIBRARIES cipherlane::channel)
