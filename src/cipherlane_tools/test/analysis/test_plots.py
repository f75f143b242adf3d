# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The SVG of a page's charts."""

import re
from xml.etree import ElementTree

import numpy as np
import pytest

from cipherlane_tools.analysis import charts, plots
from cipherlane_tools.analysis.stats import Sample


def drawn(plot):
    return ElementTree.fromstring(plots.svg(plot))


def line_of(values):
    line = charts.Line(np.arange(len(values)) * 10.0, np.array(values), "red")
    return drawn(charts.time_chart([line], "vehicles"))


def test_a_line_passes_its_ticks_and_has_gaps_and_lone_points():
    svg = line_of([0, 2, np.nan, 4, np.inf])
    x, y = (
        {t.text: t.get(name) for t in svg.iter("text") if t.get("text-anchor") == anchor}
        for name, anchor in (("x", None), ("y", "end"))
    )
    assert list(y) == ["0", "1", "2", "3", "4"]
    line, dot = (each.get("d") for each in svg.iter("path") if each.get("stroke") == "red")
    lone = f"{x['30']} {y['4']} "
    assert line == f"M{x['0']} {y['0']} {x['10']} {y['2']} M{lone}"
    assert dot == f"M{lone}{lone}"


@pytest.mark.parametrize("values", [[0.0], [-3.0, -3.0], [1e-300, 0], [1e308, -1e308]])
def test_any_values_stay_inside_the_chart(values):
    for path in line_of(values).iter("path"):
        numbers = [float(each) for each in re.split("[MVHv ]", path.get("d")) if each]
        assert all(0 <= each <= plots.WIDTH for each in numbers)


def test_a_name_stays_text():
    name = '<b a="&">'
    assert name in drawn(charts.raster_chart({name: np.zeros(2)}, np.arange(2.0))).itertext()


def test_distributions_that_are_far_apart_get_powers_of_ten():
    curves = [("red", charts.quantiles(Sample.of([ms]))) for ms in (1.0, 1000.0)]
    ticks = charts.cumulative_chart(curves, "ms", 100).x.ticks
    assert ticks == {0: "1", 1: "10", 2: "100", 3: "1,000"}
