# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Exports openfhe_vendor::openfhe: the system's OpenFHE if there is one, else a pinned build.

cmake_minimum_required(VERSION 3.22)
project(openfhe_vendor VERSION 0.1.0 LANGUAGES CXX)

option(FORCE_BUILD_VENDOR_PKG "Use the pinned OpenFHE even if the system has one" OFF)
if(NOT FORCE_BUILD_VENDOR_PKG)
  # 1.3 brought CKKS over complex numbers. OpenFHE's own version check accepts only an exact match.
  find_package(OpenFHE CONFIG QUIET)
  if(OpenFHE_FOUND AND (BASE_OPENFHE_VERSION VERSION_LESS 1.3 OR NOT OpenFHE_SHARED
                        OR NOT OpenFHE_NATIVE_SIZE EQUAL 64))
    message(STATUS "Ignoring OpenFHE ${BASE_OPENFHE_VERSION} in ${OpenFHE_DIR}: "
                   "Cipherlane needs shared libraries of 1.3 or later, with 64-bit words")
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
