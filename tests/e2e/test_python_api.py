# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Programs of a user's own, which import `run`."""

import json
import sys

import pytest
from command_line import Results

START = """
import json, sys
from cipherlane_tools import RunError, UserError, run

ZONES = [
    {"name": "west", "polygon": [[-400, -7], [0, -7], [0, 0], [-400, 0]]},
    {"name": "back", "polygon": [[-400, 0], [0, 0], [0, 7], [-400, 7]]},
]
CHANGES = {
    "duration_s": 12,
    "traffic.equipped": 1,
    "traffic.start_s": 150,
    "applications": {},
    "reporting": {"rate_hz": 2, "min_cohort": 1},
    "rsus": [{"name": "a", "position": [-200, 0], "range_m": 210, "zones": ZONES}],
}
"""


def start(cli, script, *arguments):
    (cli.folder / "script.py").write_text(START + script)
    return cli.start_program(sys.executable, "script.py", *arguments)


def printed(command):
    return json.loads(command.wait().stdout.splitlines()[-1])


SLOW_DOWN = """
seen = []

def slow_down(result, tmc):
    seen.append([result.time_s, result.zones["back"].count, result.zones["back"].mean_speed_mps])
    tmc.advise("a", "back", speed_mps=3)

changes = CHANGES | {"traffic.start_s": 190}
done = run("corridor", set=changes, runtime=sys.argv[1], on_result=slow_down, out=sys.argv[2])
zones = done.zones.query("zone == 'back'")[["time_s", "count", "mean_speed_mps"]]
print(json.dumps({"seen": seen, "published": zones.values.tolist()}))
"""


@pytest.mark.parametrize("runtime", ["sim", "udp"])
def test_a_function_sees_each_result_and_drivers_follow_its_advice(cli, runtime):
    found = printed(start(cli, SLOW_DOWN, runtime, "out"))
    assert found["seen"] == [pytest.approx(row, nan_ok=True) for row in found["published"]]
    assert found["seen"][0][2] > 10
    assert found["seen"][-1][2] == 3
    run = Results(cli.folder / "out")
    assert len(run.messages["/cipherlane/speed_advice"]) >= len(found["seen"]) - 1
    assert run.summary["complete"]


def test_time_waits_for_the_function_so_a_run_repeats(cli):
    slow = SLOW_DOWN.replace("    tmc.advise", "    __import__('time').sleep(0.1)\n    tmc.advise")
    assert printed(start(cli, SLOW_DOWN, "sim", "a")) == printed(start(cli, slow, "sim", "b"))


def advised_at(folder):
    """The traffic's times in which some vehicle had advice."""
    messages = Results(folder).messages
    times_s = {each.round: each.time_s for each in messages["/cipherlane/traffic_clock"]}
    return sorted(times_s[each.round] for each in messages["/cipherlane/truth/advised_speeds"])


@pytest.mark.parametrize(
    ("settings", "advice", "first", "last"),
    [
        ({}, "{151: [3, 4]}", 151.5, 155),
        ({}, "{151: [3]}", 151.5, 161),
        ({}, "{151: [3], 153: [None]}", 151.5, 153),
        ({"backhaul.delay_ms": 250}, "{153: [3, 4]}", 154, 157),
    ],
)
def test_advice_takes_the_time_of_its_way_and_lapses(cli, settings, advice, first, last):
    script = f"""
def once(result, tmc):
    if given := {advice}.get(result.time_s):
        tmc.advise("a", "west", *given)

run("corridor", set=CHANGES | {settings}, on_result=once, out="out")
"""
    start(cli, script).wait()
    times_s = advised_at(cli.folder / "out")
    assert (times_s[0], times_s[-1], len(times_s)) == (first, last, 2 * (last - first) + 1)


@pytest.mark.parametrize("for_s", [0.15, 0.25, 0.55, 10])
def test_advice_that_is_renewed_has_no_gaps(cli, for_s):
    script = f"""
changes = CHANGES | {{"duration_s": 4, "reporting.rate_hz": 10}}
renew = lambda _, tmc: tmc.advise("a", "west", 8, {for_s})
run("corridor", set=changes, on_result=renew, out="out")
"""
    start(cli, script).wait()
    assert advised_at(cli.folder / "out") == pytest.approx([150 + n / 10 for n in range(1, 40)])


@pytest.mark.parametrize("runtime", ["sim", "udp"])
def test_an_exception_ends_the_run_with_its_bag_whole(cli, runtime):
    script = """
def wrong(result, tmc):
    if result.time_s >= 152:
        tmc.advise("a", "wst", 3)

try:
    run("corridor", set=CHANGES, runtime=sys.argv[1], on_result=wrong, out="out")
except ValueError as error:
    print(json.dumps(str(error)))
"""
    assert "has no zone 'wst'; did you mean" in printed(start(cli, script, runtime))
    cli.wait_until_all_have_left()
    run = Results(cli.folder / "out")
    assert "on_result raised ValueError" in run.messages["/cipherlane/end"][0].cause
    assert len(run.messages["/cipherlane/results"]) >= 5
    assert (run.summary["complete"], run.summary["sums"]["wrong"]) == (False, 0)


def test_ctrl_c_is_raised_once_the_folder_is_written(cli):
    script = """
try:
    run("corridor", set=CHANGES | {"duration_s": 3000}, out="out",
        on_result=lambda *_: print("result", flush=True))
except KeyboardInterrupt:
    print(json.dumps("interrupted"))
"""
    command = start(cli, script)
    assert (
        printed(command.wait_until(lambda: "result\n" in command.stdout).press_ctrl_c())
        == "interrupted"
    )
    assert not Results(cli.folder / "out").summary["complete"]


def test_a_mapping_runs_from_the_working_folder_in_any_thread(cli):
    (cli.folder / "no.csv").write_text("time,id,x,y,speed\n0,a,0,0,1\n2,a,2,0,1\n")
    script = """
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
import numpy as np

scenario = {
    "traffic": {"source": "file", "path": Path("no.csv")},
    "rsus": [{"name": "007", "position": np.zeros(2)}],
}
changes = {"reporting.min_cohort": np.int64(1)}
done = ThreadPoolExecutor().submit(run, scenario, set=changes, out="out").result()
print(json.dumps([*{*done.zones["rsu"]}, int(done.zones["count"].sum())]))
"""
    assert printed(start(cli, script)) == ["007", 21]


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("run('demo', set={'traffic.equiped': 1})", "did you mean"),
        ("run({'traffic': {'source': 'synthetic'}})", "scenario: rsus: is required"),
        ("run('demo', runtime='ns3')", "is not one of ros, udp, sim"),
        ("run('demo', set={'seed': object})", "is no number, text, path, list or mapping"),
    ],
)
def test_bad_input_is_a_user_error(cli, call, words):
    script = f"try:\n    {call}\nexcept UserError as error:\n    print(json.dumps(str(error)))"
    assert words in printed(start(cli, script))


def test_the_example_keeps_a_zone_under_its_bound(cli, checkout):
    script = checkout / "examples/keep_under_bound.py"
    assert len([line for line in script.read_text().splitlines() if line.strip()]) <= 30
    cli.env["CIPHERLANE_RUNS"] = str(cli.folder)
    runs = [cli.start_program(sys.executable, script, *flags) for flags in ([], ["--free"])]
    held, free = (int(run.wait().stdout.split()[-1]) for run in runs)
    assert 6 < held <= 12 < 20 < free
