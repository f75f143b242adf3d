# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What the study runs: each cipher on each medium, as settings of the scenario `round_trip`."""

from typing import NamedTuple

from cipherlane_studies.post_quantum_he import published
from cipherlane_tools.scenario.schema import SCHEMES

MOST_VEHICLES = 200
FITTED = "fitted"
MEDIA = {"wifi": "Wi-Fi", "ethernet": "Ethernet", FITTED: "fitted pacing"}

_SCHEME_NAMES = {"bfv": "BFV", "bgv": "BGV", "ckks": "CKKS", "ckks-mean": "CKKS mean"}
_PACKET_OVERHEAD_BYTES = 32  # of a fragment under the suite `none`
_MTU = published.FRAGMENT_BYTES + _PACKET_OVERHEAD_BYTES
# Only virtual time waits for a round, and the slowest paced trial fits into one.
_PERIOD_S = 50


class Cipher(NamedTuple):
    profile: str
    scheme: str

    @property
    def label(self) -> str:
        if self.profile == "none":
            return "baseline"
        return f"{self.profile} {_SCHEME_NAMES[self.scheme]}"

    @property
    def published_as(self) -> str | None:
        """Its key in `published.times`, if the paper has it."""
        return {"none": "plain", "paper": self.scheme}.get(self.profile)

    def trials(self, *, full: bool) -> int:
        if self.scheme.startswith("ckks"):
            return 5 if full else 3
        return 20 if full else 10


CIPHERS = tuple(Cipher(profile, scheme) for profile in SCHEMES for scheme in SCHEMES[profile])


def overrides(cipher: Cipher, medium: str, rounds: int) -> list[str]:
    link: dict[str, object] = {"preset": medium}
    if medium == FITTED:
        link = {"preset": "ideal", "pace_mbps": _MTU * 8 / (published.fitted_pace_ms() * 1000)}
    settings = {
        "duration_s": rounds * _PERIOD_S,
        "traffic.vehicles": MOST_VEHICLES,
        "reporting.capacity": MOST_VEHICLES,
        "reporting.rate_hz": 1 / _PERIOD_S,
        "reporting.deadline_ms": 0.9 * _PERIOD_S * 1000,
        "encryption.profile": cipher.profile,
        "encryption.scheme": cipher.scheme,
        "handshake.suite": "none",
        "link.mtu": _MTU,
        "link.recovery": "nack",
        **{f"link.{key}": value for key, value in link.items()},
    }
    return [f"{key}={value}" for key, value in settings.items()]
