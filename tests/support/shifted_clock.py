# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Gives a command a wall clock of its own."""

import functools
import subprocess
import tempfile
from pathlib import Path

_KEPT = []  # until Python exits


@functools.cache
def _library():
    # In /tmp, since LD_PRELOAD takes no path with a space.
    _KEPT.append(tempfile.TemporaryDirectory(prefix="shifted-clock-", dir="/tmp"))
    library = Path(_KEPT[-1].name, "shifted_clock.so")
    source = Path(__file__).with_suffix(".c")
    subprocess.run(["cc", "-shared", "-fPIC", "-o", library, source, "-ldl"], check=True)
    return library


def ahead_by(seconds):
    """The words to put before a command."""
    return ["env", f"LD_PRELOAD={_library()}", f"CLOCK_AHEAD_NS={round(seconds * 10**9)}"]
