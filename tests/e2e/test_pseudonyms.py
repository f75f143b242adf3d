# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Every vehicle gets a pseudonym, or the run says why not."""

import sys

import pytest

RUSH = 40
# The command line on a machine so slow that its survey gets no further than the first frame.
SLOW_MACHINE = """
import runpy
from cipherlane_tools import forecast
survey = forecast.survey
forecast.survey = lambda values, budget_s, watch: survey(values, budget_s * (budget_s >= 60), watch)
runpy.run_module("cipherlane_tools", run_name="__main__")
"""


@pytest.fixture
def late_rush(cli):
    """Three cars for 2 s, and then forty others."""
    rows = [f"{t},early{i},{t},{i},1" for t in range(3) for i in range(3)]
    rows += [f"{t},late{i},{t},{i},1" for t in range(6, 9) for i in range(RUSH)]
    (cli.folder / "trace.csv").write_text("\n".join(["time,id,x,y,speed", *rows]))
    return cli.write(
        {
            "traffic": {"source": "file", "path": "trace.csv"},
            "rsus": [{"name": "r", "position": [0, 0]}],
            "reporting": {"rate_hz": 1, "deadline_ms": 2000, "join_ahead_s": 3},
        }
    )


def on_a_slow_machine(cli, *arguments, out):
    command = (sys.executable, "-c", SLOW_MACHINE, *arguments, "--out", out)
    return cli.start_program(*command, out=cli.folder / out).wait()


def counts(run):
    return [int(row["count"]) for row in run.zones if int(row["count"])]


def reused(run):
    fleet = [s for s in run.messages["/cipherlane/status"] if s.role == "fleet"]
    return next(c.value for c in fleet[-1].counters if c.name == "pseudonyms_reused")


def test_a_rush_that_the_survey_missed_is_counted_under_new_pseudonyms(cli, late_rush):
    run = on_a_slow_machine(cli, "run", late_rush, "--runtime", "sim", out="out")
    assert counts(run) == [3] * 3 + [RUSH] * 3
    assert reused(run) == 0


@pytest.mark.parametrize("runtime", ["sim", "udp"])
def test_a_run_issues_more_pseudonyms_than_it_made_ahead(cli, late_rush, runtime):
    run = cli.run(late_rush, {"keys.pseudonyms": 1}, runtime=runtime)
    assert counts(run)[-1] == RUSH
    assert reused(run) == 0


def test_stored_keys_provide_for_all_of_the_traffic_on_any_machine(cli, late_rush):
    made = on_a_slow_machine(cli, "keys", "make", late_rush, out="keys")
    assert "Making keys and 55 pseudonyms" in made.stdout


def test_stored_keys_that_are_too_few_end_the_run(cli, late_rush):
    cli.start("keys", "make", late_rush, settings={"keys.pseudonyms": 5}, out="keys").wait()
    run = cli.start_run(late_rush, {"keys.dir": "keys"}, runtime="udp")
    assert run.process.wait() != 0
    assert "keys.dir has too few pseudonyms for RSU 'r'" in run.stderr
    assert run.summary["deadline"]["met"] is False


def test_sim_keeps_its_throwaway_keys_and_makes_damaged_ones_again(cli, late_rush):
    cli.env |= {"CIPHERLANE_CACHE": str(cli.folder / "cache"), "CIPHERLANE_THREADS": "1"}

    def pool_after_a_run():
        assert counts(cli.run(late_rush))[-1] == RUSH
        return {file: file.read_bytes() for file in cli.folder.glob("cache/throwaway-keys/*")}

    first = pool_after_a_run()
    assert len(first) == 3
    assert {file.stat().st_mode & 0o777 for file in first} == {0o600}
    assert pool_after_a_run() == first

    damaged = min(first)
    damaged.write_bytes(first[damaged][:5000])
    again = pool_after_a_run()
    assert [file for file in first if again[file] != first[file]] == [damaged]
    assert len(again[damaged]) == len(first[damaged])


def test_without_a_handshake_no_pseudonym_gets_a_key(cli):
    cli.env["CIPHERLANE_CACHE"] = str(cli.folder / "cache")
    summary = cli.run("trace", {"handshake.suite": "none", "duration_s": 5}).summary
    assert summary["coverage"] == 1
    assert not list(cli.folder.glob("cache/throwaway-keys/*"))


def test_a_run_in_real_time_has_no_throwaway_keys(cli):
    cli.env["CIPHERLANE_CACHE"] = str(cli.folder / "cache")
    cli.run("synthetic", {"traffic.vehicles": 5, "duration_s": 1}, runtime="udp")
    assert not (cli.folder / "cache/throwaway-keys").exists()
