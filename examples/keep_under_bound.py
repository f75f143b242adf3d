# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Keeps the vehicles between two traffic lights under a bound, by slowing those upstream."""

import sys

from cipherlane_tools import Result, Tmc, run

BOUND = 12
ZONES = [
    {"name": "upstream", "polygon": [[-150, -7], [0, -7], [0, 0], [-150, 0]]},
    {"name": "block", "polygon": [[0, -7], [400, -7], [400, 0], [0, 0]]},
]
CHANGES = {
    "duration_s": 180,
    "traffic.start_s": 0,
    "traffic.equipped": 1,
    "applications": {},
    "rsus": [{"name": "a", "position": [125, 0], "range_m": 280, "zones": ZONES}],
}


def hold_back(result: Result, tmc: Tmc) -> None:
    room = BOUND - result.zones["block"].count
    if room < 10:  # Vehicles that are already at the line will still come in.
        tmc.advise("a", "upstream", speed_mps=1.5 * max(room - 3, 0), for_s=1)


done = run("corridor", set=CHANGES, on_result=None if "--free" in sys.argv else hold_back)
print("Most in the block:", done.zones.query("zone == 'block'")["count"].max())
