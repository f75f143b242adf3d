# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Traffic that was played once comes from the cache, for as long as it would be the same."""

import math
import shutil
from contextlib import contextmanager
from itertools import islice

import pytest

from cipherlane_traffic import TrafficError, caches, sources, tapes
from cipherlane_traffic.errors import WARNED
from cipherlane_traffic.sources import file, sumo
from cipherlane_traffic.survey import survey

TRACE = "time,id,x,y,speed\n0,a,0,0,1\n1,a,1,0,1\n1,b,5,5,0\n2,a,2,0,1\n2,b,5,5,0\n2,c,,,\n"
FILE = {"source": "file", "path": "a.csv"}


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CIPHERLANE_CACHE", str(tmp_path / "cache"))
    (tmp_path / "a.csv").write_text(TRACE)
    return tmp_path / "cache/traffic"


@pytest.fixture
def opened(monkeypatch):
    """The entries that were really read or simulated."""
    entries = []
    for module in (file, sumo):

        def play(entry, *rest, real=module.play):
            entries.append(entry)
            return real(entry, *rest)

        monkeypatch.setattr(module, "play", play)
    return entries


@contextmanager
def opening(scenario):
    with sources.open_traffic(scenario, with_tapes=True) as traffic:
        yield traffic


def played(scenario, rounds=None, with_tapes=True):
    with sources.open_traffic(scenario, with_tapes=with_tapes) as traffic:
        frames = [
            (f.time_s, [*f.ids], [*f.x], [*f.y], [*f.speed], f.of_equipped().ids)
            for f in islice(traffic, rounds)
        ]
        return frames, traffic.end()


def test_the_run_plays_what_the_survey_read_and_warns_as_it_did(
    make_scenario, opened, cache, capsys, monkeypatch
):
    scenario = make_scenario(FILE)
    survey(scenario, math.inf)
    warning = capsys.readouterr().err
    assert "1 of the samples" in warning
    monkeypatch.setenv(WARNED, "")
    frames = played(scenario)
    assert (len(opened), capsys.readouterr().err) == (1, warning)
    assert frames == played(scenario, with_tapes=False)
    assert [each.stat().st_mode & 0o777 for each in (cache, *cache.iterdir())] == [0o700, 0o600]


def test_a_survey_is_kept_with_its_warnings_until_the_scenario_or_its_files_change(
    make_scenario, tmp_path, opened, cache, capsys, monkeypatch
):
    def surveyed(**keys):
        shutil.rmtree(cache, ignore_errors=True)  # With no tape, each survey opens the source.
        monkeypatch.setenv(WARNED, "")
        return survey(make_scenario(FILE | keys), math.inf), capsys.readouterr().err

    first = surveyed()
    assert "1 of the samples" in first[1]
    assert (surveyed(), len(opened)) == (first, 1)
    (note,) = cache.with_name("surveys").iterdir()
    note.write_bytes(note.read_bytes()[:-1])
    assert (surveyed(), len(opened)) == (first, 2)
    assert surveyed(equipped=0.001)[0].peak == [0] != first[0].peak
    (tmp_path / "a.csv").write_text(TRACE.replace("5,5", "6,5"))
    assert surveyed()[0].bounds != first[0].bounds


@pytest.mark.parametrize(
    ("keys", "settings", "reads"),
    [
        ({"equipped": 0.5}, {"seed": 5}, 1),
        ({"start_s": 1}, {}, 2),
        ({"left_handed": True}, {}, 2),
        ({}, {"rate_hz": 2.0}, 2),
        ({}, {"duration_s": 1}, 2),
        ({}, {"reporting": {"fields": [{"name": "x", "max": 9}]}}, 2),
    ],
)
def test_only_keys_that_change_the_frames_have_it_read_again(
    make_scenario, opened, keys, settings, reads
):
    played(make_scenario(FILE))
    other = make_scenario(FILE | keys, **settings)
    frames = played(other)
    assert len(opened) == reads
    assert frames == played(other, with_tapes=False)


