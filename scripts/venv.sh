# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash

# The Python environment. It is made from ROS's own interpreter and sees the system's packages, so
# that rclpy and a user's carla load in it. Nothing is installed outside it.

: "${checkout:?}"
system_python=/usr/bin/python3

# Changes when the environment must be made anew.
venv_identity() {
  { readlink -f "$system_python" && cat "$checkout"/requirements/{run,test}.txt; } | digest
}

# install_python_packages run|test [STAGE...]
install_python_packages() {
  local log=${workspace:?}/log/pip.log identity list
  identity=$(venv_identity)
  if ! has_content "${venv:?}/run.installed" "$identity"; then
    require_supported_python
    remake_venv >"$log" 2>&1 || fail_with_log "$log" "could not make a Python environment"
  fi
  for list in run "$1"; do
    if has_content "$venv/$list.installed" "$identity"; then continue; fi
    install_list "$list" "$log" || fail_with_log "$log" "pip failed"
    echo "$identity" >"$venv/$list.installed"
  done
  # A client must match its server, so a run never gets one unasked, and a user's own always stays.
  if [[ $1 == test ]] && ! has_carla; then
    install_list carla "$log" || say "CARLA's client could not be installed (see $log)"
  fi
  if [[ " $* " == *" fuzz "* ]]; then
    install_list fuzz "$log" || say "Atheris could not be installed (see $log)"
  fi
}

# Keeps a CARLA client that was installed into it, unless that is for another version of Python.
remake_venv() {
  local old=$venv.lib path place
  [[ -d $old || ! -d $venv/lib ]] || mv "$venv/lib" "$old" || return
  "$system_python" -m venv --clear --system-site-packages "$venv" || return
  for path in "$old"/python*/site-packages/carla*; do
    place=$(dirname "$venv/lib/${path#"$old/"}")
    [[ ! -e $path || ! -d $place ]] || mv "$path" "$place" || return
  done
  # CMake would go on installing for the old version, as the interpreter's path is the same.
  for path in "$old"/python*; do
    [[ -d $venv/lib/${path##*/} ]] || rm -f "${workspace:?}"/build/*/CMakeCache.txt
  done
  rm -rf "$old"
}

# install_list NAME LOG
install_list() {
  say "Installing the Python packages of requirements/$1.txt"
  PYTHONPATH='' PIP_USER=0 "$venv/bin/python" -m pip install --disable-pip-version-check \
    --require-hashes --only-binary :all: --no-deps --force-reinstall --no-compile \
    --requirement "$checkout/requirements/$1.txt" >>"$2" 2>&1
}

# A mere folder named carla has no origin.
has_carla() {
  "$venv/bin/python" -c 'import importlib.util as u; assert u.find_spec("carla").origin' 2>/dev/null
}

require_supported_python() {
  local version
  version=$("$system_python" --version 2>&1) || version=missing
  [[ $version =~ ^Python\ 3\.1[012]\. ]] ||
    fail "$system_python is $version, and Cipherlane needs 3.10, 3.11 or 3.12; docker/ has an image"
  if [[ ${ros:?} == on ]] && ! "$system_python" -c 'import rclpy.node' 2>/dev/null; then
    fail "$system_python cannot import this Humble's rclpy; CIPHERLANE_ROS=off goes on without ROS"
  fi
}
