# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Unpacks the archive that requirements.txt pins, and sets `result` to ISA-L's folder inside it.
function(unpack_isal result)
  set(requirements "${PROJECT_SOURCE_DIR}/requirements.txt")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${requirements}")
  file(READ "${requirements}" pin)
  string(REGEX MATCH "isal==([0-9.]+) --hash=sha256:([0-9a-f]+)" pin "${pin}")
  set(name "isal-${CMAKE_MATCH_1}")
  set(pinned_hash "${CMAKE_MATCH_2}")

  if(NOT "$ENV{CIPHERLANE_CACHE}" STREQUAL "")
    set(cache "$ENV{CIPHERLANE_CACHE}")
  elseif(NOT "$ENV{XDG_CACHE_HOME}" STREQUAL "")
    set(cache "$ENV{XDG_CACHE_HOME}/cipherlane")
  else()
    set(cache "$ENV{HOME}/.cache/cipherlane")
  endif()
  set(archive "${cache}/downloads/${name}.tar.gz")
  file(MAKE_DIRECTORY "${cache}/downloads")
  file(TOUCH "${cache}/downloads/COLCON_IGNORE")
  file(LOCK "${archive}.lock" GUARD FUNCTION)

  set(hash "")
  if(EXISTS "${archive}")
    file(SHA256 "${archive}" hash)
  endif()
  if(NOT hash STREQUAL pinned_hash)
    file(REMOVE "${archive}")
    find_package(Python3 REQUIRED COMPONENTS Interpreter)
    # pip checks the hash before it runs the archive's metadata build.
    execute_process(
      COMMAND "${Python3_EXECUTABLE}" -m pip download --disable-pip-version-check --no-deps
        --no-binary isal --require-hashes -r "${requirements}" --dest "${cache}/downloads"
      RESULT_VARIABLE status OUTPUT_VARIABLE output ERROR_VARIABLE output)
    if(NOT status EQUAL 0)
      message(FATAL_ERROR
        "pip could not download ISA-L. Install libisal-dev, or put the archive at ${archive}.\n"
        "${output}")
    endif()
  endif()

  set(unpacked "${PROJECT_BINARY_DIR}/unpacked")
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${unpacked}"
    PATTERNS "${name}/src/isal/isa-l")
  file(TOUCH "${unpacked}/COLCON_IGNORE")
  set(${result} "${unpacked}/${name}/src/isal/isa-l" PARENT_SCOPE)
endfunction()
