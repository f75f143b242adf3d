# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Our green-light advice beside SUMO's own device, which sees the lights directly, and beside none.
# Every vehicle is equipped, and the link is ideal.

scenario: corridor
set: {duration_s: 400, reporting.rate_hz: 5}
grid:
  traffic:
    Corridor: {source: sumo, path: ../towns/corridor}
    Corridor, ours: {source: sumo, path: ../towns/corridor, follow_advice: 1}
    Corridor, GLOSA: {source: sumo, path: ../towns/glosa/corridor.sumocfg}
    Town: {source: sumo, path: ../towns/crossroads}
    Town, ours: {source: sumo, path: ../towns/crossroads, follow_advice: 1}
    Town, GLOSA: {source: sumo, path: ../towns/glosa/crossroads.sumocfg}
repeats: 3
figures: [trips.stops, trips.time_loss_s, trips.travel_time_s, trips.fuel_g]
