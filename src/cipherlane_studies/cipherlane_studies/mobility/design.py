# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The transactions, who may hold which key in them, and the parameter sets."""

from __future__ import annotations

import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from cipherlane_studies.fhe import Lattice

PARTIES = ("customer", "platform", "provider_a", "provider_b")
TRANSACTIONS = {"T1": "at the platform", "T2": "at the providers", "T3": "at the customer"}
"""Where each is calculated."""
PLAINTEXT = "plaintext"
SCHEMES = ("bfv", "bgv", "ckks", PLAINTEXT)
SIZES = ("paper", "smallest")

_ALL_KEYS = "secret public relinearization"
ALLOWED_KEYS: Mapping[str, Mapping[str, str]] = {
    "T1": dict(zip(PARTIES, (_ALL_KEYS, "relinearization", "public", "public"), strict=True)),
    "T2": dict(zip(PARTIES, (_ALL_KEYS, "", "public relinearization", "public"), strict=True)),
    "T3": dict(zip(PARTIES, ("relinearization", _ALL_KEYS, "public", "public"), strict=True)),
}
"""By the paper's section III-C. Whoever decrypts has made all three."""

_MOST_PER_LEG = 5_000
_PERCENT = 100
# A prime over twice the largest total, 2 * 5,000 * 100, that is 1 modulo twice either ring.
_MODULUS = 2_424_833
_SLOTS = 4

PARAMETERS: Mapping[tuple[str, str], Lattice] = {
    # Eight primes, as a ciphertext has under SEAL's default for this ring.
    ("paper", "bfv"): Lattice("bfv", 16384, 8, 48, 0, _MODULUS, _SLOTS),
    ("paper", "bgv"): Lattice("bgv", 16384, 7, 48, 48, _MODULUS, _SLOTS),
    ("paper", "ckks"): Lattice("ckks", 16384, 7, 44, 56, 0, _SLOTS),
    # The ring of 2,048 allows 51 bits, in which a product of these figures has no room.
    ("smallest", "bfv"): Lattice("bfv", 4096, 1, 40, 0, _MODULUS, _SLOTS),
    ("smallest", "bgv"): Lattice("bgv", 4096, 1, 48, 48, _MODULUS, _SLOTS),
    ("smallest", "ckks"): Lattice("ckks", 4096, 1, 44, 56, 0, _SLOTS),
}


@dataclass(frozen=True)
class Trip:
    """Each part has a price in cents, a time in seconds and CO2 in grams."""

    leg_a: Sequence[int]
    leg_b: Sequence[int]
    rates: Sequence[int]
    """The percentage of each total that is left after provider A's discount."""

    @staticmethod
    def draw(generator: random.Random) -> Trip:
        def leg() -> list[int]:
            return [generator.randint(1, _MOST_PER_LEG) for _ in range(3)]

        price_rate, co2_rate = (generator.randint(50, _PERCENT) for _ in range(2))
        return Trip(leg(), leg(), [price_rate, _PERCENT, co2_rate])

    def totals(self) -> list[int]:
        """In hundredths of the units."""
        return [
            (a + b) * rate for a, b, rate in zip(self.leg_a, self.leg_b, self.rates, strict=True)
        ]

    def inputs(self, scheme: str) -> dict[str, list[float]]:
        """What each party knows of the trip, in the scheme's numbers."""
        known = {"provider_a": [*self.leg_a, *self.rates], "provider_b": self.leg_b}
        return {party: [v / _divisor(scheme) for v in known.get(party, ())] for party in PARTIES}

    def error(self, scheme: str, decrypted: Sequence[float]) -> float:
        """The largest difference from `totals`. Under 0.5, rounding gives them exactly."""
        pairs = zip(decrypted, self.totals(), strict=True)
        return max(abs(value * _divisor(scheme) ** 2 - total) for value, total in pairs)


def _divisor(scheme: str) -> int:
    """CKKS has fractions, and less room before the point."""
    return _PERCENT if scheme == "ckks" else 1
