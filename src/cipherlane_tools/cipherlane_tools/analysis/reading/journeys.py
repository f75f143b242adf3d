# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The way of each counted report from the vehicle's sample to the decrypted result."""

from collections.abc import Sequence

import numpy as np

from cipherlane_tools.analysis.reading.clocks import Clocks
from cipherlane_tools.analysis.reading.records import Record
from cipherlane_tools.analysis.reading.rounds import Round
from cipherlane_tools.analysis.stats import Ints, Table, positions, rows

STAGES = (
    "encrypt",
    "serialize",
    "fragment",
    "transit",
    "reassemble",
    "deserialize",
    "add",
    "wait",
    "backhaul",
    "decrypt",
)
# The stages that begin on one clock and end on another, each with its column's name.
UNCERTAIN = {stage: f"{stage}_uncertainty" for stage in ("transit", "backhaul")}
TOTALLED = (*STAGES, *UNCERTAIN.values())

_SENT = ("sampled_ns", "encrypt_ns", "serialize_ns", "fragment_ns", "packets", "bytes")
_CLOSED = ("link", "arrived_ns", "reassemble_ns", "deserialize_ns", "add_ns")


def stacked(records: Sequence[tuple[int, Record]], *names: str) -> Table:
    """These arrays of records that have a `link`, end to end. Each record comes with its row.

    The column `row` repeats that, and `key` tells every link of every row apart.
    """
    table = {
        name: np.concatenate([getattr(each, name) for _, each in records] or [np.empty(0, int)])
        for name in dict.fromkeys(("link", *names))
    }
    sizes = np.array([len(each.link) for _, each in records], np.intp)
    row = np.array([row for row, _ in records], np.int64).repeat(sizes)
    return table | {"row": row, "key": row << 32 | table["link"]}


def sent_and_counted(entries: Sequence[Round]) -> tuple[Table, Table]:
    """The senders' and the RSUs' records, `stacked`. A row is a place among the entries."""
    closed = [(row, each.closed) for row, each in enumerate(entries) if each.closed]
    senders = [(row, sent) for row, each in enumerate(entries) for sent in each.sent]
    return stacked(senders, *_SENT), stacked(closed, *_CLOSED)


def journeys(entries: Sequence[Round], sent: Table, counted: Table, clocks: Clocks) -> Table:
    """Joins the sender's, the RSU's and the TMC's records of the published rounds by link."""
    senders = [(each.rsu, own) for each in entries for own in each.sent if len(own.link)]
    samples = [clocks.of_sample(rsu, own.link, int(own.sampled_ns[0])) for rsu, own in senders]
    sizes = np.array([len(own.link) for _, own in senders], np.intp)
    shifts_ns = np.array([each.shift_ns for each in samples], np.int64).repeat(sizes)
    margins = np.array([each.uncertainty_ns for each in samples], np.float64).repeat(sizes)
    sent = sent | {"sampled_ns": sent["sampled_ns"] + shifts_ns, "transit_uncertainty_ns": margins}

    found = positions(counted["key"], sent["key"])
    is_published = np.array([each.results is not None for each in entries], np.bool_)
    if not (is_whole := (found >= 0) & is_published[counted["row"]]).all():
        counted, found = rows(counted, is_whole), found[is_whole]
    table = {name: each.take(found) for name, each in sent.items() if name not in counted} | counted

    of_rounds, margins = np.zeros((4, len(entries)), np.int64), np.zeros(len(entries))
    for row, each in enumerate(entries):
        if each.closed and each.results:
            shift_ns, margins[row] = clocks.of_tmc(each.rsu, each.results.decrypted_ns)
            times_ns = each.closed.closed_ns, each.results.decrypted_ns, each.results.decrypt_ns
            of_rounds[:, row] = *times_ns, shift_ns
    of_rounds[1] += of_rounds[3]
    sizes = group_sizes(table["row"], len(entries))
    closed_ns, decrypted_ns, decrypt_ns = (each.repeat(sizes) for each in of_rounds[:3])
    arrived_ns, margins = table.pop("arrived_ns"), margins.repeat(sizes)
    serialized_ns = table["sampled_ns"] + table["encrypt_ns"] + table["serialize_ns"]
    return table | {
        "transit_ns": arrived_ns - serialized_ns,
        "wait_ns": closed_ns - arrived_ns,
        "backhaul_ns": decrypted_ns - decrypt_ns - closed_ns,
        "decrypt_ns": decrypt_ns,
        "latency_ns": decrypted_ns - table["sampled_ns"],
        "backhaul_uncertainty_ns": margins,
        "latency_uncertainty_ns": table["transit_uncertainty_ns"] + margins,
    }


def group_sizes(row: Ints, count: int) -> Ints:
    """How often each of so many rows occurs, where they are in order."""
    return np.diff(np.searchsorted(row, np.arange(count + 1)))
