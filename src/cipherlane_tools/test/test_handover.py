# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import hashlib
import os
import re
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from command_line import CHECKOUT

from cipherlane_tools.errors import UserError
from cipherlane_tools.handover import inputs, versions
from cipherlane_tools.locate import config_dir
from cipherlane_tools.prepare import prepare_run
from cipherlane_tools.scenarios import load_scenario
from cipherlane_traffic import digests

TRACE = "time,id,x,y,speed\n0,a,0,0,0\n1,a,0,0,0\n"


@pytest.fixture
def prepared(needs, tmp_path, monkeypatch):
    """Gives the folder of a run of this traffic, which has not started."""
    needs("cipherlane_host")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("OMP_NUM_THREADS", "1")

    def prepare(traffic):
        scenario = {
            "traffic": traffic,
            "rsus": [{"name": "a", "position": [0, 0]}],
            "duration_s": 1,
        }
        with closing(prepare_run(scenario, runtime="sim", out=Path("out"))) as run:
            return run

    return prepare


def test_a_large_file_is_read_once_until_it_changes(tmp_path, monkeypatch):
    monkeypatch.setenv("CIPHERLANE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(digests, "_REMEMBER_FROM_BYTES", 2)
    read, sha256 = [], digests.sha256
    monkeypatch.setattr(digests, "sha256", lambda files: read.append(files) or sha256(files))
    for time_s, data in enumerate((b"one", b"two")):
        (file := tmp_path / "trace").write_bytes(data)
        os.utime(file, (time_s, time_s))
        assert (
            digests.digest_of(file) == digests.digest_of(file) == hashlib.sha256(data).hexdigest()
        )
    assert len(read) == 2


def test_only_a_small_entry_is_copied_with_its_side_files(prepared, monkeypatch):
    monkeypatch.setattr(inputs, "MOST_COPIED_BYTES", 100)
    Path("01_tracks.csv").write_text(TRACE)
    Path("01_tracksMeta.csv").write_text("id,class\na,car\n")
    Path("large.csv").write_text(TRACE + "".join(f"{n},a,0,0,0\n" for n in range(2, 20)))
    run = prepared([{"source": "file", "path": name} for name in ("01_tracks.csv", "large.csv")])
    copies = sorted(map(str, Path("out").glob("inputs/*/*")))
    assert copies == ["out/inputs/0/01_tracks.csv", "out/inputs/0/01_tracksMeta.csv"]

    Path("01_tracks.csv").unlink()
    Path("large.csv").rename("elsewhere.csv")
    with pytest.raises(UserError, match=r"traffic\.1: .*large\.csv is missing.*traffic\.1\.path"):
        load_scenario("out")
    found = load_scenario("out", ["traffic.1.path=elsewhere.csv"]).traffic
    assert [entry.path for entry in found] == [
        [Path(it).resolve()] for it in (copies[0], "elsewhere.csv")
    ]
    run.abandon()
    assert not Path("out").exists()


def test_a_trace_that_a_folder_has_gained_is_not_played(prepared):
    Path("a.csv").write_text(TRACE)
    prepared({"source": "file", "path": "."})
    Path("b.csv").write_text(TRACE)
    assert load_scenario("out").traffic.path == [Path("out/inputs/0").resolve()]


def test_a_file_whose_name_is_not_text_does_not_stop_a_run(prepared):
    Path(os.fsdecode(b"stra\xdfe.csv")).write_text(TRACE)
    assert prepared({"source": "file", "path": "."}).scenario.derived.inputs == [{}]


def test_a_copy_that_names_a_lost_file_by_its_absolute_path_is_refused(prepared):
    town = shutil.copytree(config_dir() / "towns/corridor", Path("town").absolute())
    config = town / "corridor.sumocfg"
    config.write_text(config.read_text().replace('"corridor.net', f'"{town}/corridor.net'))
    prepared({"source": "sumo", "path": "town"})
    shutil.rmtree(town)
    with pytest.raises(UserError, match=r"cannot stand in: .* read .*/town/corridor\.net\.xml"):
        load_scenario("out")


def test_the_version_of_ns3_is_that_of_the_pinned_wheel(needs):
    needs("cipherlane_ns3")
    pins = (CHECKOUT / "src/cipherlane_ns3/requirements.txt").read_text()
    found = versions.versions(load_scenario("profiles", ["link.radio=80211p"]))
    assert found == {"ns3": re.search(r"ns3==(\d+\.\d+)", pins)[1]}
