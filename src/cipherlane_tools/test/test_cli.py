# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The commands, with stand-ins for the programs that they start and for the analysis."""

import json
import signal
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

import cipherlane_tools
from cipherlane_scenario import read_resolved
from cipherlane_tools import runtimes
from cipherlane_tools.cli import main

# Run here and in child processes. The summary tells which roles had stopped when it was written.
STAND_INS = """
import json, os, types
import cipherlane_tools.analysis  # now, or importing it would replace the stand-in

def write_outputs(bags, out, **options):
    events = [json.loads(line) for line in open(os.environ["EVENTS"])]
    summary = {
        "sums": {"checked": 9, "wrong": int(os.environ.get("WRONG", 0))},
        "bags": [str(bag) for bag in bags],
        "stopped": [entry["role"] for entry in events if entry["event"] != "start"],
    }
    out.mkdir(parents=True, exist_ok=True)
    (out / "summary.json").write_text(json.dumps(summary))
    return summary

analysis = types.SimpleNamespace(write_outputs=write_outputs, headline=lambda _: "The headline")
conductor = lambda words, _: os.execlp("cipherlane_host", "cipherlane_host", "traffic", *words)
"""
DRIVER = f"""{STAND_INS}
import sys, cipherlane_tools.cli, cipherlane_tools.runtimes
cipherlane_tools.analysis, cipherlane_tools.runtimes.run_conductor = analysis, conductor
sys.exit(cipherlane_tools.cli.main())
"""
RUN = ["run", "s.yaml", "--out", "out"]
ALL_STARTS = 7  # describe, keys, the recorder, three roles and the traffic
ENDS = {"traffic": {"after_starts": ALL_STARTS, "exit": 0}}


@pytest.fixture(autouse=True)
def stand_ins(install, write_scenario, monkeypatch):
    write_scenario()
    made = {}
    exec(STAND_INS, made)
    monkeypatch.setattr(cipherlane_tools, "analysis", made["analysis"], raising=False)
    monkeypatch.setattr(runtimes, "run_conductor", made["conductor"])


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)


def survivors(install):
    def alive(pid):
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
        except OSError:
            return False

    return [entry["role"] for entry in install.events("start") if alive(entry["pid"])]


@contextmanager
def running(install, arguments, starts):
    with subprocess.Popen([sys.executable, "-c", DRIVER, *arguments]) as process:
        try:
            wait_until(lambda: len(install.events("start")) >= starts)
            yield process
        finally:
            process.kill()


def summary():
    return json.loads(Path("out/summary.json").read_text())


def test_the_end_of_the_traffic_stops_the_roles_and_then_the_recorder(install, capfd):
    install.play(ENDS | {"tmc": {"stderr": "a remark\n"}})
    assert main(RUN) == 0
    assert sorted(summary()["stopped"][:-1]) == ["fleet", "rsu main", "tmc"]
    assert summary()["stopped"][-1] == "recorder"
    assert {entry["threads"] for entry in install.events()} == {"1"}
    assert list(install.temp.iterdir()) == []
    printed = capfd.readouterr()
    assert "Running on udp, since ROS 2 Humble is not sourced." in printed.out
    assert "The headline" in printed.out
    assert str(Path("out/report.html").absolute()) in printed.out
    assert printed.err == "a remark\n"


def test_the_users_thread_count_is_kept(install, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "4")
    install.play(ENDS)
    assert main(RUN) == 0
    assert {entry["threads"] for entry in install.events()} == {"4"}


def test_the_bus_fits_a_socket_address_under_a_long_temp_dir(install, monkeypatch):
    (long := install.temp / ("x" * 120)).mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(long))
    install.play(ENDS)
    assert main(RUN) == 0
    bus = Path(install.events("start")[-1]["arguments"][-1])
    assert bus.name == "bus"
    assert len(str(bus)) < 108
    assert not bus.parent.exists()


@pytest.mark.parametrize(
    ("role", "play", "status", "message"),
    [
        ("rsu main", {"exit": 1, "stderr": "error: port in use\n"}, 1, "RSU main: port in use"),
        ("traffic", {"exit": 2, "stderr": "error: bad row"}, 2, "traffic: bad row"),
        ("tmc", {"exit": 0}, 1, "tmc exited with status 0 before the run was over"),
        ("fleet", {"signal": 9}, 1, "fleet was ended by signal 9 (Killed) before the run was over"),
    ],
)
def test_a_role_that_dies_ends_the_run_with_its_message(
    install, capfd, role, play, status, message
):
    install.play({role: play | {"after_starts": ALL_STARTS}})
    assert main(RUN) == status
    assert capfd.readouterr().err == f"error: {message}\n"
    assert summary()["stopped"][-1] == "recorder"
    assert survivors(install) == []


