# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The keys that choose who sends what, and who holds the secret key."""

from collections.abc import Mapping
from typing import Any

from cipherlane_tools.scenario.kinds import BadValueError, Choice, Key
from cipherlane_traffic import sources

ENCRYPTION_KEYS: tuple[Key, ...] = (
    Key(
        "key_holder",
        Choice(("tmc", "rsu")),
        "tmc",
        "Who decrypts. With `rsu` each RSU does, and so [could read single reports]"
        "(round-trip.md#the-rsu-as-key-holder).",
    ),
)
KEYS: tuple[Key, ...] = (
    Key(
        "workflow",
        Choice(("reports", "round_trip")),
        "reports",
        "Vehicles report to RSUs, or one sender times [round trips](round-trip.md) to one.",
    ),
)


def is_round_trip(scenario: Mapping[str, Any]) -> bool:
    return bool(scenario.get("workflow") == "round_trip")


def rsus_decrypt(scenario: Mapping[str, Any]) -> bool:
    return bool(scenario.get("encryption", {}).get("key_holder") == "rsu")


def needs_tmc(scenario: Mapping[str, Any]) -> bool:
    return not is_round_trip(scenario) and not rsus_decrypt(scenario)


def check(scenario: Mapping[str, Any]) -> None:
    """Raises BadValueError. The applications refuse for themselves what they cannot work with."""
    if not is_round_trip(scenario):
        return
    if rsus_decrypt(scenario):
        raise BadValueError(
            "encryption.key_holder",
            "cannot be rsu in workflow round_trip, whose sender has the key",
        )
    rsus = scenario["rsus"]
    if len(rsus) != 1:
        raise BadValueError("rsus", f"workflow round_trip has 1 RSU, its receiver, not {len(rsus)}")
    if len(zones := rsus[0]["zones"]) != 1:
        raise BadValueError(
            "rsus.0.zones",
            f"workflow round_trip sends one value, and so has 1 zone, not {len(zones)}",
        )
    for key, entry in sources.keyed_entries(scenario["traffic"]).items():
        if sources.is_guest(entry):
            raise BadValueError(key, "workflow round_trip has one sender, and no source topics")
    if scenario["keys"]["guests"]:
        raise BadValueError("keys.guests", "workflow round_trip has one sender, and no guests")


def warnings(scenario: Mapping[str, Any]) -> list[str]:
    if not rsus_decrypt(scenario) or scenario["encryption"]["profile"] == "none":
        return []
    return [
        "encryption.key_holder is rsu: an RSU gets each report and has the key to decrypt it, so "
        "the encryption hides no vehicle's zone or speed from it"
    ]
