# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A sweep's charts, words and differences, from summaries that the tests make up."""

import csv
import itertools
import statistics

import pytest
from matplotlib.text import Text

from cipherlane_tools.errors import UserError
from cipherlane_tools.experiments.document import Document
from cipherlane_tools.sweeps import words
from cipherlane_tools.sweeps.grid import load_sweep
from cipherlane_tools.sweeps.results import write_results

SCHEMES = [{"profile": "none"}, {"profile": "stream"}] + [
    {"profile": profile, "scheme": scheme}
    for profile in ("compact", "paper")
    for scheme in ("bfv", "bgv")
]
LONG = [f"_the $x^$ unit at the far end of the very long northern road, number {n}" for n in "123"]


@pytest.fixture
def written(tmp_path, monkeypatch):
    """Writes a sweep's results, and gives its charts by name. `summary` takes a run."""
    charts, figure = {}, Document.figure

    def keep(self, name, title, chart):
        charts[name] = chart
        figure(self, name, title, chart)

    def write(summary, **keys):
        sweep = load_sweep({"scenario": "profiles", "repeats": 3, **keys})
        summaries = {run.name: found for run in sweep.runs() if (found := summary(run))}
        write_results(sweep, summaries, tmp_path)
        return charts

    monkeypatch.setattr(Document, "figure", keep)
    return write


def rows_of(file):
    with file.open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream))


def drawn_texts(chart):
    """Each text that is drawn, with its box."""
    found, draw = {}, Text.draw

    def note(text, renderer):
        if text.get_visible() and text.get_text():
            found[text] = text.get_text(), text.get_window_extent(renderer)
        draw(text, renderer)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", note)
        chart.draw_without_rendering()
    return list(found.values())


def words_in(chart):
    return {" ".join(text.split()) for text, _ in drawn_texts(chart)}


@pytest.mark.parametrize(
    "grid",
    [
        {"encryption": SCHEMES},
        {"link.loss": [0, 0.001, 0.002, 0.003, 0.2], "encryption": SCHEMES},
        {"rsus.0.name": LONG, "rsus.0.zones.0.name": LONG},
        {"link.mtu": [500, 1000], "link.recovery": ["none", "fec"], "rsus.0.name": LONG},
        {"link.queue_packets": [1, 100, 10_000, 900_000, 1_000_000]},
    ],
    ids=lambda grid: ",".join(grid),
)
def test_no_label_overlaps_another_or_leaves_its_chart(written, grid):
    key, numbers = next(iter(grid)), itertools.count()
    figure = "handshakes.compute_ms.vehicle.kem_keygen"

    def summary(run):
        return {figure: 1e6 * (next(numbers) % 7 + run.seed)}

    charts = written(summary, grid=grid, figures=[figure], baseline={key: grid[key][0]})
    assert len(charts) == 2
    for chart in charts.values():
        texts = drawn_texts(chart)
        assert len(texts) > 5
        for (one, box), (other, its_box) in itertools.combinations(texts, 2):
            assert not box.overlaps(its_box), (one, other)
        for text, box in texts:
            assert all(chart.bbox.padded(1).contains(*corner) for corner in box.corners()), text


def test_a_chart_has_words_units_and_percentages_in_truetype(written, tmp_path):
    grid = {"traffic.equipped": [0.1, 0.3, 1], "encryption": SCHEMES[1:4]}
    (chart,) = written(lambda run: {"coverage": 0.5 + run.seed / 10}, grid=grid).values()
    assert words_in(chart) >= {
        *("Equipped vehicles (%)", "10", "30", "100", "Coverage (%)", "60"),
        *("Encryption", "stream", "compact, BFV", "compact, BGV"),
    }
    pdf = (tmp_path / "figures/1-coverage.pdf").read_bytes()
    assert b"/FontFile2" in pdf and b"/Type3" not in pdf


@pytest.mark.parametrize(
    ("key", "title"),
    [
        ("latency_ms.p99", "latency, 99th percentile (ms)"),
        ("accuracy.count_mae", "count error (vehicles)"),
        ("rsus.0.zones.3.accuracy.speed_mae_mps", "speed error (m/s)"),
        ("accuracy.causes.min_cohort.queue_mae_m", "queue length error due to smallest cohort (m)"),
        ("congestion.recall", "recall of congestion warnings (%)"),
        ("trips.time_loss_s", "time lost per trip (s)"),
        ("trips.fuel_g", "fuel per trip (g)"),
        ("privacy.speeds_guessed", "speeds guessed (%)"),
        ("traffic.1.follow_advice", "drivers who follow advice (%)"),
        ("link.sidelink.power_dbm", "link sidelink power (dBm)"),
        ("reporting.rate_hz", "reporting rate (Hz)"),
        ("wipers.top_speed_mps.max", "wipers top speed, maximum (m/s)"),
    ],
)
def test_a_key_has_words_and_a_unit(key, title):
    assert words.quantity(key).title == title


