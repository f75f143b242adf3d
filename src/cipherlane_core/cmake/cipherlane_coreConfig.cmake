# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

include(CMakeFindDependencyMacro)
find_dependency(OpenSSL 3)
find_dependency(Threads)
find_dependency(openfhe_vendor)
find_dependency(liboqs_vendor)
find_dependency(saber_vendor)
find_dependency(isal_vendor)

include("${CMAKE_CURRENT_LIST_DIR}/cipherlane_build.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/cipherlane_coreTargets.cmake")
