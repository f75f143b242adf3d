# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# A main road with two lanes each way and three traffic lights. 30% of the vehicles are equipped,
# and those follow their green-light advice. The tutorial "A traffic study" starts from here.

duration_s: 420
traffic:
  source: sumo
  path: ../towns/corridor
  start_s: 120
  equipped: 0.3
  follow_advice: 1
rsus: auto
reporting: {rate_hz: 2}
applications: {green_light: true, queues: true, congestion: true}
