# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Runs `./cipherlane test` in a container, for the other workflows.
name: stages

on:
  workflow_call:
    inputs:
      name:
        description: Names the job's cache and its logs
        type: string
        required: true
      image:
        type: string
        required: true
      stages:
        description: The words after `./cipherlane test`
        type: string
        default: ""
      keep-wheel:
        description: Whether to keep what the stage `wheel` has built
        type: boolean
        default: false
      minutes:
        type: number
        default: 60

permissions:
  contents: read

jobs:
  run:
    runs-on: ubuntu-24.04
    timeout-minutes: ${{ inputs.minutes }}
    container:
      image: ${{ inputs.image }}
      # Privileged, or the tests that make network namespaces are skipped. They also look for
      # processes that are left behind, so an init must reap those that have ended.
      options: --privileged --init --shm-size=1g
    defaults:
      run:
        shell: bash
    env:
      CIPHERLANE_CACHE: /var/cache/cipherlane
      CCACHE_DIR: /var/cache/ccache
      CCACHE_MAXSIZE: 500M
      PIP_CACHE_DIR: /var/cache/pip
    steps:
      # ./cipherlane installs the rest, as it does for a user.
      - name: Install what the checkout and the caches need
        run: |
          apt-get update
          DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
            ca-certificates ccache git zstd ${ROS_DISTRO:+"ros-$ROS_DISTRO-rmw-cyclonedds-cpp"}

      - uses: actions/checkout@v6
        with: {persist-credentials: false}

      - name: Cache the downloads
        uses: actions/cache@v5
        with:
          path: |
            ${{ env.CIPHERLANE_CACHE }}/downloads
            ${{ env.PIP_CACHE_DIR }}
          key: downloads-${{ inputs.name }}-${{ hashFiles('requirements/*.txt', 'src/*_vendor/*.txt') }}

      - name: Cache the compiler's output
        uses: actions/cache@v5
        with:
          path: ${{ env.CCACHE_DIR }}
          key: ccache-${{ inputs.name }}-${{ github.sha }}
          restore-keys: ccache-${{ inputs.name }}-

      - name: Test
        env:
          STAGES: ${{ inputs.stages }}
        run: |
          read -ra stages <<<"$STAGES"
          ./cipherlane test "${stages[@]}"

      - name: Keep the wheel
        if: inputs.keep-wheel
        uses: actions/upload-artifact@v7
        with: {name: wheel, path: dist/*.whl, if-no-files-found: error}

      - name: Keep the logs, and the inputs that broke a fuzzer
        if: failure()
        uses: actions/upload-artifact@v7
        with:
          name: logs-${{ inputs.name }}
          path: |
            ${{ env.CIPHERLANE_CACHE }}/workspaces/*/log/*.*
            ${{ env.CIPHERLANE_CACHE }}/workspaces/*/fuzz/*/log
            ${{ env.CIPHERLANE_CACHE }}/workspaces/*/fuzz/*/*-*
