# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# What does privacy cost, and what does it hide? The demo town runs at doubled demand. The two
# largest budgets protect nothing, and show that the audit finds a leak where there is one.
scenario: demo
set:
  duration_s: 90
  traffic.path: ../towns/busy
  applications.congestion: true
grid:
  privacy:
    "1": {epsilon: 1}
    "2": {epsilon: 2}
    "4": {epsilon: 4}
    "8": {epsilon: 8}
    "16": {epsilon: 16}
    "10,000": {epsilon: 10000}
    "1,000,000": {epsilon: 1000000}
    exact: exact
repeats: 3
titles: {privacy: Privacy budget ε}
figures:
  - accuracy.count_mae
  - accuracy.speed_mae_mps
  - accuracy.speed_availability
  - congestion.time_to_detect_s
  - congestion.precision
  - congestion.recall
  - privacy.speeds_recovered
  - privacy.speeds_recovered_by_tmc
  - privacy.speeds_guessed
