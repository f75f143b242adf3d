# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What this package means for the user's eyes: one exception, and warnings."""

import sys


class TrafficError(Exception):
    """Traffic that cannot be used. The message is one line, and does not repeat `key`.

    `key` names the scenario key at fault, such as "traffic.path", if there is one.
    """

    def __init__(self, message: str, key: str | None = None) -> None:
        super().__init__(message)
        self.key = key


def warn(text: str) -> None:
    print(f"warning: {text}", file=sys.stderr)


def quote(value: object) -> str:
    """A user's value as a message shows it: on one line, and short."""
    text = repr(value)
    return text if len(text) <= 60 else text[:57] + "..."
