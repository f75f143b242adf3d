# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Writes the tables of docs/scenarios.md: `python -m cipherlane_tools.scenario.docs FILE`."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from cipherlane_tools.scenario.kinds import REQUIRED, ListOf, Rule, Section, SettingsOr, child, show
from cipherlane_tools.scenario.schema import PRESETS, SCENARIO, Preset
from cipherlane_traffic import sources


def with_current_tables(page: str) -> str:
    """Replaces what stands between each `<!-- table NAME -->` and the next `<!-- end -->`."""
    traffic = (
        (f"`{source}`", f"`{name}`", _default(REQUIRED if k.required else k.default), k.description)
        for source, keys in sources.KEYS.items()
        for name, k in keys.items()
    )
    presets = ((f"`{name}`", *map(show, preset)) for name, preset in PRESETS.items())
    tables = {
        "keys": _table(("Key", "Value", "Default", "Meaning"), _key_rows(SCENARIO, "")),
        "traffic": _table(("`source`", "Key", "Default", "Meaning"), traffic),
        "presets": _table([f"`{name}`" for name in ("preset", *Preset._fields)], presets),
    }
    return re.sub(
        r"(<!-- table (\w+) -->\n).*?(<!-- end -->)",
        lambda found: found[1] + tables[found[2]] + found[3],
        page,
        flags=re.DOTALL,
    )


def _key_rows(section: Section, prefix: str) -> Iterator[Sequence[str]]:
    for key in section.keys.values():
        name = child(prefix, key.name)
        if key.description:
            yield f"`{name}`", key.kind.describe(), _default(key.default), key.description
        if isinstance(key.kind, Section):
            yield from _key_rows(key.kind, name)
        listed = key.kind.listed if isinstance(key.kind, SettingsOr) else key.kind
        if isinstance(listed, ListOf) and isinstance(listed.item, Section):
            yield from _key_rows(listed.item, child(name, "N"))
        if isinstance(key.kind, SettingsOr):
            yield from _key_rows(key.kind.settings, name)


def _default(value: Any) -> str:
    if value is REQUIRED:
        return "required"
    if isinstance(value, Rule):
        return value.text
    if value in (None, [], (), {}):
        return "none"
    if isinstance(value, bool):
        return f"`{str(value).lower()}`"
    if isinstance(value, int | float):
        return show(value)
    return "`{}`".format(str(value).replace("'", ""))


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


if __name__ == "__main__":
    file = Path(sys.argv[1])
    file.write_text(with_current_tables(file.read_text(encoding="utf-8")), encoding="utf-8")
