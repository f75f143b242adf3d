# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import json

import pytest

from cipherlane_bench.kept import Kept
from cipherlane_bench.session import Session


@pytest.fixture
def bench(cipherlane, needs, tmp_path):
    """Gives the exit status, results.json and results.md."""
    needs("cipherlane_host")

    def run(*options):
        out = tmp_path / "out"
        status = cipherlane("bench", "--out", out, *options)
        return (
            status,
            json.loads((out / "results.json").read_text()),
            (out / "results.md").read_text(),
        )

    return run


@pytest.fixture
def session(needs, tmp_path):
    needs("cipherlane_host")
    return Session(tmp_path, quick=False, jobs=2, kept=Kept(tmp_path / "kept"))
