# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The figures of the paper that `TITLE` names. published.csv holds its Tables 4 and 5, in ms."""

import csv
from functools import cache
from pathlib import Path
from typing import NamedTuple

TITLE = (
    "Experimental Evaluation of Post-Quantum Homomorphic Encryption for Privacy-Preserving V2X "
    "Communication"
)
FRAGMENT_BYTES = 1400
BASELINE_BYTES = 4


class Parameters(NamedTuple):
    """A row of Table 1, with the fragment count of Table 5."""

    ring_dimension: int
    log2_q: int
    plaintext_modulus: int | None
    public_key_bytes: int
    ciphertext_bytes: int
    fragments: int


PARAMETERS = {
    "bfv": Parameters(4096, 106, 65537, 131_895, 131_939, 95),
    "bgv": Parameters(8192, 106, 65537, 656_789, 394_573, 284),
    "ckks": Parameters(16384, 106, None, 1_312_151, 787_791, 566),
    "ckks-mean": Parameters(16384, 106, None, 1_574_473, 1_050_129, 754),
}


@cache
def times() -> dict[tuple[str, int, str], dict[str, float]]:
    """By scheme (`plain` for the baseline), vehicles and medium. `NAME_sd` goes with `NAME`."""
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8", newline="") as stream:
        return {
            (row.pop("scheme"), int(row.pop("vehicles")), row.pop("medium")): {
                name: float(text) for name, text in row.items() if text
            }
            for row in csv.DictReader(stream)
        }


def fragments_both_ways(scheme: str) -> int:
    """The paper gives only the sender's. A multiplication uses up one modulus, so a mean comes back
    at the size of a ciphertext that has no level to spare.
    """
    reply = "ckks" if scheme == "ckks-mean" else scheme
    return PARAMETERS[scheme].fragments + PARAMETERS[reply].fragments


def ms_per_fragment() -> list[float]:
    """What each published communication latency comes to for one fragment sent."""
    return [
        row["communication"] / fragments_both_ways(scheme)
        for (scheme, _, _), row in times().items()
        if scheme in PARAMETERS
    ]


def fitted_pace_ms() -> float:
    each = ms_per_fragment()
    return sum(each) / len(each)
