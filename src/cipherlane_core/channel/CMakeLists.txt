# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(channel SOURCES src/channel.cpp PUBLIC cipherlane::base)
