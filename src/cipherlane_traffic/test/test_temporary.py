# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A temporary folder goes however its owner ends, and takes nothing else with it."""

import signal
import subprocess
import sys
import time

import pytest

from cipherlane_traffic import temporary

OWNER = """
import os, runpy, sys
with runpy.run_path(sys.argv[1])["temporary_folder"](parent=sys.argv[2]) as folder:
    (folder / "key").write_text("secret")
    (folder / "link").symlink_to(sys.argv[3])
    os.chdir(sys.argv[3])
    if number := int(sys.argv[4]):
        os.kill(os.getpid(), number)
"""


@pytest.mark.parametrize("number", [0, signal.SIGKILL])
def test_only_the_folder_is_removed_whatever_its_path_and_its_links(tmp_path, number):
    parent, kept = tmp_path / "kept *\n'$x", tmp_path / "kept"
    for folder in (parent, kept):
        folder.mkdir()
        (folder / "mine").write_text("stays")
    owner = [sys.executable, "-c", OWNER, temporary.__file__, parent, kept, str(int(number))]
    assert subprocess.run(owner, check=False).returncode == -number

    give_up = time.monotonic() + 120
    while any(parent.glob("cipherlane-*")):
        assert number and time.monotonic() < give_up
        time.sleep(0.01)
    assert [(folder / "mine").read_text() for folder in (parent, kept)] == ["stays", "stays"]
