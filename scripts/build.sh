# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash

# Builds with colcon, and remembers what was built in a stamp: a line for the mode, a line for the
# tools, and a line for each source file.

: "${checkout:?}"

# The modes are run, extras (with the studies and the benchmark) and test. A build serves the modes
# before its own too, and keeps its own: changing the flags back would rebuild it all.
build_mode() {
  local last=
  [[ ! -f ${workspace:?}/stamp ]] || read -r last <"$workspace/stamp"
  if [[ $last == test || $1 == run ]]; then echo "${last:-run}"; else echo "$1"; fi
}

current_stamp() (
  cd "$checkout" || exit
  echo "$1"
  { venv_identity && cat scripts/*.{sh,py} requirements/apt.txt; } | digest
  # Large files, such as a user's traces, go by size and time.
  find src launch config \( -name '.*' -o -name __pycache__ -o -name '*.egg-info' \) -prune -o \
    -xtype f \( -size +1024k -printf '%s@%T@  %p\n' -o -exec sha1sum {} + \) | LC_ALL=C sort
)

# is_built MODE
is_built() {
  [[ -x ${venv:?}/bin/python && -f $workspace/install/local_setup.bash ]] &&
    has_content "$workspace/stamp" "$(current_stamp "$(build_mode "$1")")"
}

# build MODE
build() {
  current_stamp "$(build_mode "$1")" >"$workspace/stamp.new"
  run_colcon changes
}

build_ns3() {
  [[ $(uname -m) == x86_64 ]] ||
    refuse "ns-3 comes built for x86-64 and not for $(uname -m); link.radio: sidelink needs no ns-3"
  run_colcon ns3
}

# run_colcon changes|ns3
run_colcon() {
  forget_prefix "${CONDA_PREFIX:-}" # or CMake finds conda's libraries beside its programs
  "$venv/bin/python" -B "$checkout/scripts/colcon_build.py" "$workspace" "${ros:?}" "$1"
}
