# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Messages for the user. A terminal or pipe that has gone never stops a run from finishing."""

import os
import sys
from typing import TextIO


def say(text: str) -> None:
    _write(sys.stdout, text)


def warn(text: str) -> None:
    _write(sys.stderr, f"warning: {one_line(text)}")


def fail(text: str) -> None:
    _write(sys.stderr, f"error: {one_line(text)}")


def relay(line: str) -> None:
    """Passes on a line of a child's standard error."""
    _write(sys.stderr, line)


def one_line(text: str) -> str:
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError:
        # Python flushes again at exit, so the stream needs somewhere to go.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
