# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What happens before a run: sizing, warnings, keys and the output folder."""

import re
import time
from contextlib import closing
from pathlib import Path

import pytest
import yaml

from cipherlane_scenario.security import SIGNATURES, SUITES
from cipherlane_scenario.sources import SOURCES
from cipherlane_tools import costs
from cipherlane_tools.costs import WORK
from cipherlane_tools.errors import RunError, UserError
from cipherlane_tools.prepare import prepare_run
from cipherlane_tools.pseudonyms import for_one_run
from cipherlane_tools.scenarios import load_scenario
from cipherlane_traffic.survey import Survey

pytestmark = pytest.mark.usefixtures("install")

CHECKOUT = Path(__file__).resolve().parents[3]
WORK_NAMES = [name for names in WORK.values() for name in names]


def prepare(*overrides, runtime="udp", out="out", role=None, file="s.yaml"):
    run = prepare_run(file, runtime=runtime, overrides=overrides, out=out and Path(out), role=role)
    with closing(run):
        return run


def test_the_resolved_file_holds_the_scenario_and_what_follows_from_it(write_scenario, capsys):
    write_scenario("hosts: {tmc: '[::1]:4000'}")
    run = prepare("traffic.vehicles=200")
    assert yaml.safe_load(run.scenario_file.read_text()) == run.scenario.document()
    derived = run.scenario.derived.model_dump()
    assert derived["period_ns"] == 100_000_000
    tmc, rsu, _ = run.stations
    assert (tmc.listens.host, tmc.listens.port) == ("::1", 4000)
    assert rsu.listens.host == "127.0.0.1" and rsu.listens.port >= 20_000
    assert derived["pseudonyms"] == [201]
    assert derived["keys_from_s"] <= time.time() - 3600
    assert 200 * 60 < derived["burst_bytes"] <= 212_992  # the default of net.core.rmem_max
    assert list(derived["costs_us"]) == WORK_NAMES
    assert list(run.out.iterdir()) == [run.scenario_file]
    printed = capsys.readouterr()
    assert "Runtime    udp\n" in printed.out
    assert "profile stream, scheme bfv, a report is 60 bytes in 1 packet\n" in printed.out
    assert printed.err == ""


def test_the_kinds_of_work_are_those_of_the_core():
    header = CHECKOUT / "src/cipherlane_core/base/include/cipherlane/base/stopwatch.hpp"
    names = re.search(r"kWorkNames = \{(.*?)\}", header.read_text(), re.DOTALL)[1]
    assert re.findall(r'"(\w+)"', names) == WORK_NAMES


def test_keys_are_private_outside_the_output_and_gone_after_close(write_scenario, install):
    run = prepare_run(write_scenario(), runtime="sim", out=Path("out"))
    keys = run.scenario.derived.keys_dir
    assert (keys / "tmc.key").exists()
    assert keys.stat().st_mode & 0o777 == 0o700
    assert run.scenario.derived.keys_from_s == 946_684_800 - 3600
    run.close()
    run.close()
    assert list(install.temp.iterdir()) == []


@pytest.mark.parametrize(
    ("command", "status", "kind", "message"),
    [
        ("describe", 2, UserError, "s.yaml: reporting.capacity: too many"),
        (
            "keys",
            1,
            RunError,
            "cipherlane_host keys exited with status 1: reporting.capacity: too many",
        ),
    ],
)
def test_a_refusal_by_the_host_leaves_nothing(
    write_scenario, install, command, status, kind, message
):
    write_scenario()
    install.play({command: {"exit": status, "stderr": "error: reporting.capacity: too many\n"}})
    with pytest.raises(kind) as caught:
        prepare(out="deep/out")
    assert str(caught.value) == message
    assert list(Path().iterdir()) == [Path("s.yaml")]
    assert list(install.temp.iterdir()) == []


def test_a_bad_trace_is_refused_before_anything_is_made(write_scenario):
    write_scenario()
    Path("t.csv").write_text("time,id,x,y,speed\n0,a,east,0,1\n")
    with pytest.raises(UserError, match=r"^s\.yaml: traffic.*t\.csv.*east"):
        prepare("traffic={source: file, path: t.csv}")
    assert not Path("out").exists()


def test_only_an_empty_folder_is_used(write_scenario):
    write_scenario()
    Path("out").mkdir()
    before = prepare().scenario_file.read_text()
    with pytest.raises(UserError) as caught:
        prepare()
    assert str(caught.value) == "out: is not empty and is never overwritten; choose another --out"
    assert Path("out/scenario.yaml").read_text() == before
    with pytest.raises(UserError, match=r"s\.yaml: is not a folder; choose another --out"):
        prepare(out="s.yaml/out")


def test_default_folders_never_collide(write_scenario, monkeypatch):
    write_scenario()
    monkeypatch.setattr(time, "strftime", lambda _: "20240102-030405")
    made = [prepare(out=None).out, prepare(out=None).out]
    monkeypatch.setenv("CIPHERLANE_RUNS", "bags/runs")
    made.append(prepare(out=None).out)
    assert [str(folder.relative_to(Path.cwd())) for folder in made] == [
        "runs/s-20240102-030405",
        "runs/s-20240102-030405-2",
        "bags/runs/s-20240102-030405",
    ]


