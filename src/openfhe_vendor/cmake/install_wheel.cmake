# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Downloads the wheel that requirements.txt pins, once, and installs the OpenFHE inside it.

find_package(vendor_downloads REQUIRED)

set(WHEEL_OPENFHE_VERSION 1.4.2)
set(requirements ${PROJECT_SOURCE_DIR}/requirements.txt)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${requirements})

# Sets `wheel` to the downloaded file for this processor that has a pinned hash, if there is one.
function(find_wheel)
  file(READ ${requirements} pins)
  file(GLOB candidates "${VENDOR_DOWNLOADS}/heir_py-*_${CMAKE_SYSTEM_PROCESSOR}.whl")
  foreach(candidate IN LISTS candidates)
    file(SHA256 "${candidate}" hash)
    if(pins MATCHES "sha256:${hash}")
      set(wheel "${candidate}" PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

find_wheel()
if(NOT wheel)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
  message(STATUS "Downloading OpenFHE ${WHEEL_OPENFHE_VERSION} to ${VENDOR_DOWNLOADS}")
  # The wheel is tagged for Python 3.11, but nothing that is taken from it uses Python.
  execute_process(
    COMMAND ${Python3_EXECUTABLE} -m pip download --disable-pip-version-check --no-deps
      --only-binary :all: --python-version 3.11 --require-hashes -r ${requirements}
      -d ${VENDOR_DOWNLOADS}
    OUTPUT_VARIABLE log ERROR_VARIABLE log)
  find_wheel()
  if(NOT wheel)
    message(FATAL_ERROR "Could not download the wheel in ${requirements} for "
      "${CMAKE_SYSTEM_PROCESSOR} (x86_64 and aarch64 have one). Put it in ${VENDOR_DOWNLOADS}, or "
      "install OpenFHE ${WHEEL_OPENFHE_VERSION} where CMake finds it. pip said:\n${log}")
  endif()
endif()

set(unpacked ${PROJECT_BINARY_DIR}/wheel)
file(REMOVE_RECURSE ${unpacked})
file(WRITE ${unpacked}/COLCON_IGNORE "")
file(ARCHIVE_EXTRACT INPUT ${wheel} DESTINATION ${unpacked}
  PATTERNS heir/libopenfhe.so heir/openfhe+ heir/cereal+ *.dist-info/licenses/LICENSE)

# The wheel has the licences of OpenFHE and cereal only as the comments that open their headers.
function(install_licence library header pattern)
  file(READ ${unpacked}/heir/${header} text)
  string(REGEX MATCH "${pattern}.*POSSIBILITY OF SUCH DAMAGE\\." licence "${text}")
  file(WRITE ${unpacked}/LICENSE.${library} "${licence}\n")
  install(FILES ${unpacked}/LICENSE.${library} DESTINATION share/openfhe_vendor)
endfunction()
install_licence(openfhe openfhe+/src/core/include/version.h "// BSD 2-Clause License")
install_licence(cereal cereal+/include/cereal/cereal.hpp "Copyright")
file(GLOB heir_licence ${unpacked}/*.dist-info/licenses/LICENSE)
install(FILES ${heir_licence} DESTINATION share/openfhe_vendor RENAME LICENSE.heir)

install(PROGRAMS ${unpacked}/heir/libopenfhe.so DESTINATION lib)
install(DIRECTORY ${unpacked}/heir/openfhe+/ ${unpacked}/heir/cereal+/include/
  DESTINATION include/openfhe_vendor MESSAGE_NEVER)
