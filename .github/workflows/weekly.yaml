# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# What is too slow for every change.
name: weekly

on:
  schedule:
    - cron: "17 3 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  sanitizers:
    uses: ./.github/workflows/stages.yaml
    with: {name: sanitizers, image: "ros:humble", stages: sanitizers, minutes: 120}

  fuzz:
    uses: ./.github/workflows/stages.yaml
    with: {name: fuzz, image: "debian:12", stages: fuzz --seconds 600, minutes: 300}
