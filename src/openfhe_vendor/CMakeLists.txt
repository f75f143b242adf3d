# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Exports openfhe_vendor::openfhe: the system's OpenFHE if there is one, else a pinned build.

cmake_minimum_required(VERSION 3.22)
project(openfhe_vendor VERSION 0.1.0 LANGUAGES CXX)

option(FORCE_BUILD_VENDOR_PKG "Use the pinned OpenFHE even if the system has one" OFF)
if(NOT FORCE_BUILD_VENDOR_PKG)
  find_package(OpenFHE 1.3 CONFIG QUIET)  # 1.3 brought CKKS over complex numbers.
  if(OpenFHE_FOUND AND NOT (OpenFHE_SHARED AND OpenFHE_NATIVE_SIZE EQUAL 64))
    message(STATUS "Ignoring OpenFHE in ${OpenFHE_DIR}: it must be shared, with 64-bit words")
    set(OpenFHE_FOUND FALSE)
  endif()
endif()

if(OpenFHE_FOUND)
  message(STATUS "Using OpenFHE ${BASE_OPENFHE_VERSION} in ${OpenFHE_DIR}")
  set(config cmake/system.cmake.in)
else()
  include(cmake/install_wheel.cmake)
  set(config cmake/wheel.cmake.in)
endif()

configure_file(${config} openfhe_vendorConfig.cmake @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/openfhe_vendorConfig.cmake
  DESTINATION share/openfhe_vendor/cmake)
install(FILES package.xml DESTINATION share/openfhe_vendor)
