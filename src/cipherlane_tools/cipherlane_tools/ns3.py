# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Finds the program behind the radios on ns-3, or has it built when a run first needs it."""

import os
import platform
import shutil
import subprocess
import sysconfig

from cipherlane_scenario import ScenarioError
from cipherlane_scenario.ns3 import RADIOS
from cipherlane_tools.errors import RunError
from cipherlane_tools.processes import ending

PROGRAM = "cipherlane_ns3"

_INSTEAD = "link.radio: sidelink is a model that needs no ns-3"


def provide(radio: str) -> None:
    """If it returns, the radio needs no program or has it on PATH."""
    if radio not in RADIOS or shutil.which(PROGRAM):
        return
    # pip puts it there, and its environment need not be active.
    if shutil.which(PROGRAM, path=(scripts := sysconfig.get_path("scripts"))):
        os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), scripts])
        return
    if (processor := platform.machine()) != "x86_64":
        problem = f"{radio} needs ns-3, which comes built for x86-64 and not for {processor}"
        raise ScenarioError("link.radio", f"{problem}; {_INSTEAD}")
    # The environment that ./cipherlane writes names it, and has the program's folder on PATH.
    if command := shutil.which(os.environ.get("CIPHERLANE_COMMAND", "")):
        status = subprocess.call([command, "setup", "--ns3"], stdin=subprocess.DEVNULL)
        if status != 0:
            raise RunError(f"`./cipherlane setup --ns3` {ending(status)}; {_INSTEAD}")
    if not shutil.which(PROGRAM):
        problem = f"{radio} needs {PROGRAM}, which is not on PATH"
        advice = 'in a checkout, `pip install ".[ns3]"` or colcon builds it'
        raise ScenarioError("link.radio", f"{problem}; {advice}; {_INSTEAD}")
