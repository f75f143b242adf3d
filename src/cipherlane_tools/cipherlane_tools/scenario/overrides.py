# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`--set KEY=VALUE`: changes to a scenario that are made before it is checked."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from cipherlane_tools.errors import UserError
from cipherlane_tools.scenario.document import DocumentError, parse_document
from cipherlane_tools.scenario.kinds import BadValueError, child, show
from cipherlane_tools.scenario.schema import SCHEMES


@dataclass(frozen=True)
class Override:
    path: tuple[str, ...]
    value: Any

    def covers(self, key: str) -> bool:
        """Whether the value of a dotted key comes from this override."""
        # A lone source becomes entry 0 if a later override adds another.
        forms = key, key.replace("traffic.0.", "traffic.", 1)
        return any(f"{form}.".startswith(".".join(self.path) + ".") for form in forms)


def key_path(key: str) -> tuple[str, ...]:
    # An RSU's name, which is a key of `hosts`, may hold dots.
    return tuple(key.split(".", 1 if key.startswith("hosts.") else -1))


def parse_override(text: str) -> Override:
    key, _, value = (part.strip() for part in text.partition("="))
    path = key_path(key)
    if not value or not all(path):
        raise UserError(f"--set {show(text)}: must be KEY=VALUE, such as link.loss=0.1")
    try:
        return Override(path, parse_document(value))
    except DocumentError as error:
        raise UserError(f"--set {show(text)}: {str(error).partition(': ')[2]}") from None


def apply_overrides(document: dict[str, Any], overrides: Sequence[Override]) -> None:
    for override in overrides:
        _forget_what_it_outdates(document, override)
    for override in overrides:
        _spell_out(document, override)
        _apply(document, override)


def _spell_out(document: dict[str, Any], override: Override) -> None:
    """Turns a section's short form into the one that has the override's key."""
    first, *rest = override.path
    section = document.get(first)
    if not rest:
        return
    if first == "rsus" and str(section).lower() == "auto" and not rest[0].isdecimal():
        document[first] = {}
    if first == "traffic" and isinstance(section, dict) and rest[0].isdecimal():
        document[first] = [section]


def _forget_what_it_outdates(document: dict[str, Any], override: Override) -> None:
    """Removes the file's keys that belong to the source or the profile that is being replaced."""
    first, *rest = override.path
    section = document.get(first)
    if first == "traffic" and rest and rest[0].isdecimal():
        entries = dict(enumerate(section if isinstance(section, list) else [section]))
        section = entries.get(int(rest.pop(0)[:9]))
    if not isinstance(section, dict):
        return
    if first == "traffic" and rest == ["source"] and section.get("source") != override.value:
        section.clear()
    if override.path == ("encryption", "profile"):
        schemes = SCHEMES.get(str(override.value).lower(), ())
        if str(section.get("scheme")).lower() not in schemes:
            section.pop("scheme", None)


def _apply(document: dict[str, Any], override: Override) -> None:
    node: Any = document
    key = ""
    for name, following in zip(override.path, [*override.path[1:], None], strict=True):
        slot = _slot(node, name, key)
        key = child(key, name)
        if following is None:
            node[slot] = copy.deepcopy(override.value)
        elif node[slot] is None:
            node[slot] = [] if following.isdecimal() and key != "hosts" else {}
        node = node[slot]


def _slot(node: Any, name: str, key: str) -> str | int:
    """Finds or makes an entry. The index just past the end of a list adds an entry to it."""
    if isinstance(node, dict):
        node.setdefault(name, None)
        return name
    if not isinstance(node, list):
        raise BadValueError(child(key, name), f"cannot be set, because {key} is {show(node)}")
    if name not in map(str, range(len(node) + 1)):
        raise BadValueError(
            child(key, name),
            f"{key} is {show(node)}, so the index must be from 0 to {len(node)} (a new entry)",
        )
    if int(name) == len(node):
        node.append(None)
    return int(name)
