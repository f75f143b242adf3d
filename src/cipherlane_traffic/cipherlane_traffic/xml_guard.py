# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reads XML as it comes, within limits that keep a small file from exhausting memory."""

import math
from collections.abc import Callable, Iterable, Iterator
from typing import IO, Any, NoReturn
from xml.parsers import expat

MAX_DEPTH = 64
_CHUNK = 64 * 1024
_MAX_ELEMENT = 16 << 20


class CutShortError(ValueError):
    """The document ends before its root element does."""


def _ignore(*_: object) -> None:
    pass


def _refuse_entities(*_: object) -> NoReturn:
    raise ValueError("a DOCTYPE is refused, as its entities can exhaust memory")


class GuardedXml:
    """The handlers are expat's, and may raise ValueError."""

    def __init__(
        self,
        start: Callable[[str, dict[str, str]], None] = _ignore,
        end: Callable[[str], None] = _ignore,
        comment: Callable[[str], None] = _ignore,
        most_elements: float = math.inf,
    ) -> None:
        self._start, self._end, self._most_elements = start, end, most_elements
        self._depth = self._elements = 0
        self._parser = expat.ParserCreate()
        self._parser.StartElementHandler = self._open
        self._parser.EndElementHandler = self._close
        self._parser.CommentHandler = comment
        self._parser.StartDoctypeDeclHandler = _refuse_entities

    @property
    def line(self) -> int:
        return self._parser.CurrentLineNumber

    def chunks(
        self, stream: IO[Any], pieces: Callable[[Any], Iterable[Any]] = lambda chunk: [chunk]
    ) -> Iterator[None]:
        """Pauses after each chunk. Raises ValueError, whose cause is at `line`.

        `pieces` gives what is to be parsed for a chunk. Each is parsed before the next is taken.
        """
        since_element, size = 0, _CHUNK
        while size:
            chunk, elements = stream.read(size), self._elements
            try:
                for piece in pieces(chunk):
                    self._parser.Parse(piece, not chunk)
            except expat.ExpatError as error:
                if not chunk:
                    raise CutShortError("broken XML: the file ends too early") from None
                raise ValueError(f"broken XML: {expat.ErrorString(error.code)}") from None
            since_element = since_element + len(chunk) if self._elements == elements else 0
            if since_element > _MAX_ELEMENT:
                raise ValueError(f"no element within {_MAX_ELEMENT:,} characters")
            # Expat starts an unfinished element again with every piece, so the pieces grow.
            size = max(_CHUNK, since_element) if chunk else 0
            yield

    def check(self, stream: IO[Any]) -> None:
        """For a document that a library is then to read."""
        for _ in self.chunks(stream):
            pass

    def _open(self, tag: str, attributes: dict[str, str]) -> None:
        self._depth += 1
        self._elements += 1
        if self._depth > MAX_DEPTH:
            raise ValueError(f"elements are nested more than {MAX_DEPTH} deep")
        if self._elements > self._most_elements:
            raise ValueError(f"it has more than {self._most_elements:,} elements")
        self._start(tag, attributes)

    def _close(self, tag: str) -> None:
        self._depth -= 1
        self._end(tag)
