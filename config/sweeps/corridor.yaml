# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Does private probe data make traffic management worse? Each equipped share runs with and without
# drivers who follow their advice, on the same five seeds.
scenario: corridor
grid:
  traffic.equipped: [0.1, 0.3, 1]
  traffic.follow_advice: [0, 1]
repeats: 5
baseline: {traffic.follow_advice: 0}
figures:
  - accuracy.count_mae
  - accuracy.speed_mae_mps
  - accuracy.queue_mae_m
  - accuracy.availability
  - accuracy.speed_availability
  - accuracy.causes.equipped.speed_mae_mps
  - accuracy.causes.min_cohort.speed_mae_mps
  - congestion.time_to_detect_s
  - congestion.precision
  - congestion.recall
  - trips.count
  - trips.travel_time_s
  - trips.time_loss_s
  - trips.stops
  - trips.fuel_g
