# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What is particular to each application: one file, named as `with` names it in topics.yaml.

An application needs no file. Its records are then read all the same, `load` has a frame of them,
and the results page counts them. A file defines APPLICATION, and adds figures, charts and tables.
"""

import importlib
import pkgutil

import numpy as np

from cipherlane_records import TOPICS
from cipherlane_tools.analysis.applications.application import Application
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.reading.tables import record_table
from cipherlane_tools.analysis.stats import Table, rows

_FILES = {module.name for module in pkgutil.iter_modules(__path__)}

APPLICATIONS: dict[str, Application] = {
    topic.feature: importlib.import_module(f"{__name__}.{topic.feature}").APPLICATION
    for topic in TOPICS.values()
    if topic.feature and topic.feature in _FILES
}


def tables(run: Run) -> dict[str, Table]:
    """One for each kind of record that the applications wrote, by the last word of its topic."""
    return {
        topic.name.rpartition("/")[2]: table(run, kind)
        for kind, topic in TOPICS.items()
        if topic.feature not in (None, "trips") and run.records[kind] and not run.info.is_round_trip
    }


def table(run: Run, kind: str) -> Table:
    """In the order of the rounds. The run must have such records."""
    application = next((each for each in APPLICATIONS.values() if each.record == kind), None)
    make = application and application.table
    whole = make(run, run.records[kind]) if make else record_table(kind, run.records[kind])
    return rows(whole, np.argsort(whole["round"], kind="stable")) if "round" in whole else whole
