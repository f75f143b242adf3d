#!/usr/bin/env bash
# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

# Pins the dependencies in pyproject.toml and requirements/*.in by version and hash, for every
# supported Python and processor.
# Needs uv. Arguments go to `uv pip compile`, as in: scripts/lock_requirements.sh --upgrade
set -euo pipefail
cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/../requirements"

# apt has empy. sumo-data is 260 MB that libsumo does without, as eclipse-sumo has the same files.
compile() {
  uv pip compile --quiet --universal --python-version 3.10 --fork-strategy fewest \
    --generate-hashes --no-emit-package empy --no-emit-package sumo-data --no-annotate \
    --custom-compile-command scripts/lock_requirements.sh "$@"
}
compile ../pyproject.toml run.in --output-file run.txt "$@"
compile test.in --constraint run.txt --output-file test.txt "$@"
compile carla.in --output-file carla.txt "$@"
compile fuzz.in --output-file fuzz.txt "$@"
