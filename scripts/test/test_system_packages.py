# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What pip's build says on a machine that lacks system packages."""

import subprocess
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def test_all_that_are_missing_are_named_in_one_command(tmp_path):
    root = tmp_path / "root"
    for name in ("usr/bin/c++", "usr/include/sqlite3.h"):
        (root / name).parent.mkdir(parents=True)
        (root / name).touch(0o755)
    only_there = [f"-DCMAKE_FIND_ROOT_PATH_MODE_{kind}=ONLY" for kind in ("PROGRAM", "INCLUDE")]
    command = ["cmake", "-GNinja", "-DCMAKE_MAKE_PROGRAM=ninja", f"-DCMAKE_FIND_ROOT_PATH={root}"]
    places = ["-S", CHECKOUT / "scripts/wheel", "-B", tmp_path / "build"]
    done = subprocess.run([*command, *only_there, *places], capture_output=True, text=True)
    assert done.returncode == 1
    (line,) = (line for line in done.stderr.splitlines() if "sudo apt-get install" in line)
    assert {"cargo", "libcli11-dev", "libssl-dev", "libyaml-cpp-dev"} <= set(line.split())
    assert not {"g++", "libsqlite3-dev", "libisal-dev"} & set(line.split())
    assert "pip install ./analysis" in done.stderr
