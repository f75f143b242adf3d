# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads the YAML that a run stored, which may have been cut short or damaged since."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml

from cipherlane_traffic.errors import TrafficError


class _Loader(yaml.SafeLoader):
    def flatten_mapping(self, node: yaml.MappingNode) -> None:
        """Leaves `<<` to be refused: no run writes it, and nested merges can exhaust memory."""


def parse_yaml(text: str | bytes) -> Any:
    """None if it is malformed."""
    try:
        return yaml.load(text, _Loader)
    except Exception:  # PyYAML lets through whatever a tag, a date or deep nesting runs it into
        return None


def read_resolved(path: Path, sections: Collection[str]) -> dict[str, Any]:
    """A run's scenario.yaml. Raises TrafficError unless it has these sections."""
    try:
        scenario = parse_yaml(path.read_bytes())
    except OSError as error:
        raise TrafficError(f"cannot read {path}: {error.strerror}") from None
    if not isinstance(scenario, dict) or any(key not in scenario for key in sections):
        raise TrafficError(f"{path} is not a resolved scenario; give a run's scenario.yaml")
    return scenario