def test_another_content_or_version_is_read_again(make_scenario, tmp_path, opened, monkeypatch):
    scenario = make_scenario(FILE)
    played(scenario)
    (tmp_path / "a.csv").write_text(TRACE.replace("5,5", "6,5"))
    assert played(scenario)[0][-1][2] == [2, 6]
    monkeypatch.setattr(tapes, "_code_version", lambda: "next")
    played(scenario)
    assert len(opened) == 3


def test_nothing_is_kept_of_a_part_a_fault_or_a_changing_file(make_scenario, tmp_path, cache):
    scenario = make_scenario(FILE)
    played(scenario, rounds=3)
    with opening(scenario) as traffic:
        list(traffic)
        (tmp_path / "a.csv").write_text(TRACE + "3,a,far,0,1\n")
        traffic.end()
    with pytest.raises(TrafficError):
        played(scenario)
    assert list(cache.iterdir()) == []


def test_a_run_without_ground_truth_leaves_no_positions(make_scenario, cache):
    assert survey(make_scenario(FILE, record={"truth": False}), math.inf).complete
    assert not cache.parent.exists()


@pytest.mark.parametrize("damage", [lambda it: it[:-9], lambda it: b"", lambda it: b"0" + it[1:]])
def test_a_damaged_tape_is_made_again(make_scenario, cache, opened, damage):
    frames = played(scenario := make_scenario(FILE))
    (tape,) = cache.iterdir()
    tape.write_bytes(damage(tape.read_bytes()))
    assert played(scenario) == played(scenario) == frames
    assert len(opened) == 2


def test_runs_at_one_time_do_not_disturb_each_other(make_scenario, cache):
    scenario = make_scenario(FILE)
    with opening(scenario) as first:
        first.step()
        frames, _ = played(scenario)
        with opening(scenario) as second:
            shutil.rmtree(cache)
            assert len(list(first)) + 1 == len(list(second)) == len(frames)
            assert first.end() == second.end() == []


def test_the_cache_keeps_its_limits(make_scenario, cache, opened, monkeypatch):
    monkeypatch.setattr(caches, "_MOST_FILES", 2)
    for rate_hz in (1.0, 2.0, 4.0):
        played(make_scenario(FILE, rate_hz))
    assert len(list(cache.iterdir())) == 2
    monkeypatch.setattr(tapes, "_MOST_BYTES", 1000)
    scenario = make_scenario(FILE)
    assert played(scenario) == played(scenario)
    assert (len(opened), len(list(cache.iterdir()))) == (5, 1)


@pytest.fixture
def town(checkout, tmp_path):
    shutil.copytree(checkout / "config/towns/crossroads", tmp_path / "town")
    return {"source": "sumo", "path": "town", "start_s": 100, "step_s": 1}


def test_sumo_has_the_same_trips_also_if_the_run_is_cut_short(make_scenario, town, opened):
    scenario = make_scenario(town, 1.0, duration_s=30)
    whole, part = played(scenario), played(scenario, 15, with_tapes=False)
    assert 0 < len(part[1]) < len(whole[1])
    assert (played(scenario), played(scenario, 15)) == (whole, part)
    assert len(opened) == 2


def test_sumos_tape_depends_on_the_seed_and_on_every_file(make_scenario, town, tmp_path):
    def recipe(**settings):
        scenario = make_scenario(town, **settings)
        (entry := scenario.sources["traffic"]).find_files()
        return sources._recipe(entry, scenario)

    first, routes = recipe(), tmp_path / "town/crossroads.rou.xml"
    assert first == recipe() != recipe(seed=9)
    routes.write_text(routes.read_text() + "\n")
    assert recipe() not in (first, None)
    routes.write_text(routes.read_text().replace("</routes>", '<a file="more.xml"/></routes>'))
    assert recipe() is None


def test_the_log_of_a_bag_that_is_still_recorded_is_among_its_inputs(make_scenario, tmp_path):
    for name in ("bag_0.db3", "bag_0.db3-wal"):
        (tmp_path / name).touch()
    entry = make_scenario({"source": "bag", "path": "bag_0.db3"}).traffic
    assert [file.name for file in sources.files_of(entry)] == ["bag_0.db3", "bag_0.db3-wal"]
