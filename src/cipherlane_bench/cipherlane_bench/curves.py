# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The row that holds 802.11p against the published delivery curves."""

import math
import re
import subprocess
from collections.abc import Iterator
from statistics import fmean

from cipherlane_bench.figures import Cell, Figure, Target
from cipherlane_bench.session import Session
from cipherlane_tools import host, terminal
from cipherlane_tools.processes import ending, spawn

PROGRAM = "cipherlane_ns3_curves"


def row(session: Session) -> Iterator[Figure]:
    if session.quick:
        session.omit("curves-80211p: it has no small form")
        return
    differences = [_difference(session, seed) for seed in session.seeds]
    worst = math.nan if any(map(math.isnan, differences)) else max(differences)
    yield Figure(
        "Published curves, 80211p: largest difference",
        "",
        Cell(worst, mean=fmean(differences)),
        Cell(),
        Cell(),
        Target("at most", 0.08),
    )


def _difference(session: Session, seed: int) -> float:
    arguments = ["--seed", str(seed)]
    key = " ".join([PROGRAM, *arguments])
    if (kept := session.kept.get(key)) is not None:
        session.reused += 1
        return float(kept)
    terminal.say(key)
    command = [host.program(PROGRAM), *arguments]
    with spawn(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        try:
            output = process.communicate()[0].decode(errors="replace")
        finally:
            process.kill()
    # Its status is 1 both for a failure and for a curve that is too far off.
    if not (found := re.search(r"largest difference is (\d+\.\d+)", output)):
        session.fault(": ".join([f"{key} {ending(process.returncode)}", *output.splitlines()[-1:]]))
        return math.nan
    session.kept.put(key, float(found[1]))
    return float(found[1])
