# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""One run for each cipher and medium, and from it a row for each number of vehicles."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from cipherlane_studies.post_quantum_he.cases import FITTED, Cipher, overrides
from cipherlane_studies.post_quantum_he.traffic import back_to_back
from cipherlane_studies.rows import RowLog
from cipherlane_studies.runs import execute
from cipherlane_tools import host
from cipherlane_tools.analysis import round_trips
from cipherlane_tools.locate import find_scenario

KEY_PROBE = "cipherlane_key_sizes"

Row = Mapping[str, Any]

_WARM_UP_VEHICLES = 2
_CASE = ("profile", "scheme", "medium", "vehicles")
_COUNTS = ("trials", "answered", "checked", "wrong")
_TIMES = ("rtt", *round_trips.STAGES, *round_trips.PARTS)
_SIZES = [f"{side}_{size}" for side in ("request", "reply") for size in round_trips.SENT]


@dataclass
class Results:
    """All that has been measured so far. `rows` and `trials` are on disk too."""

    rows: RowLog
    trials: RowLog
    parameters: dict[Cipher, Row] = field(default_factory=dict)
    properties: Mapping[str, str] = field(default_factory=dict)
    drops: dict[str, int] = field(default_factory=dict)

    @classmethod
    def create(cls, folder: Path) -> "Results":
        times = [f"{name}{part}_ms" for name in _TIMES for part in ("", "_sd")]
        each = ["answered", "result", "expected", *(f"{name}_ns" for name in _TIMES)]
        return cls(
            RowLog(folder / "rows.csv", [*_CASE, *_COUNTS, "jitter_ms", *times, *_SIZES]),
            RowLog(folder / "trials.csv", [*_CASE, *each]),
        )

    def measure(
        self, cipher: Cipher, medium: str, vehicles: Sequence[int], trials: int, folder: Path
    ) -> None:
        """The first trial of a run only warms it up, and is in no row."""
        sizes = [_WARM_UP_VEHICLES, *(count for count in vehicles for _ in range(trials))]
        outcome = execute(
            find_scenario("round_trip"),
            overrides(cipher, medium, len(sizes)),
            "sim" if medium == FITTED else "udp",
            folder / f"{cipher.profile}-{cipher.scheme}-{medium}",
            measure=True,
            traffic=back_to_back(sizes),
        )
        if cipher not in self.parameters:
            self.parameters[cipher] = _parameters(cipher, outcome.summary)
        self.properties = outcome.summary["properties"]
        for reasons in outcome.summary["drops"].values():
            for reason, count in reasons.items():
                self.drops[reason] = self.drops.get(reason, 0) + count

        table = {name: each[1:] for name, each in round_trips.table(outcome.analysis.run).items()}
        for count in vehicles:
            case = dict(zip(_CASE, (*cipher, medium, count), strict=True))
            chosen = {name: each[table["vehicles"] == count] for name, each in table.items()}
            for values in zip(*(each.tolist() for each in chosen.values()), strict=True):
                self.trials.add(dict(zip(chosen, values, strict=True)) | case)
            # A trial that the bag lacks counts as unanswered.
            self.rows.add(_flatten(round_trips.figures(chosen)) | case | {"trials": trials})


def openfhe_key(scheme: str) -> Row:
    """Of a public key of the profile `paper`: its `bytes` as OpenFHE serializes it, its number of
    `moduli`, and the `ciphertext_moduli` among them.
    """
    return dict(json.loads(host.call(scheme, name=KEY_PROBE)))


def _parameters(cipher: Cipher, summary: Row) -> Row:
    trips = summary["round_trips"]
    parameters = {
        **summary["encryption"],
        "sent_key_bytes": trips["public_key_bytes"],
        "fragments": trips["request"]["packets"],
    }
    if cipher.profile == "paper":
        parameters["openfhe_key"] = openfhe_key(cipher.scheme)
    return parameters


def _flatten(figures: Row) -> dict[str, Any]:
    row = {name: figures[name] for name in (*_COUNTS, "jitter_ms")}
    for name, spread in {"rtt": figures["rtt_ms"], **figures["stages_ms"]}.items():
        row |= {f"{name}_ms": spread["mean"], f"{name}_sd_ms": spread["stddev"]}
    for side in ("request", "reply"):
        row |= {f"{side}_{name}": size for name, size in figures[side].items()}
    return row
