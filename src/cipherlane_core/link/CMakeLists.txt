# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

find_package(isal_vendor REQUIRED)

cipherlane_library(link
  SOURCES
    src/config.cpp
    src/endpoint.cpp
    src/erasure.cpp
    src/fragments.cpp
    src/frames.cpp
    src/layout.cpp
    src/open.cpp
    src/packet.cpp
    src/receiver.cpp
    src/sender.cpp
  PUBLIC cipherlane::base
  PRIVATE isal_vendor::isal)
