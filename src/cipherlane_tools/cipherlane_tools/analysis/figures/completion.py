# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Whether a run came to its end, and whether each of its guests took part."""

from typing import Any

from cipherlane_tools.analysis.reading.run import Run

OUTCOMES = (None, "finished", "stopped", "failed")  # by RunEnd's `outcome`, the worst last
_FAILED = len(OUTCOMES) - 1


def summarize_end(run: Run) -> dict[str, Any]:
    """The worst end among the run's bags."""
    ends = [(min(each.outcome, _FAILED), each.cause) for each in run.records["RunEnd"]]
    if len(ends) < len(run.paths):
        ends.append((_FAILED, "the recording ends without saying how the run did"))
    worst, cause = max(ends, key=lambda end: end[0])
    outcome = OUTCOMES[worst]
    complete = outcome and outcome == "finished"
    return {"complete": complete, "end": {"outcome": outcome, "cause": cause or None}}


def summarize_guests(run: Run) -> list[dict[str, Any]]:
    sent = {
        name: counter.value
        for (role, name), status in run.statuses.items()
        for counter in status.counters
        if role == "vehicle" and counter.name == "reports_sent"
    }
    guests = [each.name for each in run.scenario.derived.stations if each.role == "vehicle"]
    return [{"name": name, "reports_sent": sent.get(name, 0)} for name in guests]
