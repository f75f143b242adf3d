# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What the studies' options share."""

import argparse
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from cipherlane_tools.errors import UserError
from cipherlane_tools.locate import ready_scenario


def add_selection(parser: argparse.ArgumentParser, option: str, choices: Sequence[object]) -> None:
    """An option that takes some of `choices`, and all by default."""
    parser.add_argument(
        option,
        nargs="+",
        type=number_or_name,
        choices=choices,
        default=choices,
        metavar="NAME" if isinstance(choices[0], str) else "N",
        help="any of %(choices)s (default: all)",
    )


def number_or_name(text: str) -> int | str:
    """The type of an argument with choices. `int` would refuse a word without listing them."""
    return int(text) if text.isdecimal() and len(text) < 10 else text


@contextmanager
def stand_in(name: str) -> Iterator[str]:
    """A ready scenario on which to try `--set`. Refusals leave out this file: no user named it."""
    file = str(ready_scenario(name))
    try:
        yield file
    except UserError as error:
        raise UserError(str(error).removeprefix(f"{file}: ")) from None
