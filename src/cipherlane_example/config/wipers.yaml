# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Five vehicles whose wipers are off, and yours.
duration_s: 600
traffic:
  - {source: synthetic, vehicles: 5}
  - {source: topics, name: car, external: true} # the run makes its keys, and leaves the node to you
rsus:
  - {name: crossing, position: [0.0, 0.0], range_m: 300}
reporting:
  fields:
    - {name: wipers, max: 3}
