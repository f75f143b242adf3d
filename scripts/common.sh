# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
# shellcheck shell=bash

# Messages go to stderr, which leaves stdout to the command that was asked for.

say() {
  printf '%s\n' "$*" >&2
}

# For what the user typed.
refuse() {
  say "error: $*"
  exit 2
}

fail() {
  say "error: $*"
  exit 1
}

# fail_with_log LOG MESSAGE
fail_with_log() {
  tail -n 40 "$1" >&2
  fail "$2; the whole log is $1"
}

digest() {
  sha256sum | cut -c 1-12
}

# has_content FILE TEXT
has_content() {
  [[ -f $1 && $(<"$1") == "$2" ]]
}
