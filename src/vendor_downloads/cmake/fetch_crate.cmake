# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Takes C sources out of a Rust crate. No Rust is built.

# Has cargo download one crate, without its dependencies, and copies the archive to <archive>.
function(_download_crate name version sha256 archive)
  find_program(CARGO_EXECUTABLE cargo HINTS ENV CARGO_HOME "$ENV{HOME}/.cargo" PATH_SUFFIXES bin)
  if(NOT CARGO_EXECUTABLE)
    message(FATAL_ERROR "cargo is needed to download the crate ${name} ${version}. "
      "Install it (apt install cargo), or put the crate at ${archive}")
  endif()

  # Before 1.68, cargo clones the registry's whole index unless it is told otherwise.
  execute_process(COMMAND "${CARGO_EXECUTABLE}" --version OUTPUT_VARIABLE cargo_version)
  string(REGEX MATCH "[0-9]+\\.[0-9]+" cargo_version "${cargo_version}")
  if(cargo_version VERSION_LESS 1.68)
    set(environment RUSTC_BOOTSTRAP=1 CARGO_UNSTABLE_SPARSE_REGISTRY=true)
  endif()

  # `cargo install` downloads a library crate and then fails, having nothing to install. `cargo
  # fetch` would also read the crate's dependencies, whose manifests an old cargo cannot parse.
  message(STATUS "Downloading the crate ${name} ${version}")
  string(REGEX REPLACE "\\+.*" "" release "${version}")
  execute_process(
    COMMAND "${CMAKE_COMMAND}" -E env ${environment} "${CARGO_EXECUTABLE}" install "${name}"
      --version "=${release}" --root "${CMAKE_CURRENT_BINARY_DIR}/cargo"
    OUTPUT_VARIABLE log ERROR_VARIABLE log)

  set(cargo_home "$ENV{CARGO_HOME}")
  if(NOT cargo_home)
    set(cargo_home "$ENV{HOME}/.cargo")
  endif()
  file(GLOB copies "${cargo_home}/registry/cache/*/${name}-${version}.crate")
  foreach(copy IN LISTS copies)
    file(SHA256 "${copy}" actual)
    if(actual STREQUAL sha256)
      file(COPY_FILE "${copy}" "${archive}")
      return()
    endif()
    string(APPEND log "${copy} has the SHA-256 ${actual}\n")
  endforeach()
  message(FATAL_ERROR "cargo did not download the crate ${name} ${version} with the SHA-256 "
    "${sha256}. Without a network, put it at ${archive}\n${log}")
endfunction()

# fetch_crate(<variable> NAME <crate> VERSION <version> SHA256 <hash> PATHS <folders in it>...)
# Unpacks the folders into the build tree, and sets <variable> to the crate's root there. The
# archive stays in VENDOR_DOWNLOADS.
function(fetch_crate variable)
  cmake_parse_arguments(ARG "" "NAME;VERSION;SHA256" "PATHS" ${ARGN})
  set(crate "${ARG_NAME}-${ARG_VERSION}")
  set(unpacked "${CMAKE_CURRENT_BINARY_DIR}/crates")
  set(${variable} "${unpacked}/${crate}" PARENT_SCOPE)
  if(EXISTS "${unpacked}/${ARG_SHA256}")
    return()
  endif()

  set(archive "${VENDOR_DOWNLOADS}/${crate}.crate")
  file(LOCK "${archive}.lock" GUARD FUNCTION)  # Workspaces share the cache.
  set(actual "")
  if(EXISTS "${archive}")
    file(SHA256 "${archive}" actual)
  endif()
  if(NOT actual STREQUAL ARG_SHA256)
    _download_crate("${ARG_NAME}" "${ARG_VERSION}" "${ARG_SHA256}" "${archive}")
  endif()

  list(TRANSFORM ARG_PATHS PREPEND "${crate}/")
  file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${unpacked}" PATTERNS ${ARG_PATHS})
  file(TOUCH "${unpacked}/COLCON_IGNORE" "${unpacked}/${ARG_SHA256}")
endfunction()
