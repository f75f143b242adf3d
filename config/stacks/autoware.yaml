# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Autoware's vehicle among made-up ones. Set `offset` to minus the place on your map where the RSU is
# to stand; the vehicle's first log line says where it is.
duration_s: 3600
traffic:
  - {source: synthetic, vehicles: 20}
  - {source: topics, name: ego, stack: autoware, offset: [0.0, 0.0]}
rsus:
  - {name: crossing, position: [0.0, 0.0], range_m: 300}
