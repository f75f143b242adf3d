# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# pip's build. Like colcon, it builds the packages of src/ from their own CMakeLists.txt, in the
# order that their package.xml give. At the root, this file would hide them from colcon.

cmake_minimum_required(VERSION 3.22)
project(cipherlane_wheel LANGUAGES NONE)

cmake_path(SET checkout NORMALIZE "${PROJECT_SOURCE_DIR}/../../")
set(staged "${PROJECT_BINARY_DIR}/staged")
set(licences "${SKBUILD_METADATA_DIR}/licenses")

include(system_packages.cmake)
include(ExternalProject)

# Builds src/<name>, after the packages there that it depends on.
function(add_package name)
  file(READ "${checkout}src/${name}/package.xml" manifest)
  string(REGEX MATCHALL "<(build_|buildtool_)?depend>[^<]+" needs "${manifest}")
  list(TRANSFORM needs REPLACE ".*>" "")
  set(before "")
  foreach(need IN LISTS needs)
    if(EXISTS "${checkout}src/${need}/CMakeLists.txt")
      list(APPEND before ${need})
      if(NOT TARGET ${need})
        add_package(${need})
      endif()
    endif()
  endforeach()

  ExternalProject_Add(${name}
    SOURCE_DIR "${checkout}src/${name}"
    DEPENDS ${before}
    CMAKE_ARGS --no-warn-unused-cli
      -DBUILD_TESTING=OFF
      -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
      "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
      "-DCMAKE_INSTALL_PREFIX=${staged}"
      "-DCMAKE_PREFIX_PATH=${staged}"
      "-DPython3_EXECUTABLE=${Python3_EXECUTABLE}"
      # The wheel is the same whether these are on this machine or not.
      -DCMAKE_DISABLE_FIND_PACKAGE_ament_cmake=ON
      -DCMAKE_DISABLE_FIND_PACKAGE_rosidl_default_generators=ON
      -DCMAKE_DISABLE_FIND_PACKAGE_liboqs=ON
      -DCMAKE_DISABLE_FIND_PACKAGE_OpenFHE=ON
    BUILD_ALWAYS ON
    USES_TERMINAL_BUILD ON)  # one package at a time, with its progress
endfunction()

add_package(cipherlane_hosts)

# cipherlane_tools.locate looks here.
set(bundle cipherlane_tools/bundle)
install(DIRECTORY "${checkout}config" DESTINATION ${bundle} PATTERN *.key EXCLUDE)
install(PROGRAMS "${staged}/bin/cipherlane_host" DESTINATION ${bundle}/bin)
install(PROGRAMS "${staged}/lib/libopenfhe.so" DESTINATION ${bundle}/lib)
install(CODE "file(RPATH_CHANGE FILE \"\${CMAKE_INSTALL_PREFIX}/${bundle}/bin/cipherlane_host\"
  OLD_RPATH [[${staged}/lib]] NEW_RPATH [[$ORIGIN/../lib]])")

# Each vendor package has installed the licences of what it supplies.
install(CODE "
  file(GLOB vendors [[${staged}/share/*_vendor]])
  file(COPY \${vendors} DESTINATION [[${licences}]]
    PATTERN cmake EXCLUDE PATTERN package.xml EXCLUDE)")