def test_no_role_starts_if_the_recorder_fails(install, capfd):
    install.play({"recorder": {"exit": 1, "stderr": "error: disk full\n"}})
    assert main(RUN) == 1
    assert capfd.readouterr().err == "error: recorder: disk full\n"
    assert install.roles("start") == ["describe", "keys", "recorder"]


def test_a_role_that_will_not_stop_is_killed(install, monkeypatch, capfd):
    monkeypatch.setattr(runtimes, "_ROLE_GRACE_S", 0.2)
    install.play(ENDS | {"tmc": {"deaf": True}})
    assert main(RUN) == 1
    assert capfd.readouterr().err == "error: tmc did not stop when asked, and was killed\n"
    assert survivors(install) == []


def test_a_wrong_round_fails_the_run(install, monkeypatch, capfd):
    monkeypatch.setenv("WRONG", "2")
    install.play(ENDS)
    assert main(RUN) == 1
    assert capfd.readouterr().err == "error: 2 of 9 checked rounds have a wrong sum\n"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_everything_and_keeps_the_results(install, number):
    with running(install, RUN, ALL_STARTS) as process:
        process.send_signal(number)
        assert process.wait(60) == 128 + number
    assert len(summary()["stopped"]) == 5
    assert summary()["stopped"][-1] == "recorder"
    assert list(install.temp.iterdir()) == []


def test_a_signal_while_keys_are_made_leaves_nothing(install):
    install.play({"keys": {"after_starts": 99}})
    with running(install, RUN, 2) as process:
        process.terminate()
        assert process.wait(60) == 128 + signal.SIGTERM
    wait_until(lambda: not survivors(install))
    assert list(Path().iterdir()) == [Path("s.yaml")]
    assert list(install.temp.iterdir()) == []


def test_a_killed_supervisor_leaves_no_orphans_and_a_closed_bag(install):
    install.play({"fleet": {"deaf": True}})
    with running(install, RUN, ALL_STARTS) as process:
        process.kill()
    wait_until(lambda: not survivors(install))
    assert install.roles("SIGTERM") == ["recorder"]


def lone(role):
    assert main(["keys", "make", "s.yaml", "--out", "keys"]) == 0
    hosts = "hosts={tmc: '127.0.0.1:4000', main: '127.0.0.1:4001'}"
    return [*RUN, "--role", role, "--set", hosts, "--set", "keys.dir=keys"]


def test_a_lone_rsu_runs_with_its_own_recorder_until_it_is_stopped(install):
    with running(install, lone("main"), 5) as process:
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 0
    assert summary()["stopped"] == ["rsu main", "recorder"]


def test_a_lone_fleet_brings_the_traffic(install):
    install.play({"traffic": {"after_starts": 6, "exit": 0}})
    assert main(lone("fleet")) == 0
    [traffic] = [entry for entry in install.events() if entry["role"] == "traffic"]
    assert traffic["arguments"][-2:] == ["--role", "fleet"]
    assert summary()["stopped"] == ["fleet", "recorder"]


def test_sim_reads_the_traffic_from_a_pipe(install):
    install.play({"traffic": {"exit": 0, "stdout": "frames"}})
    assert main([*RUN, "--runtime", "sim"]) == 0
    assert Path("out/bag/input").read_text() == "frames"


@pytest.mark.parametrize("role", ["sim", "traffic"])
def test_a_failure_at_either_end_of_the_pipe_fails_the_sim(install, capfd, role):
    install.play({role: {"exit": 2, "stderr": "error: no good\n"}})
    assert main([*RUN, "--runtime", "sim"]) == 2
    assert capfd.readouterr().err == f"error: {role}: no good\n"
    assert survivors(install) == []


