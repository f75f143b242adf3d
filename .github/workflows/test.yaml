# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

name: test

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: test-${{ github.ref }}
  cancel-in-progress: true

jobs:
  humble:
    uses: ./.github/workflows/stages.yaml
    with: {name: humble, image: "ros:humble"}

  debian-without-ros:
    uses: ./.github/workflows/stages.yaml
    with: {name: debian, image: "debian:12"}

  ubuntu-without-ros:
    uses: ./.github/workflows/stages.yaml
    with: {name: ubuntu, image: "ubuntu:24.04"}

  # A wheel runs where the C library is at least as new as its builder's, so this is the oldest.
  wheel:
    uses: ./.github/workflows/stages.yaml
    with: {name: wheel, image: "ubuntu:22.04", stages: wheel, keep-wheel: true}

  # Only this builds the ROS nodes as users do, without the tests.
  docker:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with: {persist-credentials: false}
      - run: docker compose -f docker/compose.carla.yaml config --quiet
      - run: docker build -f docker/Dockerfile -t cipherlane .
      - run: docker run --rm --init --shm-size=256m cipherlane
