# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Runs the stages of `./cipherlane test`. Arguments: WORKSPACE [STAGE...]"""

from __future__ import annotations

import io
import signal
import sys
import time
from pathlib import Path

from stages import NEED_A_BUILD, STAGES
from tally import Tally


def main(workspace: Path, names: list[str]) -> int:
    if unknown := [name for name in names if name not in STAGES]:
        print(f"error: no stage {unknown[0]!r}; there are {', '.join(STAGES)}", file=sys.stderr)
        return 2
    wanted = set(names or STAGES)
    if wanted & NEED_A_BUILD:
        wanted.add("build")

    total, rows = Tally(), []
    for name in (name for name in STAGES if name in wanted):
        print(f"== {name}")
        started = time.monotonic()
        try:
            tally = STAGES[name](workspace)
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
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