@pytest.mark.parametrize(("launch_status", "wrong", "status"), [(0, 0, 0), (0, 1, 1), (1, 0, 1)])
def test_ros_is_the_default_where_it_is_found(install, launch_status, wrong, status):
    install.add_ros()
    written = {"out/summary.json": json.dumps({"sums": {"checked": 9, "wrong": wrong}})}
    install.play({"launch": {"exit": launch_status, "writes": written}})
    overrides = ["rsus.0.name=St. Mary's $HOME", "seed=2"]
    assert main([*RUN, "--set", overrides[0], "--set", overrides[1]]) == status
    launch = ["cipherlane_bringup", "scenario.launch.py", f"prepared:={Path.cwd()}/out"]
    assert install.events()[-1]["arguments"] == launch
    assert read_resolved(Path("out/scenario.yaml")).rsus[0].name == "St. Mary's $HOME"
    assert install.roles("start") == ["describe", "keys", "launch"]
    assert list(install.temp.iterdir()) == []


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL])
def test_launch_is_always_stopped_with_sigint(install, number):
    install.add_ros()
    with running(install, RUN, 3) as process:
        process.send_signal(number)
        wait_until(lambda: not survivors(install))
    assert install.roles("SIGINT") == ["launch"]


@pytest.mark.parametrize("runtime", runtimes.RUNTIMES)
def test_bad_input_is_one_line_and_status_2_on_every_runtime(install, capfd, runtime):
    install.add_ros()
    install.play({"describe": {"exit": 2, "stderr": "error: reporting.capacity: overflows\n"}})
    assert main([*RUN, "--runtime", runtime]) == 2
    assert tuple(capfd.readouterr()) == ("", "error: s.yaml: reporting.capacity: overflows\n")
    assert list(Path().iterdir()) == [Path("s.yaml")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (
            ["--runtime", "ros"],
            "--runtime ros: ROS 2 Humble is not sourced; udp and sim need no ROS",
        ),
        (
            ["--runtime", "sim", "--role", "tmc"],
            "--role needs the runtime ros or udp; sim runs all stations in one process",
        ),
    ],
)
def test_a_runtime_that_cannot_do_it_says_so(capfd, arguments, message):
    assert main([*RUN, *arguments]) == 2
    assert capfd.readouterr().err == f"error: {message}\n"


def test_a_missing_program_says_how_to_get_it(install, capfd):
    install.program.unlink()
    assert main(RUN) == 2
    assert capfd.readouterr().err == (
        "error: cipherlane_host is not on PATH; start through ./cipherlane, or source "
        "install/setup.bash\n"
    )


def test_report_writes_to_a_new_folder_and_never_overwrites(capfd):
    assert main(["report", "a", "b"]) == 0
    [folder] = Path("runs").iterdir()
    assert json.loads((folder / "summary.json").read_text())["bags"] == ["a", "b"]
    assert main(["report", "a", "--out", str(folder)]) == 2
    assert "is never overwritten" in capfd.readouterr().err


def test_keys_make_says_which_files_each_role_needs(capfd):
    assert main(["keys", "make", "s.yaml", "--out", "k", "--set", "keys.guests=[ego]"]) == 0
    assert Path("k").stat().st_mode & 0o777 == 0o700
    assert (
        "  tmc    trust.pub tmc.key\n"
        "  main   trust.pub he.pub rsu-main.key\n"
        "  fleet  trust.pub fleet.key\n"
        "  ego    trust.pub vehicle-ego.key\n"
    ) in capfd.readouterr().out
    assert main(["keys", "make", "s.yaml", "--out", "k"]) == 2


def test_keys_make_leaves_no_half_of_a_set(install):
    install.play({"keys": {"exit": 1}})
    assert main(["keys", "make", "s.yaml", "--out", "k"]) == 1
    assert not Path("k").exists()


def test_keys_inspect_and_revoke_go_to_the_host(install, capfd):
    install.play(
        {
            "inspect": {"exit": 0, "stdout": "kind: trust\n"},
            "revoke": {"exit": 2, "stderr": "error: no such serial\n"},
        }
    )
    assert main(["keys", "inspect", "a", "b"]) == 0
    assert main(["keys", "revoke", "k", "17"]) == 2
    assert install.events()[-1]["arguments"] == [f"{Path.cwd()}/k", "17"]
    assert tuple(capfd.readouterr()) == (
        "--- # 'a'\nkind: trust\n--- # 'b'\nkind: trust\n",
        "error: no such serial\n",
    )


@pytest.mark.parametrize(("serial", "warned"), [("170", False), ("17", True)])
def test_revoking_a_serial_that_no_file_has_is_warned_about(install, capfd, serial, warned):
    Path("tmc.key").touch()
    install.play({"revoke": {"exit": 0}, "inspect": {"exit": 0, "stdout": "- {serial: 170}"}})
    assert main(["keys", "revoke", ".", serial]) == 0
    assert ("check it for a typo" in capfd.readouterr().err) == warned


def test_starting_imports_no_plotting_or_data_frames():
    code = "import sys, cipherlane_tools.cli; print({'matplotlib', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
