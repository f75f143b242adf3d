# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# A vehicle that has only a GNSS receiver, among made-up ones. Set `origin` to the RSU's place.
duration_s: 3600
traffic:
  - {source: synthetic, vehicles: 20}
  - {source: topics, name: ego, type: navsatfix, topic: /fix, origin: [48.137, 11.575]}
rsus:
  - {name: crossing, position: [0.0, 0.0], range_m: 300}
reporting: {stale_after_s: 2.5} # many receivers give one fix a second
