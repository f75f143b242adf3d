# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

add_executable(cipherlane_congestion
  air.cpp classical.cpp compact.cpp general_he.cpp main.cpp medium.cpp)
target_link_libraries(cipherlane_congestion PRIVATE
  cipherlane::he cipherlane::link cipherlane::pq cipherlane::stations
  cipherlane_study_common openfhe_vendor::openfhe OpenSSL::Crypto yaml-cpp)
install(TARGETS cipherlane_congestion DESTINATION bin)
