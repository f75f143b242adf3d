# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Reading and writing the YAML of a scenario."""

import codecs
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scenario_files import load_file, refusal

from cipherlane_scenario import ScenarioError
from cipherlane_scenario.document import MAX_FILE_BYTES, format_document, parse_document

TEXT = "traffic: {source: synthetic}\nrsus:\n  - name: Königstraße\n    position: [1, 2]\n"


@pytest.mark.parametrize(
    "data",
    [
        codecs.BOM_UTF8 + TEXT.encode(),
        TEXT.encode("utf-16"),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("utf-16-le"),
        TEXT.encode("utf-32"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("\n", "\r").encode(),
        f"---\n{TEXT}---\n".encode(),
    ],
    ids=["bom", "utf-16", "utf-16-be", "no-bom", "utf-32", "crlf", "cr", "markers"],
)
def test_encodings_and_line_ends_read_the_same(write_scenario, data):
    expected = load_file(write_scenario(text=TEXT)).document()
    Path("s.yaml").write_bytes(data)
    assert load_file("s.yaml").document() == expected


def test_a_legacy_encoding_is_named_with_its_line(write_scenario):
    Path(write_scenario()).write_bytes(TEXT.encode("cp1252"))
    assert refusal("s.yaml") == "line 3: byte 0xF6 is not UTF-8; save the file as UTF-8"


@pytest.mark.parametrize("name", ["no", "ON", "101", "010", "1e3", "1.50", "12:30", "2024-01-02"])
def test_a_name_stays_as_it_was_typed(write_scenario, name):
    values = load_file(write_scenario(text=TEXT.replace("Königstraße", name))).document()
    assert values["rsus"][0]["name"] == name


@pytest.mark.parametrize(
    ("text", "value"), [("1e3", 1000), ("010", 10), ("1_000", 1000), ("+5.", 5), (".5e1", 5)]
)
def test_numbers_are_decimal(write_scenario, text, value):
    file = write_scenario(f"seed: {text}\nduration_s: {text}\n")
    values = load_file(file, [f"traffic.vehicles={text}"]).document()
    assert values["seed"] == values["duration_s"] == values["traffic"]["vehicles"] == value


def test_anchors_and_merges_give_independent_copies(write_scenario):
    text = """\
traffic: {source: synthetic}
rsus:
  - &first {name: a, position: [0, 0], range_m: 50}
  - {name: b, <<: *first}
"""
    rsus = load_file(write_scenario(text=text), ["rsus.1.position.0=9"]).document()["rsus"]
    assert [(r["name"], r["position"], r["range_m"]) for r in rsus] == [
        ("a", [0, 0], 50),
        ("b", [9, 0], 50),
    ]


ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(
    f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 20)
)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "must be a mapping with traffic and rsus, not empty"),
        ("- a\n", "must be a mapping with traffic and rsus, not a list of 1"),
        ("link:\n  loss: 0\n  loss: 1\n", "line 3: link.loss: given twice, first on line 2"),
        ("link:\n\tloss: 0\n", "line 2: indented with a tab; YAML needs spaces"),
        ("a:\xa01\nb: 2\n", "line 1: holds a no-break space (U+00A0); YAML needs plain spaces"),
        ("a: 1\nb: \x07\n", "line 2: the character U+0007 is not allowed"),
        ("a: 1\n---\na: 2\n", "line 2: a second YAML document starts; only one is allowed"),
        ("a: !include b\n", "line 1: the tag !include is not supported"),
        ("[a]: 1\n", "line 1: a key must be text"),
        ("a: &a [*a]\n", "line 1: *a names no complete anchor before it"),
        ("a: {<<: 1}\n", "line 1: << merges only mappings"),
        ("[" * 100_000, "line 1: nested deeper than the limit of 16 levels"),
        (ALIAS_BOMB, "line 7: more than the limit of 200000 values, aliases included"),
        ("#" * (MAX_FILE_BYTES + 1), "is larger than the limit of 4 MiB"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_document_gets_one_message(write_scenario, text, message):
    assert refusal(write_scenario(text=text)) == message


def test_a_syntax_error_says_where_it_began(write_scenario):
    message = refusal(write_scenario(text="a: [1, 2\nb: 3\n"))
    assert message.startswith("line 2: not valid YAML: ")
    assert message.endswith("while parsing a flow sequence from line 1")


@settings(derandomize=True, deadline=None, database=None)
@given(st.text(max_size=30) | st.sampled_from(["no", "null", "~", "1e3", "010", "<<", "y"]))
def test_written_text_reads_back_as_a_key_and_as_a_value(text):
    document = {"hosts": {text: text}}
    written = format_document(document)
    assert parse_document(written) == yaml.safe_load(written) == document


def test_a_path_that_is_not_text_is_named():
    with pytest.raises(ScenarioError, match=r"the path '/a\\udcff' is not UTF-8"):
        format_document({"path": "/a\udcff"})
