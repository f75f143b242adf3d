# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(vendor_downloads VERSION 0.1.0 LANGUAGES NONE)

install(DIRECTORY cmake/ DESTINATION share/vendor_downloads/cmake)
install(FILES package.xml DESTINATION share/vendor_downloads)
