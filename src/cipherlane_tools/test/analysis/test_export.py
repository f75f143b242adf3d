# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Tables and figures as files for a paper."""

import csv
import math
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

from cipherlane_tools.analysis.export import inline_svg, write_figure, write_table

NAMES = ["=1+1", "[1cm]", "*a", r"\input{x}", "50% & $5 #1_a", "~^<>|", "a--b", "two\r\n\nlines"]


def test_a_table_keeps_numbers_as_numbers_and_formulas_as_text(tmp_path):
    rows = [
        ("@name", "value"),
        ("=1+1", -0.123456),
        (" -east", np.int64(1234)),
        ("a\r=b", math.nan),
        ("+0.3%", None),
    ]
    files = write_table(tmp_path / "new" / "loss_0.1", rows)
    assert [file.name for file in files] == ["loss_0.1.csv", "loss_0.1.tex"]
    with files[0].open(newline="") as stream:
        assert list(csv.reader(stream)) == [
            ["'@name", "value"],
            ["'=1+1", "-0.123456"],
            ["' -east", "1234"],
            ["a =b", ""],
            ["+0.3%", ""],
        ]
    assert "=1+1 & -0.123 \\\\\n -east & 1,234 \\\\\na =b & n/a" in files[1].read_text()


def test_no_name_is_a_latex_command(tmp_path):
    _, tex = write_table(tmp_path / "t", [("name", "n"), *((name, 1) for name in NAMES)])
    lines = tex.read_text().splitlines()
    assert lines[0] == r"\begin{tabular}{lr}"
    assert [line.removesuffix(r" & 1 \\") for line in lines[4:-2]] == [
        "=1+1",
        "{[}1cm{]}",
        "{*}a",
        r"\textbackslash{}input\{x\}",
        r"50\% \& \$5 \#1\_a",
        r"\textasciitilde{}\textasciicircum{}\textless{}\textgreater{}\textbar{}",
        "a-{}-b",
        "two   lines",
    ]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_a_table_of_odd_names_compiles_with_no_package(tmp_path):
    names = [*NAMES, "!`\"'", "Straße \N{LESS-THAN OR EQUAL TO} 5 \N{GREEK SMALL LETTER MU}s"]
    write_table(tmp_path / "t", [("name", "n"), *((name, 1) for name in names)])
    paper = r"\documentclass{article}\begin{document}\input{t}\end{document}"
    (tmp_path / "paper.tex").write_text(paper)
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "paper"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout


def test_dollars_in_a_figure_are_text_but_a_log_axis_keeps_its_powers(tmp_path):
    figure = Figure(layout="constrained")
    axes = figure.add_subplot(title=r"$\title$", yscale="log")
    axes.bar([r"$\tick$", "<b>"], [1, 1000], label=r"$\legend$")
    axes.legend()
    pdf, svg = write_figure(tmp_path / "f", figure)
    assert pdf.read_bytes().startswith(b"%PDF")
    assert b"/Type3" not in pdf.read_bytes()
    for text in (svg.read_text(), inline_svg(figure)):
        words = set(ElementTree.fromstring(text).itertext())
        assert {r"$\title$", r"$\tick$", "<b>", r"$\legend$"} <= words
        assert not any("mathdefault" in word for word in words)
