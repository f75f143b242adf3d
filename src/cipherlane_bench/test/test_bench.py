# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import subprocess
import sys

import pytest

from cipherlane_bench import kernels, memory, usage, worker
from cipherlane_bench.figures import Target
from cipherlane_bench.loads import Load
from cipherlane_bench.measurement import Measurement
from cipherlane_tools.errors import RunError
from cipherlane_tools.scenarios import load_scenario
from cipherlane_traffic.survey import survey


def test_a_quick_row_has_both_baselines_and_no_verdict(bench, tmp_path):
    status, results, markdown = bench("--quick", "--only", "uplink")
    assert (status, results["format"], results["complete"]) == (0, 1, True)
    assert [run["load"]["profile"] for run in results["runs"]] == ["stream", "none", "paper"]
    assert all(run["handshakes"] == run["load"]["vehicles"] for run in results["runs"])
    size, packets = results["figures"]
    assert size["none"]["value"] < size["ours"]["value"] < 133_000 < size["paper"]["value"]
    assert (packets["target"], packets["met"]) == ({"relation": "at most", "limit": 1.15}, None)
    assert "| Uplink with no loss: bytes a report | " in markdown
    assert not list(tmp_path.glob("out/runs/*/bag"))


def test_every_kernel_is_timed_for_the_variants_that_have_it(bench, needs):
    needs(kernels.PROGRAM)
    _, results, _ = bench("--quick", "--only", "kernels")
    absent = {
        (kernel, variant)
        for kernel, times in results["kernels_us"].items()
        for variant, time in times.items()
        if time is None
    }
    without_pads = {(k, v) for k in ("make a pad", "store a pad") for v in kernels.VARIANTS[1:]}
    not_stock = {(kernels.STOCK_REPORT, variant) for variant in ("stream", "compact", "none")}
    assert absent == without_pads | not_stock | {("FEC encode", "none"), ("FEC repair", "none")}


def test_without_google_benchmark_the_kernels_are_left_out(bench, monkeypatch):
    monkeypatch.setattr(kernels, "PROGRAM", "cipherlane_absent")
    status, results, markdown = bench("--only", "kernels")
    assert (status, results["figures"]) == (0, [])
    assert "install Google Benchmark" in markdown


def test_a_failed_run_misses_its_target_and_the_other_rows_go_on(bench, monkeypatch):
    def fail(*_):
        raise RunError("sim was killed")

    monkeypatch.setattr(worker, "execute", fail)
    status, results, markdown = bench("--only", "uplink", "sizes")
    assert (status, len(results["faults"])) == (1, 3)
    assert [figure["met"] for figure in results["figures"]] == [False] * 2 + [True] * 4
    assert "4 of 6 targets are met" in markdown


def test_an_unknown_row_lists_those_there_are(cipherlane, capfd):
    assert cipherlane("bench", "--only", "speed") == 2
    assert "deadline-udp" in capfd.readouterr().err


def test_targets_differ_at_their_limit():
    met = [Target(relation, 1).is_met(1) for relation in ("under", "at most", "at least")]
    assert met == [False, True, True]


def test_the_work_for_a_report_has_a_share_of_a_pad_but_not_the_finish():
    def entry(name, cpu_time, **counters):
        return {"run_type": "iteration", "run_name": name, "cpu_time": cpu_time, **counters}

    steps = {"reports": 200, "deserialize": 0, "add": 0, "finish_sum": 200_000}
    table = kernels.tabulate(
        [
            *(entry("open/stream", time) for time in (9000, 1000, 900)),
            entry("sum/stream", 600_000, **steps),
            entry("store_pad/stream", 128_000, reports_per_pad=256),
            entry("open/paper", 50_000),
            entry("stock/paper_rebuilding", 10_000),
        ]
    )
    assert table[kernels.RSU_REPORT]["stream"] == 1 + 2 + 0.5
    assert table[kernels.STOCK_REPORT]["paper_rebuilding"] == 50 + 10


@pytest.mark.parametrize(
    ("load", "peak", "visits"),
    [
        (Load(6, 10, traffic="circling", rsus=2), [6, 6], [6, 6]),
        (Load(5, 30, traffic="passing"), [6], [10]),  # one leaves as the next comes
    ],
)
def test_made_up_traffic_has_the_vehicles_that_it_names(tmp_path, load, peak, visits):
    load.write(tmp_path / "load.yaml")
    seen = survey(load_scenario(str(tmp_path / "load.yaml")), 60)
    assert (seen.peak, seen.visits) == (peak, visits)


def test_a_childs_peak_memory_outlasts_its_use():
    script = "len(b'x' * 50_000_000); print(flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as child:
        child.stdout.readline()
        sample = usage.read_sample(child.pid)
        child.communicate(b"\n")
    assert sample.data_bytes < 50e6 < sample.peak_rss_bytes < 150e6


def test_a_memory_row_follows_every_process_of_its_run(bench):
    status, results, markdown = bench("--quick", "--only", "memory-udp")
    (run,) = results["runs"]
    assert (status, run["wrong_rounds"]) == (0, 0)
    assert list(run["memory"]) == ["fleet", "recorder", "rsu", "tmc", "traffic"]
    assert "| `udp`: recorder [1] | " in markdown


def test_a_leak_shows_as_growth_and_a_start_or_an_end_does_not():
    def samples(sizes_mb, start_s=0):
        timed = enumerate(sizes_mb, start_s)
        return [usage.Sample(time, 0, 0, 0, size * 1e6) for time, size in timed]

    found = memory.memory_by_role(
        {
            "rsu": samples(range(40)),
            "tmc": samples([1, 5, *[9] * 36, 70, 2]),
            "launch": samples([*[1] * 100, *[3] * 40, *[80] * 100], start_s=-100),
        }
    )
    assert {role: (each.growth_mb, each.peak_mb) for role, each in found.items()} == {
        "launch": (0, 3),
        "rsu": (20, 39),
        "tmc": (0, 70),
    }
    assert Measurement(memory=found).growth_mb == 20
