# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The audit and the accuracy of real runs. Each check fails by chance less than once in 10^6."""

import pytest
from command_line import open_cli

VIEWS = ("speeds_recovered", "speeds_recovered_by_tmc")
DEMO = {"duration_s": 15, "applications": {"congestion": {"min_vehicles": 5}}}


@pytest.fixture(scope="module")
def demos(tmp_path_factory):
    """`faint` has the least noise that there is: a hundredth of a vehicle."""
    kinds = {"exact": "exact", "faint": {"epsilon": 1e6, "window_s": 0.1}, "usual": {"epsilon": 4}}
    with open_cli(tmp_path_factory.mktemp("demos")) as cli:
        yield {name: cli.run("demo", DEMO | {"privacy": each}) for name, each in kinds.items()}


def test_exact_results_give_speeds_away(demos):
    found = demos["exact"].summary["privacy"]
    assert found["events"] > 50
    assert found["speeds_guessed"] < 0.4 < found["speeds_recovered"] < 0.9
    assert found["speeds_recovered_by_tmc"] > 0.95
    assert f"Differencing recovers {found['speeds_recovered']:.0%}" in demos["exact"].stdout
    assert "Speeds recovered by differencing" in (demos["exact"].folder / "report.html").read_text()


@pytest.mark.parametrize("view", VIEWS)
def test_the_audit_sees_through_faint_noise_and_not_through_the_usual(demos, view):
    exact, faint, usual = (run.summary["privacy"] for run in demos.values())
    assert exact["events"] == faint["events"] == usual["events"]
    assert faint[view] > 0.3 * exact[view]
    assert usual[view] <= usual["speeds_guessed"]


def test_the_errors_of_a_private_run_are_put_down_to_its_noise(demos):
    accuracy = demos["usual"].summary["accuracy"]
    assert accuracy["availability"] == 1
    for key in ("count_mae", "speed_mae_mps", "wrong_warning_share"):
        parts = {cause: each[key] for cause, each in accuracy["causes"].items()}
        assert sum(parts.values()) == pytest.approx(accuracy["every_round"][key], abs=1e-6)
        assert parts["min_cohort"] == parts["radio"] == parts["equipped"] == 0
    assert accuracy["causes"]["noise"]["count_mae"] == accuracy["count_mae"] > 1
    assert "Uncertainty of the results" in (demos["usual"].folder / "report.html").read_text()


def test_a_private_round_without_reports_has_errors_like_any_other(cli):
    rows = (f"{t / 10},car,{t * 2 - 100},0,20" for t in range(100))
    (cli.folder / "trace.csv").write_text("\n".join(["time,id,x,y,speed", *rows]))
    scenario = {
        "traffic": {"source": "file", "path": "trace.csv"},
        "rsus": [{"name": "main", "position": [-60, 0], "range_m": 30}],
        "privacy": {"epsilon": 4},
    }
    run = cli.run(cli.write(scenario))
    assert sum(not len(each.link) for each in run.messages["/cipherlane/rounds"]) > 30
    accuracy = run.summary["accuracy"]
    parts = [each["count_mae"] for each in accuracy["causes"].values()]
    assert sum(parts) == pytest.approx(accuracy["every_round"]["count_mae"], abs=1e-6)
    assert accuracy["causes"]["min_cohort"]["count_mae"] == 0
    assert run.summary["privacy"]["events"] == 1
