# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# A light load and a long deadline, so that a busy machine gives the same results as an idle one.
duration_s: 600
traffic: {source: synthetic, vehicles: 8}
rsus:
  - {name: "1e3", position: [0.0, 0.0], range_m: 300} # a name that ROS would read as a number
privacy: exact # also where a test adds a guest from elsewhere
reporting: {rate_hz: 5, deadline_ms: 1000}
