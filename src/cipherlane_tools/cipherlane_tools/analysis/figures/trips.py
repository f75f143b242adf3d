# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The trips that ended during a run, as the traffic simulator counted them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cipherlane_records import TOPICS
from cipherlane_tools.analysis.figures.completion import summarize_end
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.reading.tables import spread
from cipherlane_tools.analysis.stats import Table, mean

MEANS = ("travel_time_s", "time_loss_s", "stops", "fuel_g")

_TYPES = {
    "ids": object,
    **dict.fromkeys(("equipped", "follows_advice"), np.bool_),
    **dict.fromkeys(("depart_s", *MEANS), np.float64),
}


def trip_table(run: Run) -> Table:
    columns = spread(run.records["Trips"], list(_TYPES))
    typed = {name: column.astype(_TYPES[name]) for name, column in columns.items()}
    return {"vehicle": typed.pop("ids"), **typed}


def summarize_trips(run: Run) -> dict[str, Any] | None:
    """Without a record, no trip ended, or else the bags cannot tell."""
    is_whole = summarize_end(run)["complete"] and run.traffic_time_s and not run.missing
    is_expected = is_whole and TOPICS["Trips"].name in run.scenario.derived.topics
    if not (run.records["Trips"] or is_expected):
        return None
    trips = trip_table(run)

    def figures(chosen: NDArray[np.bool_]) -> dict[str, Any]:
        return {"count": int(chosen.sum()), **{key: mean(trips[key][chosen]) for key in MEANS}}

    follows = trips["follows_advice"]
    split = {"followers": figures(follows), "others": figures(~follows)}
    return figures(np.ones_like(follows)) | split
