# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

cipherlane_library(session PUBLIC cipherlane::base cipherlane::link cipherlane::pq cipherlane::radio)