def test_the_user_names_values_and_keys_and_a_zone_has_its_name(written, tmp_path):
    zones = [{"name": name, "coverage": 0.5} for name in ("$east$", "west")]
    charts = written(
        lambda run: {"rsus": [{"name": "main", "zones": zones}]},
        grid={"link.loss": {"=Clear": 0, "$5 or $6": 0.1}},
        titles={"link.loss": "Weather"},
        figures=["rsus.*.zones.*.coverage"],
    )
    assert list(charts) == ["1-rsus_0_zones_0_coverage", "2-rsus_0_zones_1_coverage"]
    expected = {"Weather", "=Clear", "$5 or $6", "Coverage, main / $east$ (%)"}
    assert words_in(charts["1-rsus_0_zones_0_coverage"]) >= expected
    assert "$5 or $6" in (tmp_path / "figures/1-rsus_0_zones_0_coverage.svg").read_text()
    assert rows_of(tmp_path / "tables/1-rsus_0_zones_0_coverage.csv")[0]["Weather"] == "'=Clear"


def test_a_figure_that_is_always_null_is_told_and_left_out(written, capsys):
    charts = written(
        lambda run: {"coverage": 1, "jitter_ms": None, "trips": None},
        grid={"link.loss": [0, 0.1]},
        figures=["jitter_ms", "trips.stops", "coverage"],
    )
    assert list(charts) == ["1-coverage"]
    assert capsys.readouterr().err.count("is null in every run") == 2


def test_each_point_is_paired_by_seed_with_the_baseline_that_agrees_in_the_rest(written, tmp_path):
    gains = {"500": [1, 2, 4], "900": [-3, None, -5]}

    def summary(run):
        mtu, loss = run.labels
        gain = gains[mtu][run.seed - 1] if loss == "0.1" else 0
        return gain is not None and {"jitter_ms": 1000 * run.seed + int(mtu) + gain}

    grid = {"link.mtu": [500, 900], "link.loss": [0, 0.1]}
    charts = written(summary, grid=grid, baseline={"link.loss": 0.0})
    first, second = rows_of(tmp_path / "differences.csv")
    margin = 4.302653 * statistics.stdev(gains["500"]) / 3**0.5  # t for 2 degrees, from a table
    assert [float(first[key]) for key in ("runs", "mean", "low", "high")] == pytest.approx(
        [3, 7 / 3, 7 / 3 - margin, 7 / 3 + margin], rel=1e-5
    )
    assert [second[key] for key in ("link.mtu", "link.loss", "runs", "mean")] == [
        "900",
        "0.1",
        "2",
        "-4",
    ]
    column = [row["Difference (ms)"] for row in rows_of(tmp_path / "tables/1-jitter_ms.csv")]
    assert column == ["baseline", "2.333 ± 3.8", "baseline", "\N{MINUS SIGN}4 ± 13"]
    chart = charts["1-jitter_ms-difference"]
    assert list(chart.axes[0].lines[0].get_ydata()) == pytest.approx([7 / 3, -4])
    assert "Compared with packet loss: 0%" in words_in(chart)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"baseline": {"link.los": 0}}, "baseline.link.los: is not a key of grid .* link.loss"),
        ({"baseline": {"link.loss": 0.2}}, 'baseline.link.loss: the grid has no "0.2"'),
        ({"grid": {"seed": [1, 2]}, "baseline": {"seed": 1}}, "paired by their seed"),
        ({"grid": {"link": {"loss": [0, 0.1]}}}, "for a key write link.loss"),
        ({"grid": {"link.loss": {"a": 0, "b": 0}}}, 'has "0" twice'),
        ({"grid": {"link.loss": {}}}, "grid.link.loss: must be a list"),
        ({"grid": {"link.loss": {" ": 0}}}, "grid.link.loss: a name must be printable"),
        ({"titles": {"link.loss": [1]}}, "titles.link.loss: must be printable text"),
    ],
)
def test_a_bad_baseline_or_name_is_refused(keys, message):
    with pytest.raises(UserError, match=message):
        load_sweep({"scenario": "profiles", "grid": {"link.loss": [0, 0.1]}, **keys})
