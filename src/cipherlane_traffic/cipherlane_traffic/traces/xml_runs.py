# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads a run of XML elements that differ only in their values, in a fraction of expat's time."""

import re
from functools import lru_cache
from typing import NamedTuple

_VALUE = r'[^"<>&\0-\x1f]*'  # which needs no decoding
_EMPTY_ELEMENT = re.compile(rf'<\w+(?: +[\w.:-]+="{_VALUE}"){{1,40}} */>[ \t\n]*')


class Run(NamedTuple):
    first: str
    """The first element, with the blanks after it. If that is sound XML, all the others are."""
    size: int
    """How many others there are."""
    values: dict[str, list[str]]
    """Theirs, for each attribute that is wanted and that they have."""


def read_run(text: str, wanted: tuple[str, ...]) -> Run | None:
    """None unless the text is nothing but such elements."""
    if not (found := _EMPTY_ELEMENT.match(text)):
        return None
    pattern, names = _pattern(tuple(found[0].split('"')[::2]), wanted)
    parts, width = pattern.split(text[found.end() :]), len(names) + 1
    if any(parts[::width]):
        return None
    values = {name: parts[at::width] for at, name in enumerate(names, start=1)}
    return Run(found[0], len(parts) // width, values)


@lru_cache
def _pattern(fixed: tuple[str, ...], wanted: tuple[str, ...]) -> tuple[re.Pattern[str], list[str]]:
    """For elements with these texts around their values, and the names of those that it takes."""
    names = [text.split()[-1].removesuffix("=") for text in fixed[:-1]]
    values = (f'"({_VALUE})"' if name in wanted else f'"{_VALUE}"' for name in names)
    pairs = zip(map(re.escape, fixed), [*values, ""], strict=True)
    return re.compile("".join(map("".join, pairs))), [name for name in names if name in wanted]
