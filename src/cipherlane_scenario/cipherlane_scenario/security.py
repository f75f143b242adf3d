# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The keys of the encryption, the handshake and the key files."""

from pathlib import Path
from typing import Annotated, Literal, get_args

from pydantic import model_validator

from cipherlane_scenario.errors import ScenarioError
from cipherlane_scenario.keys import GuestName, Section, key, listed

MAX_PSEUDONYMS = 200_000

Scheme = Literal["bfv", "bgv", "ckks", "ckks-mean"]
Suite = Literal[
    "default", "kyber-saber", "ml-kem-512", "frodokem", "bike", "ntru-prime", "ecdh", "rsa", "none"
]
Signature = Literal["falcon-512", "ml-dsa-44", "ml-dsa-65"]

SCHEMES: dict[str, tuple[str, ...]] = {
    "none": ("bfv",),
    "paper": get_args(Scheme),
    "compact": get_args(Scheme),
    "stream": ("bfv",),
}
"""Profile -> its schemes. Profile `none` ignores the scheme."""
SUITES: tuple[str, ...] = get_args(Suite)
SIGNATURES: tuple[str, ...] = get_args(Signature)


class Encryption(Section):
    profile: Literal["none", "paper", "compact", "stream"] = key("stream", "What a report holds.")
    scheme: Scheme = key(
        "bfv",
        "`stream` has only `bfv`, and `none` ignores it. `ckks-mean` needs each RSU to have a "
        "single zone with no polygon.",
    )
    key_holder: Literal["tmc", "rsu"] = key(
        "tmc", "Who decrypts. With `rsu` each RSU does, and so could read single reports."
    )

    @model_validator(mode="after")
    def _check_scheme(self) -> "Encryption":
        if self.profile == "none":
            self.scheme = "bfv"
        if self.scheme not in SCHEMES[self.profile]:
            others = " or ".join(name for name, has in SCHEMES.items() if self.scheme in has)
            raise ScenarioError(
                "scheme",
                f"profile {self.profile} has only {', '.join(SCHEMES[self.profile])}; "
                f"{self.scheme} needs profile {others}",
            )
        return self


class Handshake(Section):
    suite: Suite = key("default", "The key agreement. `none` leaves the link open.")
    signature: Signature = key("falcon-512", "Signs certificates and handshakes.")
    freshness_s: float = key(1.0, "The most that a request's time may be off.", ge=0.01, le=3600)
    rotate_s: float = key(60.0, "The life of an RSU's KEM keys.", ge=1, le=86_400)


class Keys(Section):
    dir: Path | None = key(
        None, "A folder from `cipherlane keys make`. Without it a run makes keys and removes them."
    )
    guests: Annotated[list[GuestName], listed(0, 256, "names")] = key(
        [], "Vehicles outside the traffic, named with a-z, 0-9 and _. Each gets a key file."
    )
    pseudonyms: int | None = key(
        None,
        "The fleet's pseudonyms for each RSU that are made before a run. Without it they are "
        "counted from the traffic. `sim` makes each when it is needed.",
        ge=1,
        le=MAX_PSEUDONYMS,
    )
    valid_days: float = key(30.0, "The life of the certificates.", ge=0.1, le=3650)
