# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""How vehicle.launch.py finds its run, its guest and its settings."""

import json

import pytest

from cipherlane_bringup.nodes import Setting, setting_note
from cipherlane_bringup.vehicle import join_run
from cipherlane_scenario import Scenario, ScenarioError
from cipherlane_tools.errors import UserError
from cipherlane_tools.resolving import draft

EXTERNAL = {"source": "topics", "name": "car", "external": True}


@pytest.fixture
def make_run(tmp_path, monkeypatch):
    monkeypatch.setenv("CIPHERLANE_RUNS", str(tmp_path))

    def make(name="run", guests=("inside", "car"), others=(), going=True, setting=None):
        folder = tmp_path / name
        folder.mkdir()
        for guest in guests if going else ():
            (folder / f"vehicle-{guest}.key").touch()
        scenario = {
            "traffic": [*[EXTERNAL | {"stack": "autoware"}] * bool(guests), *others],
            "rsus": [{"name": "a", "position": [0, 0]}],
            "keys": {"guests": list(guests)},
            "transport": "udp",
            "ros_topics": "loopback",
        }
        resolved = draft(Scenario.read(scenario), {})
        resolved.derived.keys_dir = folder
        if setting:
            resolved.derived.bus = str(folder / "bus")
            setting_note(resolved).write_text(json.dumps(vars(setting)))
        (folder / "scenario.yaml").write_text(resolved.text())
        return folder

    return make


def test_it_takes_the_runs_namespace_and_sim_time_unless_told_otherwise(make_run):
    make_run(setting=Setting("/city", sim_time=True))
    process, _ = join_run("", "", {})
    assert process.namespace == "/city/car"
    assert "use_sim_time:=true" in process.arguments
    assert "use_sim_time:=true" not in join_run("", "", {"use_sim_time": "false"})[0].arguments


def test_with_no_arguments_it_is_the_external_guest_of_the_run_that_is_going(make_run):
    make_run("ended", going=False)
    run = make_run()
    process, notes = join_run("", "", {})
    assert process.arguments[:2] == ["--dial", "rsu/a"]
    assert f'scenario:="{run}/scenario.yaml"' in process.arguments
    assert process.reach == "loopback"
    assert notes == [f"car joins {run}, fed by /localization/kinematic_state"]


@pytest.mark.parametrize("origin", ["[48.5, 1e1]", "48.5,10"])
def test_arguments_override_the_scenarios_entry(make_run, origin):
    keys = {"type": "navsatfix", "topic": "/gps", "origin": origin, "use_sim_time": "True"}
    process, _ = join_run(str(make_run()), "car", keys)
    assert {"fix:=/gps", "origin:=[48.5, 10.0]", "use_sim_time:=true"} <= set(process.arguments)


def test_it_says_when_the_run_has_a_node_for_that_guest_already(make_run):
    _, notes = join_run(str(make_run()), "inside", {})
    assert "its own node for inside" in notes[1]


@pytest.mark.parametrize(
    ("run", "name", "keys", "complaint"),
    [
        ({}, "bus", {}, 'no guest "bus"; give name:=, one of inside, car'),
        ({"guests": [], "others": [{"source": "synthetic"}]}, "", {}, "keys for no guest"),
        ({"going": False}, "", {}, "last only while it is going"),
        ({}, "", {"offset": "3 m"}, "offset: must be .x, y. in metres"),
        (
            {"others": [{"source": "carla", "ignore_roles": []}]},
            "",
            {"role_name": "hero"},
            "already counts that CARLA actor",
        ),
    ],
)
def test_what_cannot_join_is_refused_with_the_cause(make_run, run, name, keys, complaint):
    with pytest.raises((UserError, ScenarioError), match=complaint):
        join_run(str(make_run(**run)), name, keys)


def test_it_does_not_guess_the_run(make_run):
    with pytest.raises(UserError, match="no run with a guest is going"):
        join_run("", "", {})
    first, second = make_run("first"), make_run("second")
    with pytest.raises(UserError, match=f"one of {first}, {second}"):
        join_run("", "", {})


def test_a_scenario_that_no_run_wrote_is_refused(tmp_path):
    (tmp_path / "scenario.yaml").write_text("traffic: {source: topics}")
    with pytest.raises(ScenarioError, match="not a resolved scenario"):
        join_run(str(tmp_path), "", {})
