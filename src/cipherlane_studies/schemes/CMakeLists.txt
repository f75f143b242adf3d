# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

find_path(GMP_INCLUDE_DIR gmpxx.h)
find_library(GMP_LIBRARY gmp)
find_library(GMPXX_LIBRARY gmpxx)
if(NOT (GMP_INCLUDE_DIR AND GMP_LIBRARY AND GMPXX_LIBRARY))
  message(STATUS "GMP was not found: leaving out cipherlane_schemes")
  return()
endif()

add_library(cipherlane_study_partial STATIC partial.cpp)
target_include_directories(cipherlane_study_partial PUBLIC .)
target_include_directories(cipherlane_study_partial SYSTEM PUBLIC ${GMP_INCLUDE_DIR})
target_link_libraries(cipherlane_study_partial
  PUBLIC ${GMPXX_LIBRARY} ${GMP_LIBRARY} PRIVATE cipherlane::pq OpenSSL::Crypto)

add_executable(cipherlane_schemes
  core_round.cpp lattice_experiments.cpp main.cpp partial_experiments.cpp)
target_link_libraries(cipherlane_schemes
  PRIVATE cipherlane_study_fhe cipherlane_study_partial cipherlane::he)
install(TARGETS cipherlane_schemes DESTINATION bin)

cipherlane_test(schemes
  SOURCES schemes_test.cpp LIBRARIES cipherlane_study_fhe cipherlane_study_partial)