@pytest.mark.parametrize(
    ("overrides", "warning"),
    [
        (
            ["traffic={source: file, path: t.csv}"],
            'no vehicle comes in range of RSU "main" in the traffic, which spans x 5000 to 5010 '
            "and y -70 to -60",
        ),
        (
            ["reporting.capacity=4"],
            'RSU "main" has up to 5 vehicles in range, but counts no more than '
            "reporting.capacity (4)",
        ),
        (
            ["traffic.vehicles=2"],
            'RSU "main" never has reporting.min_cohort (3) vehicles in range in the traffic, so '
            "its sums will be withheld",
        ),
    ],
)
def test_traffic_that_will_disappoint_is_warned_about(write_scenario, capsys, overrides, warning):
    write_scenario()
    Path("t.csv").write_text("time,id,x,y,speed\n0,a,5000,-70,1\n1,a,5010,-60,1\n")
    prepare(*overrides)
    assert capsys.readouterr().err == f"warning: {warning}\n"


def test_an_overload_is_warned_about_with_a_rate_that_fits(write_scenario, install, capsys):
    write_scenario("encryption: {profile: paper}")
    install.play({"describe": {"packets": 100, "bytes": 137_500}})
    prepare("traffic.vehicles=100")
    assert capsys.readouterr().err == (
        "warning: 100 vehicles at 10 Hz send 1100 Mbit/s and need 133% of the 75000 packets a "
        "second that UDP carries on one machine, so reports will be lost or late; this fits: "
        "--set reporting.rate_hz=5\n"
    )


@pytest.mark.parametrize(
    ("source", "complete", "visits", "per_s", "expected"),
    [
        ("sumo", True, 9, 0, ([10], 8)),
        ("synthetic", False, 9, 0, ([10], 8)),
        ("sumo", True, 100, 2, ([10], 28)),
        ("sumo", False, 100, 2, ([118], 1000)),
        ("sumo", True, 1000, 50, ([1108], 0)),
        ("sumo", True, 1_000_000, 200, ([10_000], 1000)),
    ],
)
def test_pseudonyms_are_made_ahead_unless_a_run_can_keep_up(
    source, complete, visits, per_s, expected
):
    scenario = load_scenario("synthetic")
    scenario.traffic = SOURCES[source].model_construct(source=source)
    survey = Survey(100, complete, [9], [visits], None, [9], [per_s])
    assert for_one_run(scenario, survey) == expected
    assert for_one_run(scenario, survey, virtual_time=True) == ([1], 0)


@pytest.mark.parametrize(("second", "ahead"), [(1, 210), (4, 120), (9, 10)])
def test_an_early_rush_has_the_pseudonyms_that_the_fleet_could_not_make_in_time(second, ahead):
    early = [[9]] * second + [[209]] * (10 - second)
    survey = Survey(100, True, [209], [209], None, [9], [20], early_visits=early)
    assert for_one_run(load_scenario("synthetic"), survey)[0] == [ahead]


HOSTS = "hosts={tmc: '127.0.0.1:4000', main: '127.0.0.1:4001'}"


@pytest.mark.parametrize(
    ("role", "overrides", "message"),
    [
        ("mian", [], '--role: there is no station "mian"; did you mean main?'),
        (
            "tmc",
            ["encryption.key_holder=rsu"],
            '--role: there is no station "tmc"; nothing is sent to a TMC in it',
        ),
        ("tmc", [], "hosts: --role needs a HOST:PORT for tmc, main"),
        ("tmc", [HOSTS], "keys.dir: --role needs a folder from `cipherlane keys make`"),
        (
            "tmc",
            [HOSTS, "keys.dir=."],
            "keys.dir: {} has no readable trust.pub, which tmc needs; `cipherlane keys make` "
            "makes it",
        ),
    ],
)
def test_a_lone_role_needs_addresses_and_keys(write_scenario, role, overrides, message):
    write_scenario()
    with pytest.raises(UserError) as caught:
        prepare(*overrides, role=role)
    assert str(caught.value) == f"s.yaml: {message.format(Path.cwd())}"


def test_a_lone_role_needs_only_its_own_keys_and_keeps_them(write_scenario, install):
    write_scenario("keys: {dir: .}")
    Path("trust.pub").touch()
    Path("tmc.key").touch()
    prepare(HOSTS, role="tmc")
    assert install.roles("start") == ["describe"]
    assert Path("tmc.key").exists()


def test_the_cost_table_is_measured_for_every_row(install):
    file = install.config / "costs.yaml"
    file.unlink()
    scenario = load_scenario("synthetic", ["encryption={profile: compact, scheme: ckks-mean}"])
    with pytest.raises(UserError, match="has no costs for compact/ckks-mean, default, falcon-512"):
        costs.costs_for(scenario)
    assert costs.main([str(file)]) == 0
    table = yaml.safe_load(file.read_text())
    assert (tuple(table["suites"]), tuple(table["signatures"])) == (SUITES, SIGNATURES)
    assert costs.costs_for(scenario) == dict.fromkeys(WORK_NAMES, 1.23)
