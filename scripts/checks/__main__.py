# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Runs the stages of `./cipherlane test`. Arguments: WORKSPACE [STAGE [OPTION...]]..."""

from __future__ import annotations

import io
import signal
import sys
import time
from pathlib import Path

from stages import Stage, choose
from tally import Tally


def main(workspace: Path, stages: dict[str, Stage]) -> int:
    total, rows = Tally(), []
    for name, stage in stages.items():
        print(f"== {name}")
        started = time.monotonic()
        try:
            tally = stage(workspace)
        except OSError as error:
            print(f"error: {error}")
            tally = Tally(failed=1)
        seconds = time.monotonic() - started
        rows.append(f"{name:<13}{'FAILED' if tally.failed else 'ok':<7}{seconds:5.0f} s   {tally}")
        total += tally
    print("", *rows, "", total, sep="\n")
    return 1 if total.failed else 0


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C reaches the tools too; no traceback
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(line_buffering=True)  # stays in order with the tools' output
    sys.exit(main(Path(sys.argv[1]), choose(sys.argv[2:])))
