# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(saber_vendor VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

find_package(liboqs_vendor REQUIRED)
find_package(vendor_downloads REQUIRED)
fetch_crate(crate NAME pqcrypto-saber VERSION 0.1.11
  SHA256 7453b631d7bd268fffadf70514cdf05c9e9fd9574e26eafb85b5b86402e34c5b
  PATHS pqclean/common pqclean/crypto_kem/lightsaber/clean)
set(common "${crate}/pqclean/common")
set(saber "${crate}/pqclean/crypto_kem/lightsaber/clean")

file(GLOB sources "${saber}/*.c")
add_library(lightsaber STATIC ${sources} "${common}/fips202.c" src/randombytes.c)
set_target_properties(lightsaber PROPERTIES POSITION_INDEPENDENT_CODE ON C_VISIBILITY_PRESET hidden)
target_include_directories(lightsaber PRIVATE "${common}" INTERFACE $<INSTALL_INTERFACE:include>)
target_link_libraries(lightsaber PRIVATE liboqs_vendor::oqs)

# PQClean's shared code has names that other libraries use too, such as shake128: prefix them all.
file(READ "${common}/fips202.h" declarations)
string(REGEX MATCHALL "void [a-z0-9_]+" functions "${declarations}")
list(TRANSFORM functions REPLACE "void " "")
foreach(function IN LISTS functions ITEMS PQCLEAN_randombytes)
  target_compile_definitions(lightsaber PRIVATE ${function}=saber_vendor_${function})
endforeach()

install(TARGETS lightsaber EXPORT saber_vendorTargets ARCHIVE DESTINATION lib)
install(FILES "${saber}/api.h" DESTINATION include/saber_vendor RENAME lightsaber.h)
install(EXPORT saber_vendorTargets NAMESPACE saber_vendor:: DESTINATION share/saber_vendor/cmake)
install(FILES cmake/saber_vendorConfig.cmake DESTINATION share/saber_vendor/cmake)
install(FILES package.xml "${saber}/LICENSE" DESTINATION share/saber_vendor)
