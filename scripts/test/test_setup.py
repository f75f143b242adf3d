# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""./cipherlane in a small checkout, with stand-ins for apt, sudo, pip and colcon."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parents[2]
PYTHON = f"""
[[ $2 != */colcon_build.py ]] || exec '{sys.executable}' "$@"
echo "$*" >>"$CALLS"
case $* in
  *"-m colcon"*) [[ ! -e $CALLS.fail ]] && mkdir -p install && touch install/local_setup.bash ;;
  *"-m cipherlane_tools"*) printf '%s\\n' "${{@:3}}" "$CIPHERLANE_RUNS" "$PATH" ;;
esac
"""
SYSTEM_PYTHON = """
if [[ $1 == --version ]]; then echo Python 3.10.12; exit; fi
mkdir -p "${*: -1}/bin" && cp "$(dirname "$0")/venv-python" "${*: -1}/bin/python"
"""


class Machine:
    def __init__(self, root):
        self.root, self.checkout = root, root / "my checkout"
        for name in ("scripts", "requirements"):
            shutil.copytree(CHECKOUT / name, self.checkout / name)
        shutil.copy(CHECKOUT / "cipherlane", self.checkout)
        (root / "link").symlink_to(self.checkout / "cipherlane")
        for name in ("bags/a", "config/demo.yaml", "launch/a.py", "src/cipherlane_core/a.cpp"):
            self.write(name)
        self.write("src/cipherlane_tools/cipherlane_tools/commands/run.py")

        (root / "bin").mkdir()
        self.program("dpkg-query", "echo 'install ok installed;'")
        self.program("venv-python", PYTHON)
        self.program("system-python", SYSTEM_PYTHON)
        for name in ("apt-get", "sudo", "cargo"):
            self.program(name, f'echo "{name} $*" >>"$CALLS"')
        with (self.checkout / "scripts/venv.sh").open("a") as file:
            file.write(f"system_python='{root}/bin/system-python'\n")
        self.environment = {
            "PATH": f"{root}/bin:/usr/bin:/bin",
            "HOME": str(root),
            "CALLS": str(root / "calls"),
            "CIPHERLANE_ROS": "off",
        }

    def write(self, name, text=""):
        (self.checkout / name).parent.mkdir(parents=True, exist_ok=True)
        (self.checkout / name).write_text(text)

    def program(self, name, body):
        (self.root / "bin" / name).write_text(f"#!/bin/bash\n{body}\n")
        (self.root / "bin" / name).chmod(0o755)

    def run(self, *arguments):
        """The finished process, with what it asked of the stand-ins in `calls`."""
        (self.root / "calls").write_text("")
        done = subprocess.run(
            [self.root / "link", *arguments],
            cwd="/",
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
        )
        done.calls = (self.root / "calls").read_text()
        return done


@pytest.fixture
def machine(tmp_path):
    return Machine(tmp_path)


@pytest.mark.parametrize("arguments", [[], ["--help"], ["demo", "--help"], ["test", "-h"]])
def test_help_needs_no_build(machine, arguments):
    done = machine.run(*arguments)
    assert (done.returncode, done.calls) == (0, "")
    assert "./cipherlane demo" in done.stdout


def test_a_mistyped_command_is_refused_before_any_work(machine):
    done = machine.run("dmeo")
    assert (done.returncode, done.calls) == (2, "")
    assert "unknown command 'dmeo'" in done.stderr


def test_demo_builds_once_and_hands_over_its_arguments(machine):
    first, second = machine.run("demo"), machine.run("demo", "--out", "a b")
    assert "--require-hashes" in first.calls
    assert "-DBUILD_TESTING=OFF" in first.calls
    assert (second.stderr, second.calls) == ("", "-m cipherlane_tools run demo --out a b\n")
    *arguments, runs, path = second.stdout.splitlines()
    assert arguments == ["run", "demo", "--out", "a b"]
    assert runs == f"{machine.checkout}/bags/runs"
    assert path.startswith(f"{machine.root}/.cache/cipherlane/")


def test_only_a_study_or_the_benchmark_builds_those_packages(machine):
    assert "--packages-ignore cipherlane_bench cipherlane_studies" in machine.run("demo").calls
    calls = machine.run("bench").calls
    assert "-m colcon" in calls
    assert "cipherlane_studies" not in calls
    assert machine.run("study", "schemes").calls == "-m cipherlane_tools study schemes\n"
    assert machine.run("demo").calls == "-m cipherlane_tools run demo\n"


def test_the_adapter_to_ns3_is_built_only_on_request_and_then_kept_up_to_date(machine):
    machine.program("uname", "echo x86_64")
    assert "--packages-skip cipherlane_ns3" in machine.run("bench").calls
    calls = machine.run("setup", "--ns3").calls
    assert "--packages-select cipherlane_ns3" in calls
    assert "--packages-skip" not in calls

    folder = Path(machine.run("env").stdout.strip()).parent / "install/cipherlane_ns3/bin"
    assert str(folder) in machine.run("demo").stdout.splitlines()[-1].split(":")
    folder.mkdir(parents=True)
    (folder / "cipherlane_ns3").touch(0o755)
    assert machine.run("setup", "--ns3").calls == ""
    machine.write("src/cipherlane_ns3/a.cpp")
    calls = machine.run("demo").calls
    assert "--packages-above cipherlane_ns3" in calls
    assert "--packages-skip" not in calls


