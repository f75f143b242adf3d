# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The extra `ns3`, for scikit-build-core. The adapter is under the GPL, so it is another wheel."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_ADAPTER = Path(__file__).resolve().parents[2] / "src" / "cipherlane_ns3"


def dynamic_metadata(_: Mapping[str, Any], project: Mapping[str, Any]) -> dict[str, Any]:
    """pip builds the adapter from the same sources, unless the wheel is to leave this machine."""
    if os.environ.get("CIPHERLANE_PORTABLE_WHEEL"):
        # PyPI takes no version with a "+", so nobody else's package can stand in for the adapter.
        adapter = f"cipherlane-ns3=={project['version']}+ns3"
    else:
        adapter = f"cipherlane-ns3 @ {_ADAPTER.as_uri()}"
    return {"optional-dependencies": {"ns3": [adapter]}}
