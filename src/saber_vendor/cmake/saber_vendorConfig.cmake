# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Gives the target saber_vendor::lightsaber, whose C header is <saber_vendor/lightsaber.h>.

include(CMakeFindDependencyMacro)
find_dependency(liboqs_vendor)
include("${CMAKE_CURRENT_LIST_DIR}/saber_vendorTargets.cmake")
