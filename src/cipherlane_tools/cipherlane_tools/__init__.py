# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What users type and import: runs, sweeps, keys and the analysis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from cipherlane_tools.errors import RunError, UserError

if TYPE_CHECKING:
    from cipherlane_tools.api import run
    from cipherlane_tools.control import Result, Tmc, ZoneResult
    from cipherlane_tools.sweeps.api import sweep

__all__ = ["Result", "RunError", "Tmc", "UserError", "ZoneResult", "run", "sweep"]

_HOMES = {
    "run": "api",
    "sweep": "sweeps.api",
    "Result": "control",
    "Tmc": "control",
    "ZoneResult": "control",
}


def __getattr__(name: str) -> Any:
    """They are slow to import, and `report` also runs where a run's packages are missing."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
