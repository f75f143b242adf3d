# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Gives a command a clock of its own, with libfaketime."""

import shutil
import subprocess

import pytest


def ahead_by(seconds):
    """The words to put before a command. Unlike `faketime`, they fork nothing."""
    if shutil.which("faketime") is None:
        pytest.skip("faketime is not installed")
    asked = ["faketime", "-m", "-f", "+0", "printenv", "LD_PRELOAD"]
    library = subprocess.run(asked, capture_output=True, text=True, check=True).stdout.strip()
    return ["env", f"LD_PRELOAD={library}", f"FAKETIME={seconds:+}", "DONT_FAKE_MONOTONIC=1"]
