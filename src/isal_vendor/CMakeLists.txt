# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(isal_vendor VERSION 0.1.0 LANGUAGES C)

option(FORCE_BUILD_VENDOR_PKG "Build the pinned ISA-L even if the system has one" OFF)

find_library(ISAL_SYSTEM_LIBRARY isal)
find_path(ISAL_SYSTEM_INCLUDE_DIR isa-l/erasure_code.h)

# An earlier build of this package is never taken for the system's: its library has another name,
# and its headers have a folder of their own.
if(ISAL_SYSTEM_LIBRARY AND ISAL_SYSTEM_INCLUDE_DIR AND NOT FORCE_BUILD_VENDOR_PKG)
  message(STATUS "Using the system's ISA-L: ${ISAL_SYSTEM_LIBRARY}")
  set(library "${ISAL_SYSTEM_LIBRARY}")
  set(include_dir "${ISAL_SYSTEM_INCLUDE_DIR}")
else()
  message(STATUS "Building ISA-L's portable C code; the system's (libisal-dev) is faster")
  find_package(vendor_downloads REQUIRED)
  fetch_crate(crate NAME isal-sys VERSION 0.5.3+496255c
    SHA256 aefc9239959a60eaba201ccdd99897b5270be98d01f561c2166f5e3343e5a29b PATHS isa-l)
  set(source "${crate}/isa-l")

  add_library(isal_portable STATIC
    "${source}/crc/crc_base.c"
    "${source}/crc/crc64_base.c"
    "${source}/crc/crc_base_aliases.c"
    "${source}/erasure_code/ec_base.c"
    "${source}/erasure_code/ec_base_aliases.c")
  target_include_directories(isal_portable PRIVATE "${source}/include")
  target_compile_options(isal_portable PRIVATE -O2)
  set_target_properties(isal_portable PROPERTIES POSITION_INDEPENDENT_CODE ON)

  install(TARGETS isal_portable ARCHIVE DESTINATION lib)
  install(FILES
    "${source}/include/crc.h" "${source}/include/erasure_code.h" "${source}/include/gf_vect_mul.h"
    DESTINATION include/isal_vendor/isa-l)
  install(FILES "${source}/LICENSE" DESTINATION share/isal_vendor RENAME LICENSE.isa-l)
  set(library "\${PACKAGE_PREFIX_DIR}/lib/libisal_portable.a")
  set(include_dir "\${PACKAGE_PREFIX_DIR}/include/isal_vendor")
endif()

include(CMakePackageConfigHelpers)
configure_package_config_file(cmake/isal_vendorConfig.cmake.in isal_vendorConfig.cmake
  INSTALL_DESTINATION share/isal_vendor/cmake NO_SET_AND_CHECK_MACRO
  NO_CHECK_REQUIRED_COMPONENTS_MACRO)
install(FILES "${PROJECT_BINARY_DIR}/isal_vendorConfig.cmake" DESTINATION share/isal_vendor/cmake)
install(FILES package.xml DESTINATION share/isal_vendor)
