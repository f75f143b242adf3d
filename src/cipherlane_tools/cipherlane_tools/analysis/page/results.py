# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What the key holder published, beside the truth, and what it takes to repeat the run."""

import itertools
from collections.abc import Mapping
from typing import Any

from cipherlane_tools.analysis.applications import APPLICATIONS
from cipherlane_tools.analysis.page.blocks import Block, Listing, Section, over_time
from cipherlane_tools.analysis.page.series import CHARTED_ZONES, Series
from cipherlane_tools.analysis.reading.info import RunInfo
from cipherlane_tools.analysis.reading.run import Run

CHARTED_RSUS = 8


def wrong_section(summary: Mapping[str, Any]) -> Section:
    rows = [(f"RSU {each['rsu']}", str(each["round"])) for each in summary["rounds"]["first_wrong"]]
    for name, application in APPLICATIONS.items():
        for each in summary[name]["first_wrong"] if application.sum and name in summary else ():
            kind, place = next(iter(each.items()))
            rows.append((f"{kind.capitalize()} {place}", str(each["round"])))
    listing = Listing("wrong", "The first wrong rounds", [("Where", "Round"), *rows])
    return Section("Wrong rounds", [listing] if rows else [])


def zones_section(run: Run, series: Series) -> Section:
    blocks: list[Block] = []
    for number, rsu in enumerate(itertools.islice(run.rsus.values(), CHARTED_RSUS), start=1):
        counts, speeds = series.zones(rsu.name)
        some = len(rsu.zones) > CHARTED_ZONES
        caption = f"The first {CHARTED_ZONES} of {len(rsu.zones)} zones." if some else ""
        blocks += [
            over_time(f"count_{number}", f"{rsu.name}: count", counts, "vehicles", caption),
            over_time(f"speed_{number}", f"{rsu.name}: mean speed", speeds, "m/s", caption),
        ]
    truth = "the traffic itself" if run.all_equipped else "the equipped vehicles"
    intro = "Thin lines are the published results."
    if run.scenario.private:
        intro += " They have noise, and a faint band is one standard deviation on either side."
    if run.holds_tracks:
        intro += f" Wide pale lines are {truth}, counted or not."
    intro += " A gap is a round or a mean that was not published."
    if (rsus := len(run.rsus)) > CHARTED_RSUS:
        intro += f" These are the first {CHARTED_RSUS} of {rsus} RSUs; zones.csv has them all."
    return Section("Results and truth" if run.holds_tracks else "Results", blocks, intro)


def setup_section(info: RunInfo) -> Section:
    if info.inferred:
        return Section("Setup", [])
    found = info.encryption
    rows = [("Parameter", "Value"), ("Profile", found["profile"])]
    if found["ring_dimension"]:
        rows += [
            ("Scheme", found["scheme"]),
            ("Security level met", found["security_level"]),
            ("Ring dimension", found["ring_dimension"]),
            ("Ciphertext modulus, bits", found["log2_q"]),
            ("Plaintext modulus", found["plaintext_modulus"] or None),
            ("Bits sent for a coefficient", found["word_bits"] or None),
            ("Ciphertext of a report, bytes", found["ciphertext_bytes"]),
        ]
    else:
        rows.append(("Security level met", "none: the RSU can read every report"))
    if found["pad_bytes"]:
        rows += [("Pad, bytes", found["pad_bytes"]), ("Reports a pad", found["reports_per_pad"])]
    rows.append(("Most reports in a sum", found["capacity"]))
    rows.append(("Tolerance of decryption, steps", found["tolerance"] or "none"))
    machine = [("Property", "Value"), *info.properties.items()]
    blocks = [
        Listing("encryption", "Encryption", rows),
        Listing("machine", "Software and machine", machine),
    ]
    return Section("Setup", blocks)
