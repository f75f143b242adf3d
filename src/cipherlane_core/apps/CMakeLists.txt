# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(apps
  SOURCES src/braking.cpp src/green_light.cpp src/zones.cpp
  PUBLIC cipherlane::base)

cipherlane_test(apps SOURCES test/apps_test.cpp LIBRARIES cipherlane::apps)
