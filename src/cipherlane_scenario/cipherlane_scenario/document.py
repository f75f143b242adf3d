# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""YAML in and out, without the guesses of YAML 1.1.

PyYAML reads `no` as false, `010` as 8, `12:30` as 750 and `1e3` as text. Here a scalar stays as it
was typed, and the key that it belongs to decides what it means.
"""

import copy
import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from cipherlane_scenario.errors import ScenarioError

MAX_FILE_BYTES = 4 * 1024 * 1024
MAX_VALUES = 200_000
MAX_DEPTH = 16

_TOO_DEEP = f"nested deeper than the limit of {MAX_DEPTH} levels"
_NULLS = ("", "~", "null", "Null", "NULL")
_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_EMITTER = getattr(yaml, "CDumper", yaml.Dumper)
_DECIMAL = re.compile(r"[-+]?([0-9]+(_[0-9]{3})*(\.[0-9]*)?|\.[0-9]+)([eE][-+]?[0-9]+)?")
_WHOLE = re.compile(r"[-+]?[0-9]{1,30}")
_TRUTHS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


class Scalar(str):
    """A value as it was typed. If it is a path, it starts at the folder where it was typed."""

    __slots__ = ("folder", "quoted")
    folder: Path
    quoted: bool

    def __new__(cls, text: str, folder: Path = Path(), quoted: bool = False) -> "Scalar":
        scalar = super().__new__(cls, text)
        scalar.folder, scalar.quoted = folder, quoted
        return scalar

    def __deepcopy__(self, _: object) -> "Scalar":
        return self  # as for str, or each alias of a long scalar would take its size again

    @property
    def number(self) -> int | float | None:
        if self.quoted or not _DECIMAL.fullmatch(self):
            return None
        return int(self) if _WHOLE.fullmatch(self) else float(self)

    @property
    def truth(self) -> bool | None:
        return None if self.quoted else _TRUTHS.get(self.lower())

    def guess(self) -> int | float | bool | str:
        """What it is taken for where no key tells its type."""
        return next(each for each in (self.number, self.truth, str(self)) if each is not None)


def read_document(path: Path, most_bytes: int = MAX_FILE_BYTES, most: int = MAX_VALUES) -> Any:
    """Returns the dicts, lists, Scalars and Nones that a YAML file holds."""
    try:
        with path.open("rb") as file:
            data = file.read(most_bytes + 1)
    except OSError as error:
        raise ScenarioError("", f"cannot be read: {error.strerror}") from None
    if len(data) > most_bytes:
        raise ScenarioError("", f"is larger than the limit of {most_bytes // 2**20} MiB")
    try:
        text = data.decode(json.detect_encoding(data))  # YAML has the same encodings as JSON
    except UnicodeDecodeError as error:
        line, byte = error.object.count(b"\n", 0, error.start) + 1, error.object[error.start]
        raise ScenarioError(
            f"line {line}",
            f"byte 0x{byte:02X} is not {error.encoding.upper()}; save the file as UTF-8",
        ) from None
    text = re.sub("\r+\n|\r", "\n", text.lstrip("\ufeff"))
    return parse_document(text, path.absolute().parent, most)


def parse_document(text: str, folder: Path = Path(), most: int = MAX_VALUES) -> Any:
    """Like `read_document`, from text. `most` limits the number of values."""
    if found := re.search("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", text):
        line = text.count("\n", 0, found.start()) + 1
        raise ScenarioError(f"line {line}", f"the character U+{ord(found[0]):04X} is not allowed")
    try:
        return _Builder(yaml.parse(text, _PARSER), folder, most).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_problem(error, text) from None


def format_document(document: Mapping[str, Any]) -> str:
    """Returns YAML that every reader takes the same way: all text values are quoted."""
    try:
        text: str = yaml.serialize(
            _node(document), Dumper=_EMITTER, allow_unicode=True, width=2**30
        )
    except UnicodeEncodeError as error:  # Only a file's name can hold such bytes.
        raise ScenarioError("", f"the path {error.object!a} is not UTF-8; rename it") from None
    return text


def _syntax_problem(error: yaml.MarkedYAMLError, text: str) -> ScenarioError:
    problem, mark = f"not valid YAML: {error.problem}", error.problem_mark
    if mark is None:
        return ScenarioError("", problem)
    where, lines = f"line {mark.line + 1}", [*text.split("\n"), "", ""]
    if "nesting depth" in problem:  # A newer PyYAML reads ahead to a limit of its own.
        return ScenarioError(where, _TOO_DEEP)
    if re.match(" *\t", lines[mark.line]):
        return ScenarioError(where, "indented with a tab; YAML needs spaces")
    for index, line in enumerate(lines[: mark.line + 1]):
        if re.search("^ *\xa0|[:,-]\xa0", line.partition("#")[0]):
            problem = "holds a no-break space (U+00A0); YAML needs plain spaces"
            return ScenarioError(f"line {index + 1}", problem)
    if error.context_mark is not None and error.context_mark.line != mark.line:
        problem += f" {error.context} from line {error.context_mark.line + 1}"
    elif near := lines[mark.line][max(0, mark.column - 30) : mark.column + 30].strip():
        problem += f", near {near!r}"
    return ScenarioError(where, problem)


class _Builder:
    """Builds values from parser events, counting what aliases expand to before expanding them."""

    def __init__(self, events: Iterator[Any], folder: Path, most: int) -> None:
        self._events, self._folder, self._most = events, folder, most
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0

    def document(self) -> Any:
        document = None
        for event in self._events:
            if isinstance(event, yaml.DocumentStartEvent):
                value = self._value(next(self._events), ())
                if value is not None and document is not None:
                    raise _problem(event, "a second YAML document starts; only one is allowed")
                document = document if value is None else value
        return document

    def _value(self, event: Any, path: tuple[str, ...]) -> Any:
        if len(path) > MAX_DEPTH:
            raise _problem(event, _TOO_DEEP)
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            raise _problem(event, f"the tag {event.tag} is not supported")
        before = self._values
        self._count(event, 1)
        value: Any
        if isinstance(event, yaml.MappingStartEvent):
            value = self._mapping(path)
        elif isinstance(event, yaml.SequenceStartEvent):
            items = enumerate(self._until(yaml.SequenceEndEvent))
            value = [self._value(item, (*path, str(index))) for index, item in items]
        elif event.style or event.tag:
            value = Scalar(event.value, self._folder, quoted=True)
        else:
            value = None if event.value in _NULLS else Scalar(event.value, self._folder)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._values - before)
        return value

    def _mapping(self, path: tuple[str, ...]) -> dict[str, Any]:
        values: dict[str, Any] = {}
        lines: dict[str, int] = {}
        for event in self._until(yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise _problem(event, "a key must be text")
            key = event.value
            if key in lines:
                dotted = ".".join((*path, key))
                raise _problem(event, f"{dotted}: given twice, first on line {lines[key]}")
            lines[key] = _line(event)
            value = self._value(next(self._events), (*path, key))
            if key != "<<" or event.style:
                values[key] = value
                continue
            inherited: dict[str, Any] = {}
            for merged in reversed(value) if isinstance(value, list) else [value]:
                if not isinstance(merged, dict):
                    raise _problem(event, "<< merges only mappings")
                inherited |= merged
            values = inherited | values
        return values

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            raise _problem(event, f"*{event.anchor} names no complete anchor before it")
        value, size = self._anchors[event.anchor]
        self._count(event, size)
        try:
            return copy.deepcopy(value)
        except RecursionError:
            raise _problem(event, _TOO_DEEP) from None

    def _until(self, end: type) -> Iterator[Any]:
        while not isinstance(event := next(self._events), end):
            yield event

    def _count(self, event: Any, values: int) -> None:
        self._values += values
        if self._values > self._most:
            raise _problem(event, f"more than the limit of {self._most} values, aliases included")


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1


def _problem(event: Any, text: str) -> ScenarioError:
    return ScenarioError(f"line {_line(event)}", text)


def _node(value: Any) -> yaml.Node:
    if isinstance(value, Mapping):
        pairs = [(_key_node(key), _node(item)) for key, item in value.items()]
        return yaml.MappingNode("tag:yaml.org,2002:map", pairs, flow_style=not pairs)
    if isinstance(value, list | tuple):
        inline = not any(isinstance(item, Mapping) for item in value)
        items = [_node(item) for item in value]
        return yaml.SequenceNode("tag:yaml.org,2002:seq", items, flow_style=inline)
    if isinstance(value, str):
        return yaml.ScalarNode("tag:yaml.org,2002:str", str(value), style='"')
    node: yaml.Node = yaml.representer.SafeRepresenter().represent_data(value)
    return node


def _key_node(key: str) -> yaml.Node:
    # The emitter adds quotes to a bare word, such as `no`, that YAML 1.1 would not read as text.
    bare = re.fullmatch("[a-z][a-z0-9_/-]*", key)
    return yaml.ScalarNode("tag:yaml.org,2002:str", key, style=None if bare else '"')