def test_the_adapter_to_ns3_is_refused_on_another_processor(machine):
    machine.program("uname", "echo aarch64")
    done = machine.run("setup", "--ns3")
    assert done.returncode == 2
    assert "not for aarch64; link.radio: sidelink" in done.stderr


def test_an_edit_rebuilds_only_from_its_package_up(machine):
    machine.run("setup")
    machine.write("config/demo.yaml", "changed")
    assert "--packages-above cipherlane_bringup --cmake-args" in machine.run("setup").calls
    machine.write("src/cipherlane_core/__pycache__/a.pyc")
    assert machine.run("setup").calls == ""


def test_a_deleted_file_does_not_stay_installed(machine):
    installed = Path(machine.run("env").stdout.strip()).parent / "install/cipherlane_bringup"
    installed.mkdir()
    (machine.checkout / "config/demo.yaml").unlink()
    assert "-m colcon" in machine.run("setup").calls
    assert not installed.exists()


def test_a_build_with_tests_serves_runs_too(machine):
    machine.run("setup")
    assert "-DCIPHERLANE_WERROR=ON" in machine.run("setup", "--tests").calls
    assert machine.run("setup").calls == ""


def test_a_failed_build_stops_the_command_and_is_tried_again(machine):
    (machine.root / "calls.fail").touch()
    done = machine.run("demo")
    assert done.returncode == 1
    assert "failed to build; the whole log is" in done.stderr
    assert "-m cipherlane_tools" not in done.calls
    (machine.root / "calls.fail").unlink()
    assert "-m colcon" in machine.run("demo").calls


def test_a_failed_set_up_fails_the_tests(machine):
    machine.program("venv-python", "exit 1")
    done = machine.run("test")
    assert (done.returncode, done.stdout) == (1, "0 passed, 1 failed, 0 skipped\n")


@pytest.mark.parametrize("user", [0, 1000])
def test_without_a_terminal_only_root_installs_packages(machine, user):
    machine.program("dpkg-query", "[[ $* != *' cmake' ]] && echo 'install ok installed;'")
    machine.program("id", f"echo {user}")
    done = machine.run("setup")
    if user == 0:
        assert "install --yes --no-install-recommends cmake\n" in done.calls
        assert "sudo" not in done.calls
    else:
        assert (done.returncode, done.calls) == (1, "")
        assert done.stderr.endswith("sudo apt-get install --no-install-recommends cmake\n")


@pytest.mark.parametrize(
    ("stages", "asked"), [([], False), (["ruff", "sanitizers"], True), (["fuzz", "-x"], True)]
)
def test_clang_is_asked_for_only_by_the_stages_that_need_it(machine, stages, asked):
    machine.program("dpkg-query", "[[ $* != *' clang' ]] && echo 'install ok installed;'")
    machine.program("id", "echo 0")
    assert ("--no-install-recommends clang\n" in machine.run("test", *stages).calls) == asked


def test_runs_do_not_go_to_a_checkout_that_is_gone(machine):
    script = 'source "$0" && echo "${CIPHERLANE_RUNS-unset}"'
    command = ["bash", "-c", script, machine.run("env").stdout.strip()]
    shutil.rmtree(machine.checkout)
    assert subprocess.check_output(command, env=machine.environment, text=True) == "unset\n"


def test_the_build_is_sourced_from_a_cache_with_a_space(machine):
    machine.environment["CIPHERLANE_CACHE"] = str(machine.root / "my cache")
    workspace = Path(machine.run("env").stdout.strip()).parent
    (workspace / "install/local_setup.bash").write_text(  # which, like colcon's, quotes nothing
        f'python="${{COLCON_PYTHON_EXECUTABLE:-{workspace}/venv/bin/python}}"\n'
        "$python -c 'print(\"sourced\")'\n"
    )
    done = machine.run("demo")
    assert (done.stdout.splitlines()[0], done.stderr) == ("sourced", "")


def test_another_ros_distribution_is_named_and_kept_out_of_the_way(machine):
    del machine.environment["CIPHERLANE_ROS"]
    machine.environment |= {"ROS_DISTRO": "jazzy", "AMENT_PREFIX_PATH": "/opt/ros/jazzy"}
    machine.environment["PATH"] += ":/opt/ros/jazzy/bin"
    done = machine.run("demo")
    assert "ROS 2 jazzy is sourced, but the ros runtime needs Humble" in done.stderr
    assert "cipherlane_studies cipherlane_nodes cipherlane_example" in done.calls
    assert done.stdout.endswith(":/usr/bin:/bin\n")


@pytest.mark.parametrize("given", [None, "0", "1"])
def test_sourcing_humble_for_the_user_leaves_the_reach_of_dds_as_it_was(given, tmp_path):
    if not Path("/opt/ros/humble/setup.bash").exists():
        pytest.skip("ROS 2 Humble is not installed")
    environment = {"PATH": "/usr/bin:/bin", "_cipherlane_ros": "on"}
    environment |= {f"_cipherlane_{name}": str(tmp_path) for name in ("install", "venv", "bags")}
    environment |= {"ROS_LOCALHOST_ONLY": given} if given else {}
    script = 'source "$0" && echo "$ROS_DISTRO ${ROS_LOCALHOST_ONLY-None}"'
    command = ["bash", "-c", script, CHECKOUT / "scripts/activate.sh"]
    assert subprocess.check_output(command, env=environment, text=True) == f"humble {given}\n"
