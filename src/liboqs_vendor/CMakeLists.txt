# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cmake_minimum_required(VERSION 3.22)
project(liboqs_vendor VERSION 0.1.0 LANGUAGES C)

option(FORCE_BUILD_VENDOR_PKG "Build the pinned liboqs even where the system has one" OFF)
if(NOT FORCE_BUILD_VENDOR_PKG)
  # A system liboqs may link these without looking for them.
  find_package(Threads QUIET)
  find_package(OpenSSL QUIET)
  find_package(liboqs 0.11 CONFIG QUIET)
endif()

if(liboqs_FOUND)
  message(STATUS "Using liboqs ${liboqs_VERSION} from ${liboqs_DIR}")
  set(LIBOQS_CONFIG_DIR "${liboqs_DIR}")
else()
  find_package(vendor_downloads REQUIRED)
  fetch_crate(crate NAME oqs-sys VERSION 0.11.0+liboqs-0.13.0
    SHA256 ac6d66ee528a895ce5cc08851698d109c5d7ee5d7a0b3b40d61550eda91e414f PATHS liboqs)

  # The fast variants are named too. liboqs adds them by itself only when it is first configured,
  # and without them Falcon signs forty times slower.
  foreach(algorithm KEM_ml_kem_512 KEM_ml_kem_768 KEM_kyber_512 KEM_frodokem_640_aes KEM_bike_l1
      KEM_ntruprime_sntrup761 SIG_falcon_padded_512 SIG_ml_dsa_44 SIG_ml_dsa_65)
    list(APPEND algorithms ${algorithm} ${algorithm}_avx2 ${algorithm}_x86_64 ${algorithm}_aarch64)
  endforeach()
  list(JOIN algorithms "|" algorithms)

  include(ExternalProject)
  ExternalProject_Add(liboqs
    SOURCE_DIR "${crate}/liboqs"
    INSTALL_DIR "${CMAKE_CURRENT_BINARY_DIR}/staged"
    LIST_SEPARATOR "|"
    CMAKE_ARGS
      -DCMAKE_BUILD_TYPE=Release
      "-DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}"
      "-DCMAKE_C_COMPILER_LAUNCHER=${CMAKE_C_COMPILER_LAUNCHER}"
      "-DCMAKE_TOOLCHAIN_FILE=${CMAKE_TOOLCHAIN_FILE}"
      -DCMAKE_INSTALL_PREFIX=<INSTALL_DIR>
      -DCMAKE_INSTALL_LIBDIR=lib
      "-DCMAKE_PROJECT_liboqs_INCLUDE=${PROJECT_SOURCE_DIR}/cmake/build_quicker.cmake"
      -DBUILD_SHARED_LIBS=OFF
      -DOQS_BUILD_ONLY_LIB=ON
      -DOQS_DIST_BUILD=ON  # Picks AVX2 or NEON at run time.
      -DOQS_USE_OPENSSL=OFF  # Its own SHA-3 and AES, and the kernel's random bytes.
      -DOQS_MINIMAL_BUILD=${algorithms}
    USES_TERMINAL_BUILD ON)  # or its progress is held back
  ExternalProject_Add_Step(liboqs clean DEPENDEES install  # Its precompiled headers take 200 MB.
    COMMAND "${CMAKE_COMMAND}" --build <BINARY_DIR> --target clean)

  # Off the search path, so that nothing takes this cut-down copy for the system's.
  install(DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/staged/" DESTINATION opt/liboqs_vendor)
  # Its README says which of the other licences holds where.
  install(FILES "${crate}/liboqs/LICENSE.txt" "${crate}/liboqs/README.md"
    DESTINATION share/liboqs_vendor/licenses)
  file(GLOB_RECURSE licences RELATIVE "${crate}/liboqs" "${crate}/liboqs/src/*/LICENSE")
  list(FILTER licences INCLUDE
    REGEX "ml-kem-(512|768)|kyber512|bike|sntrup761|falcon-padded-512|ml-dsa-(44|65)")
  foreach(licence IN LISTS licences)
    cmake_path(GET licence PARENT_PATH folder)
    install(FILES "${crate}/liboqs/${licence}" DESTINATION share/liboqs_vendor/licenses/${folder})
  endforeach()
  set(LIBOQS_CONFIG_DIR "\${CMAKE_CURRENT_LIST_DIR}/../../../opt/liboqs_vendor/lib/cmake/liboqs")
endif()

configure_file(cmake/liboqs_vendorConfig.cmake.in liboqs_vendorConfig.cmake @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/liboqs_vendorConfig.cmake"
  DESTINATION share/liboqs_vendor/cmake)
install(FILES package.xml DESTINATION share/liboqs_vendor)
