#!/usr/bin/env python3
# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: GPL-2.0-only
"""Compares the delivery ratio of 802.11p in cipherlane_ns3 with published curves.

The figures and the parameters are those of Sepulcre and co-authors, "Analytical Models of the
Performance of IEEE 802.11p Vehicle to Vehicle Communications", IEEE Transactions on Vehicular
Technology, 2021. It exits with 1 if a point is further off than the tolerance.
"""

import argparse
import random
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

TOLERANCE = 0.08
PUBLISHED = {  # by vehicles a metre, and then by metres
    0.06: {100: 0.963, 200: 0.852, 300: 0.297, 400: 0.019},
    0.12: {100: 0.937, 200: 0.767, 300: 0.247, 400: 0.015},
}
SETTINGS = (
    "radio=80211p bit_rate_mbps=6 power_dbm=23 sensitivity_dbm=-85 retries=0 rsu_height_m=5 "
    "lifetime_ms=100 queue_packets=1024 background_hz=0 background_bytes=0 shortcut=1"
)
PERIOD_NS = 100_000_000
# The paper's frame has 190 bytes and 30 of headers. The adapter's headers have 66.
PAYLOAD_BYTES = 190 + 30 - 66
ROAD_M = 2000
# Only receivers this far from the road's ends count, as the others have too few neighbours.
MARGIN_M = 700


def measure(program: str, density: float, periods: int, seed: int) -> dict[int, tuple[int, int]]:
    """For each distance, how many broadcasts were heard and how many were sent."""
    vehicles = range(round(ROAD_M * density) + 1)
    counted = {v for v in vehicles if MARGIN_M <= v / density <= ROAD_M - MARGIN_M}
    senders = [v for _ in range(periods) for v in vehicles]
    draw = random.Random(seed)
    lines = [f"place 0 {v} {v / density} 0 0" for v in vehicles]
    for packet, sender in enumerate(senders):
        ns = packet // len(vehicles) * PERIOD_NS + draw.randrange(PERIOD_NS)
        lines.append(f"send {ns} {packet} {sender} * {PAYLOAD_BYTES}")

    heard: Counter[int] = Counter()
    command = [program, *SETTINGS.split(), f"seed={seed}"]
    end_ns = (periods + 1) * PERIOD_NS
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as ns3:
        assert ns3.stdin is not None and ns3.stdout is not None
        print(*lines, f"advance {end_ns}", sep="\n", file=ns3.stdin, flush=True)
        for line in ns3.stdout:
            word, *fields = line.split()
            if word == "heard" and int(fields[1]) in counted:
                heard[round(abs(senders[int(fields[0])] - int(fields[1])) / density)] += 1
            elif word == "at" and int(fields[0]) < end_ns:
                print(f"advance {end_ns}", file=ns3.stdin, flush=True)
            elif word == "at":
                sent = 2 * len(counted) * periods  # A receiver has a sender on either side.
                return {metres: (heard[metres], sent) for metres in PUBLISHED[density]}
            elif word == "error":
                sys.exit(line.strip())
    sys.exit("error: cipherlane_ns3 ended early")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--periods", type=int, default=30, help="of 100 ms (default: 30)")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--density", type=float, choices=PUBLISHED, help="(default: both)")
    given = parser.parse_args()
    if given.periods < 1 or given.seed < 0:
        parser.error("--periods must be at least 1, and --seed at least 0")
    program = shutil.which("cipherlane_ns3", path=Path(__file__).parent)
    if not (program := program or shutil.which("cipherlane_ns3")):
        parser.error("cipherlane_ns3 is not on PATH; `./cipherlane setup --ns3` builds it")

    print("vehicles/m  metres  packets  published   ns-3  difference", flush=True)
    worst = 0.0
    for density in [given.density] if given.density else PUBLISHED:
        for metres, (heard, sent) in measure(program, density, given.periods, given.seed).items():
            published, ours = PUBLISHED[density][metres], heard / sent
            worst = max(worst, abs(ours - published))
            row = f"{density:10} {metres:7} {sent:8} {published:10.3f} {ours:6.3f}"
            print(f"{row} {ours - published:+11.3f}", flush=True)
    print(f"The largest difference is {worst:.3f}, and the tolerance is {TOLERANCE}.")
    return int(worst > TOLERANCE)


if __name__ == "__main__":
    sys.exit(main())
