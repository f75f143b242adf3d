# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""In a terminal a run shows a bar with the time left, below its results."""

import os
import pty
import re
import subprocess
import sys
from contextlib import suppress

CLEAR_LINE = "\x1b[2K"


def test_the_bar_leaves_the_printed_results_whole(tmp_path):
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "cipherlane_tools", "run", "synthetic", "--runtime", "udp"]
    command += ["--set", "duration_s=3", "--set", "traffic.vehicles=12", "--out", tmp_path / "out"]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "70"}
    with subprocess.Popen(command, stdout=terminal, stderr=terminal, env=environment) as run:
        os.close(terminal)
        output = b""
        with suppress(OSError):  # which is how a terminal ends
            while data := os.read(screen, 65536):
                output += data
    os.close(screen)
    assert run.returncode == 0, output
    text = re.sub(r"\x1b\[[\d;?]*[mlh]", "", output.decode())
    assert re.search(r"Running [━╸╺ -]+\d+% [\d:-]+", text)
    left = [
        line.rpartition(CLEAR_LINE)[2]
        for line in re.sub(r"\r\n\r?\x1b\[1A", "", text).split("\r\n")
    ]
    assert not [line for line in left if re.match(r"Running [━╸╺ -]+\d", line)]
    results = [line for line in left if "|" in line]
    assert results
    assert all(re.fullmatch(r"\w+( +\| \w+ +\d+( at +[\d.]+ m/s)?)+ *", line) for line in results)
