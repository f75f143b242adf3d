# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""SUMO on a machine that lacks a library which its wheels link."""

import os

import pytest

from cipherlane_traffic import TrafficError
from cipherlane_traffic.sumo import process


@pytest.mark.parametrize("teller", ["sumo: error while loading shared libraries", "ImportError"])
def test_the_library_and_its_package_are_named(teller, tmp_path, monkeypatch):
    monkeypatch.setattr(process, "find_sumo", lambda _: ("/bin/sh", os.environ))
    script = f"echo '{teller}: libGL.so.1: cannot open shared object file' >&2; exit 127"
    with pytest.raises(TrafficError, match=r"cannot load libGL\.so\.1; .* install .*libgl1"):
        process.run_sumo(["-c", script], tmp_path, "town.sumocfg")
