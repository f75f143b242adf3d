# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A run says that it holds tracks, and `report --share` writes a copy that has none."""

import json
import re
import struct

import pytest
from command_line import open_cli

from cipherlane_records.tracks import NOTICE_FILE
from cipherlane_tools.analysis import load

CARS = range(6)
LANES = [3.0625 + 1.37 * car for car in CARS]
SCENARIO = {
    "seed": 918273645,
    "traffic": {"source": "file", "path": "private_drive.csv"},
    "rsus": [{"name": "main", "position": [0, 0], "range_m": 60}],
    "record": {"fragments": True},
    "applications": {"congestion": True, "heatmap": True, "regions": [{"name": "town"}]},
}
KINDS = {
    "plain": {"encryption.profile": "none", "handshake.suite": "none"},
    "private": {"privacy.epsilon": 4},
}
SECRETS = [
    *(text.encode() for text in ("alice", "private_drive", "918273645", "sha256")),
    *(struct.pack("<d", y) for y in LANES),
]
KEPT = ("run", "end", "traffic_clock", "results", "congestion", "heatmap", "regions")


def files(folder):
    found = (each for each in folder.rglob("*") if each.is_file() and each.suffix != ".msg")
    return {str(each.relative_to(folder)): each.read_bytes() for each in found}


def page(command):
    return (command.folder / "report.html").read_text().partition("<main>")[2]


def dots(command):
    return json.loads(re.search(r'id="map-data"[^>]*>(.*?)</script>', page(command))[1])["vehicles"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    with open_cli(tmp_path_factory.mktemp("runs")) as cli:
        rows = (
            f"{t / 10},alice{car},{t - 9 * car - 30},{LANES[car]!r},10"
            for t in range(50)
            for car in CARS
        )
        (cli.folder / "private_drive.csv").write_text("\n".join(["time,id,x,y,speed", *rows]))
        yield cli, {name: cli.run(cli.write(SCENARIO), KINDS[name], out=name) for name in KINDS}


@pytest.fixture(scope="module", params=KINDS)
def pair(runs, request):
    cli, run = runs[0], runs[1][request.param]
    before = files(run.folder)
    copy = cli.start("report", run.folder, "--share", "--export", out=f"{request.param}-2").wait()
    assert files(run.folder) == before
    return run, copy


def test_a_run_says_first_that_it_holds_tracks(pair):
    run, _ = pair
    assert run.summary["holds_tracks"] is True
    assert re.search(r"\n\nTracks .*\n.*--share", run.stdout)
    assert "tracks" in page(run).partition("<h1>")[0]
    assert "tracks" in (run.folder / "bag/metadata.yaml").read_text().splitlines()[0]
    assert min(each.name for each in (run.folder / "bag").iterdir()) == NOTICE_FILE


def test_no_byte_of_the_copy_names_or_places_a_vehicle(pair):
    run, copy = pair
    secrets = [*SECRETS, str(run.folder.parent).encode()]
    original = b"".join(files(run.folder).values())
    assert all(secret in original for secret in secrets)
    shared = files(copy.folder)
    assert {"bag/bag_0.db3", "zones.csv", "tables/audit.csv", "figures/map.svg"} <= set(shared)
    assert [(name, s) for name, data in shared.items() for s in secrets if s in data] == []
    assert set(copy.topics) == {f"/cipherlane/{name}" for name in KEPT}
    assert any(dots(run))
    assert not dots(copy)
    assert not {"figures/coverage.svg", "figures/worst_count.svg"} & set(shared)
    assert f"bag/{NOTICE_FILE}" not in shared


def test_the_copy_keeps_the_results_and_the_figures_of_the_whole_run(pair):
    run, copy = pair
    assert copy.zones == [row | {"coverage": ""} for row in run.zones]
    for key in ("sums", "latency_ms", "coverage"):
        assert copy.summary[key] == run.summary[key]
    if run.summary["privacy"]["epsilon"]:  # Exact errors would give the true counts away.
        assert copy.summary["accuracy"]["count_mae"] is None
        assert copy.summary["equipped"]["measured_share"] is None
    else:
        assert copy.summary["accuracy"] == run.summary["accuracy"]
    assert copy.summary["privacy"] == run.summary["privacy"] | {"events": None}
    assert (copy.summary["holds_tracks"], copy.summary["shared"]) == (False, True)
    says = "have noise" if run.summary["privacy"]["epsilon"] else "are exact"
    assert says in page(copy).partition("<h1>")[0]
    assert load(copy.folder).zones.equals(load(run.folder).zones)


def test_a_private_copy_does_not_tell_the_number_of_reports_by_its_times(pair):
    def delays(command):
        results = command.messages["/cipherlane/results"]
        return {(each.decrypted_ns % 10**8, each.decrypt_ns) for each in results}

    run, copy = pair
    assert {each.header.stamp.nanosec % 10**8 for each in copy.messages["/cipherlane/results"]} == {
        0
    }
    assert len(delays(run)) > 1
    assert delays(copy) == ({(0, 0)} if run.summary["privacy"]["epsilon"] else delays(run))
    assert copy.summary["losses"]["counted"] == copy.summary["uplink"]["reports_sent"] == 0


def test_a_comparison_says_which_runs_hold_tracks_and_can_be_shared(runs):
    cli, _ = runs
    shared = cli.start("report", *KINDS, "--share", out="both").wait()
    assert not any(secret in data for data in files(shared.folder).values() for secret in SECRETS)
    assert shared.summary["holds_tracks"] is False
    mixed = cli.start("report", "plain", "both/2-private", out="mixed").wait()
    assert mixed.summary["holds_tracks"] is True
    top = page(mixed).partition("<h1>")[0]
    assert "Tracks: plain<" in top
    assert "Shared: 2-private<" in top


def test_a_run_without_ground_truth_holds_no_tracks(cli):
    run = cli.run("trace", {"record.truth": False, "duration_s": 1})
    assert run.summary["holds_tracks"] is False
    assert run.summary["privacy"]["speeds_recovered"] is None
    assert not (run.folder / "bag" / NOTICE_FILE).exists()


def test_the_copy_of_a_study_has_no_trips_advice_or_unequipped_vehicles(cli):
    run = cli.run("corridor", {"duration_s": 3, "traffic.equipped": 0.5})
    copy = cli.start("report", run.folder, "--share", out="copy").wait()
    names = {name for frame in run.messages["/cipherlane/truth/traffic"] for name in frame.ids}
    shared = b"".join(files(copy.folder).values())
    assert len(names) > 10
    assert [name for name in names if name.encode() in shared] == []
    assert "/cipherlane/green_windows" in copy.topics
    assert copy.summary["trips"] is None


def test_round_trips_have_nothing_to_share(cli):
    run = cli.run("round_trip", {"duration_s": 1})
    refusal = cli.start("report", run.folder, "--share", out="copy").refusal()
    assert "round trips have none" in refusal
    assert not files(cli.folder / "copy")
