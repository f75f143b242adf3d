# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What is done to a run's bag once its recorder has gone."""

import shutil
import sqlite3
from pathlib import Path

from cipherlane_records.ending import record_end
from cipherlane_records.upgrade import FormatError
from cipherlane_records.writing import write_upgraded
from cipherlane_tools import terminal
from cipherlane_tools.prepare import PreparedRun
from cipherlane_traffic.bags import BagError, open_bag


def close_bag(run: PreparedRun, failure: object, *, stopped: bool) -> None:
    # A role that plays no traffic has no other end than to be stopped.
    record_end(run.bag, failure, stopped=stopped and run.plays_traffic)
    if run.scenario.record.storage == "mcap" and run.bag.exists():
        try:
            _rewrite_as_mcap(run.bag)
        except (BagError, FormatError, OSError, sqlite3.Error) as error:
            terminal.warn(
                f"the bag stays in SQLite: {error}; `cipherlane upgrade --storage mcap` converts it"
            )


def _rewrite_as_mcap(folder: Path) -> None:
    """An MCAP file gets its index last, and readers need that. So a recorder writes SQLite, which a
    kill leaves readable, and that goes only when the MCAP file is whole."""
    new, old = folder.with_suffix(".part"), folder.with_suffix(".sqlite3")
    with open_bag(folder) as bag:
        write_upgraded(bag, new, "mcap")
        if bag.missing:  # The copy would pass for whole.
            shutil.rmtree(new)
            raise BagError(" ".join(bag.missing).removesuffix("."))
    folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
