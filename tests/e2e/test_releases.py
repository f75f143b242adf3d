# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What users stored with a release must still open.

Each archive in releases/ was made by that release: a scenario, the folder of its run on `sim`, key
files for it, and a half-finished sweep. The keys protect nothing, and are dated by the
simulation's clock.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from command_line import Results

from cipherlane_records import FORMAT_VERSION
from cipherlane_records.upgrade import is_current
from cipherlane_tools.analysis import load
from cipherlane_traffic.bags import open_bag

ARCHIVES = sorted((Path(__file__).parent / "releases").glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name.removesuffix(".tar.xz"))
def stored(request, cli):
    shutil.unpack_archive(request.param, cli.folder)
    return cli.folder / "run"


def known_part(new, old):
    if isinstance(old, dict):
        return {key: known_part(new[key], value) for key, value in old.items()}
    if isinstance(old, list):
        return [known_part(now, then) for now, then in zip(new, old, strict=True)]
    return new


def assert_same_zones(again, stored):
    """A later release may add columns at the end."""
    old, new = ((each / "zones.csv").read_text().splitlines() for each in (stored, again.folder))
    width = old[0].count(",") + 1
    assert [",".join(line.split(",")[:width]) for line in new] == old


def test_its_bag_gives_the_same_figures(cli, stored):
    again = cli.start("report", stored / "bag", out="again").wait()
    summary = json.loads((stored / "summary.json").read_text())
    assert known_part(again.summary, summary) == summary
    assert_same_zones(again, stored)


@pytest.mark.parametrize("scenario", ["street.yaml", "run/scenario.yaml"])
def test_its_scenario_sends_the_same_bytes_for_the_same_results(cli, stored, scenario):
    again = cli.run(scenario)
    summary = json.loads((stored / "summary.json").read_text())
    assert again.summary["uplink"]["first_transmission"] == summary["uplink"]["first_transmission"]
    assert_same_zones(again, stored)


def test_its_sweep_goes_on_with_the_runs_that_it_lacks(cli, stored):
    done = cli.start("sweep", "sweep.yaml", out="sweep").wait()
    assert "4 runs on sim, of which 2 are already in" in done.stdout
    assert len((done.folder / "runs.csv").read_text().splitlines()) == 1 + 4


def test_upgrading_its_scenario_runs_no_code_from_the_folder_that_it_came_in(stored):
    (stored / "yaml.py").write_text("raise SystemExit(1)")
    command = ["cipherlane_host", "describe", "scenario.yaml"]
    assert b"report_packets: 1" in subprocess.check_output(command, cwd=stored)


def test_roles_start_from_its_resolved_scenario_and_its_keys(cli, stored):
    scenario = stored / "scenario.yaml"
    traffic = [sys.executable, "-m", "cipherlane_traffic", scenario, "--stdout"]
    frames = subprocess.run(traffic, capture_output=True, check=True).stdout
    sim = ["cipherlane_host", "sim", scenario, "--bag", "bag"]
    subprocess.run(sim, input=frames, cwd=cli.folder, check=True)
    again = cli.start("report", "bag", out="again").wait()
    assert_same_zones(again, stored)


@pytest.mark.parametrize("storage", ["sqlite3", "mcap"])
def test_an_upgraded_copy_of_its_bag_has_todays_types(cli, stored, storage):
    with open_bag(stored) as bag:
        assert not is_current(bag)
    copy = cli.start("upgrade", stored, "--storage", storage, out="copy").wait()
    assert copy.topics == Results(stored).topics
    assert copy.messages["/cipherlane/run"][0].format_version == FORMAT_VERSION
    times_s = {each.round: each.time_s for each in copy.messages["/cipherlane/traffic_clock"]}
    for result in copy.messages["/cipherlane/results"]:
        stamp_ns = result.header.stamp.sec * 10**9 + result.header.stamp.nanosec
        assert (stamp_ns, result.time_s) == (result.round * 200_000_000, times_s[result.round])
        assert result.zones[0].count_sd == 0
    assert_same_zones(cli.start("report", "copy/bag", out="again").wait(), stored)


def test_its_bag_loads_and_gives_its_traffic_again(cli, stored):
    assert list(load(stored).zones["count"]) == [int(row["count"]) for row in Results(stored).zones]
    assert_same_zones(cli.run("street.yaml", {"traffic": {"source": "bag", "path": "run"}}), stored)


def test_upgrade_overwrites_nothing_and_names_a_missing_bag(cli, stored):
    assert "is not empty" in cli.start("upgrade", stored, out="keys").refusal()
    assert "nowhere" in cli.start("upgrade", "nowhere", out="other").refusal()
