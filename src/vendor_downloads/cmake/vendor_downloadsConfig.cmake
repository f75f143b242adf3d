# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Gives the function fetch_crate(), and VENDOR_DOWNLOADS: the folder that keeps downloads for every
# workspace of the user.

if(NOT "$ENV{CIPHERLANE_CACHE}" STREQUAL "")
  set(VENDOR_DOWNLOADS "$ENV{CIPHERLANE_CACHE}/downloads")
elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
  set(VENDOR_DOWNLOADS "$ENV{XDG_CACHE_HOME}/cipherlane/downloads")
else()
  set(VENDOR_DOWNLOADS "$ENV{HOME}/.cache/cipherlane/downloads")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/fetch_crate.cmake")
