# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from cipherlane_traffic import TrafficError, sources
from cipherlane_traffic.sumo import process as sumo_process

# A car at a steady 10 m/s, whose front is at x = 20 when it sets off.
ROUTES = """<routes>
  <vType id="steady" sigma="0" maxSpeed="10" speedDev="0"/>
  <person id="walker" depart="0"><walk edges="left0A0" arrivalPos="1"/></person>
  <trip id="car" type="steady" depart="1" from="left0A0" to="left0A0" departPos="20"
        departSpeed="10" arrivalPos="49.5"/>
</routes>"""


@pytest.fixture
def town(checkout):
    try:
        sumo_process.find_sumo()
    except TrafficError as error:
        pytest.skip(str(error))
    return checkout / "config" / "towns" / "crossroads"


@pytest.fixture
def street(town, tmp_path):
    """Writes a user's SUMO folder with extra options, and returns its traffic section."""
    folder = tmp_path / "my straße"
    folder.mkdir()
    shutil.copy(town / "crossroads.net.xml", folder / "a.net.xml")

    def write(options="", routes=ROUTES):
        (folder / "a.rou.xml").write_text(routes)
        inputs = '<net-file value="a.net.xml"/><routes value="a.rou.xml"/>'
        (folder / "a.sumocfg").write_text(f"<configuration>{inputs}{options}</configuration>")
        return {"source": "sumo", "path": str(folder)}

    return write


def test_rounds_lie_between_sumos_steps_until_the_last_vehicle_has_left(play, street):
    frames = play(street('<end value="100"/>'))
    assert list(frames) == [tenths / 10 for tenths in range(31)]
    assert frames[0.9] == {}
    assert frames[1.0] == {"car": (20, 198.4, 10)}
    assert frames[2.9] == {"car": (39, 198.4, 10)}


def test_the_configured_end_ends_the_traffic(play, street):
    assert max(play(street('<end value="00:00:02"/>'))) == 1.0


@pytest.mark.parametrize(
    ("rate_hz", "start_s", "places"),
    [
        (1.0, 1.5, {1.5: 25, 2.5: 35, 3.5: 45}),
        (1.0, 1.55, {1.55: 25.5, 2.55: 35.5, 3.55: 45.5}),
        (0.8, 1, {1: 20, 2.25: 32.5, 3.5: 45}),
    ],
)
def test_rounds_need_not_fall_on_sumo_steps(play, street, rate_hz, start_s, places):
    frames = play({**street('<step-length value="0.1"/>'), "start_s": start_s}, rate_hz=rate_hz)
    assert {time_s: frame["car"][0] for time_s, frame in frames.items()} == places


def test_a_network_takes_its_routes(play, street):
    folder = Path(street()["path"])
    paths = {"path": str(folder / "a.net.xml"), "routes": str(folder / "a.rou.xml")}
    assert play({"source": "sumo", **paths})[2.0] == {"car": (30, 198.4, 10)}


def test_the_outputs_of_a_config_neither_touch_its_folder_nor_alter_the_traffic(play, street):
    plain = play(street())
    traffic = street(
        '<additional-files value="a.add.xml"/><summary value="s.xml"/><log value="log.txt"/>'
        '<fcd-output value="f.csv"/><fcd-output.geo value="true"/><output-prefix value="run_"/>'
        '<device.fcd.probability value="0"/><verbose value="true"/>'
    )
    folder = Path(traffic["path"])
    (folder / "a.add.xml").write_text(
        '<additional><inductionLoop id="d" lane="A0B0_0" pos="5" freq="1" file="d.xml"/>'
        "</additional>"
    )
    before = set(folder.iterdir())
    assert play(traffic) == plain
    assert set(folder.iterdir()) == before


@pytest.mark.parametrize(
    ("options", "routes", "message"),
    [
        ("", ROUTES.replace('to="left0A0"', 'to="nowhere"'), "SUMO failed on .*'nowhere'"),
        ('<additional-files value="gone.xml"/>', ROUTES, "SUMO failed on .*gone.xml"),
        ('<no-such-option value="1"/>', ROUTES, "SUMO failed on .*no-such-option"),
        ("<unclosed>", ROUTES, "SUMO failed on .*unclosed"),
        ("", "<routes/>", "has no vehicles"),
    ],
    ids=["edge", "file", "option", "xml", "empty"],
)
def test_a_broken_scenario_gives_one_line(play, street, options, routes, message):
    with pytest.raises(TrafficError, match=message) as refusal:
        play(street(options, routes))
    assert "\n" not in str(refusal.value)


def test_a_start_after_the_last_vehicle_is_refused(play, street):
    with pytest.raises(TrafficError, match=r"no vehicles from 60\.0 s on"):
        play({**street(), "start_s": 60})


def test_a_system_sumo_stands_in_for_that_of_pip(monkeypatch, tmp_path):
    program = tmp_path / "bin" / "sumo"
    program.parent.mkdir()
    program.touch(0o755)
    monkeypatch.setattr(sumo_process, "find_spec", lambda _: None)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("SUMO_HOME", str(tmp_path))
    assert sumo_process.find_sumo()[0] == program
    monkeypatch.delenv("SUMO_HOME")
    with pytest.raises(TrafficError, match="SUMO is not installed"):
        sumo_process.find_sumo()
    monkeypatch.setenv("PATH", str(program.parent))
    assert sumo_process.find_sumo()[0] == program


def test_the_demo_town_is_busy_and_follows_the_seed(play, town):
    traffic = {"source": "sumo", "path": str(town), "start_s": 120}
    runs = [play(traffic, duration_s=0.1, seed=seed)[120] for seed in (1, 1, 2)]
    assert 60 <= len(runs[0]) <= 120
    assert runs[0] == runs[1] != runs[2]


def test_erlangen_matches_a_plain_run_of_sumo(play, town, outside_data, tmp_path):
    folder = outside_data / "sumo_erlangen"
    program, environment = sumo_process.find_sumo()
    options = ["--seed", "1", "--end", "20", "--precision", "6", "--fcd-output", tmp_path / "f.xml"]
    command = [program, "-c", folder / "erlangen.sumo.cfg", *options]
    subprocess.run(command, env=environment, check=True, capture_output=True)
    frames = play({"source": "sumo", "path": str(folder)}, duration_s=20)
    assert len(frames[19.9]) == 7
    assert frames == play({"source": "file", "path": "f.xml"})


def is_simulating(pid):
    try:
        return b"cipherlane_traffic.sumo.worker" in Path(f"/proc/{pid}/cmdline").read_bytes()
    except (FileNotFoundError, ProcessLookupError):
        return False


def simulating_child(parent):
    """The process id of the conductor's SUMO, once that has been started."""
    children = Path(f"/proc/{parent.pid}/task/{parent.pid}/children")
    if not children.exists():
        pytest.skip("this kernel does not list a process's children")
    give_up = time.monotonic() + 60
    while parent.poll() is None and time.monotonic() < give_up:
        for child in map(int, children.read_text().split()):
            if is_simulating(child):
                return child
        time.sleep(0.01)
    pytest.fail("the conductor started no SUMO")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_sumo_that_is_skipping_ahead_ends_with_the_conductor(
    make_scenario, start_conductor, street, stop
):
    traffic = {**street('<end value="1e9"/>'), "start_s": 9e8}
    conductor = start_conductor(make_scenario(traffic), "--stdout")
    sumo = simulating_child(conductor)
    conductor.send_signal(stop)
    give_up = time.monotonic() + 30
    while is_simulating(sumo):
        if time.monotonic() > give_up:
            os.kill(sumo, signal.SIGKILL)
            pytest.fail("SUMO outlived the conductor")
        time.sleep(0.01)
    assert conductor.communicate(timeout=30) == (b"", b"")


def test_sumo_opens_no_socket_and_its_death_is_reported(
    make_scenario, start_conductor, town, tmp_path
):
    conductor = start_conductor(make_scenario({"source": "sumo", "path": str(town)}), "--stdout")
    sumo = simulating_child(conductor)
    assert conductor.stdout.read(1)
    opened = [str(link.readlink()) for link in Path(f"/proc/{sumo}/fd").iterdir()]
    assert [target for target in opened if target.startswith("socket:")] == []
    os.kill(sumo, signal.SIGKILL)
    assert conductor.communicate(timeout=30)[1].endswith(b"killed by signal 9\n")
    assert conductor.returncode == 2
    assert list((tmp_path / "tmp").iterdir()) == []


def test_the_reporting_rate_does_not_change_the_traffic(play, street):
    edge = re.search(r'edges="([^" ]+)', ROUTES)[1]
    traffic = street("", f'<routes><flow id="f" period="3" from="{edge}" to="{edge}"/></routes>')
    slow, fast = (play(traffic, rate_hz=rate_hz, duration_s=60) for rate_hz in (1, 10))
    assert sum(map(len, slow.values())) > 100
    assert slow == {time: fast[time] for time in slow}


def test_every_moving_car_counts_with_or_without_an_fcd_device_and_no_other(play, street):
    edge = re.search(r'edges="([^" ]+)', ROUTES)[1]
    way = f'<route edges="{edge}"/>'
    routes = f"""<routes><vType id="b" vClass="bicycle"/>
        <vehicle id="bike" type="b" depart="0" departPos="90">{way}</vehicle>
        <vehicle id="parked" depart="0" departPos="stop">{way}
          <stop edge="{edge}" endPos="60" duration="99" parking="true"/></vehicle>
        <vehicle id="car" depart="0">{way}</vehicle></routes>"""
    traffic = street('<device.fcd.probability value="0"/>', routes)
    assert list(play(traffic)[3.0]) == ["car"]
    assert sorted(play(traffic | {"kinds": "all"})[3.0]) == ["bike", "car"]


def trip(name, position_m, speed_mps=10, top_mps=10):
    """A car without chance in it, on 190 m of a street whose limit is 13.89 m/s."""
    return f"""<vType id="{name}" sigma="0" speedDev="0" maxSpeed="{top_mps}" accel="2" decel="4"/>
      <trip id="{name}" type="{name}" depart="0" from="left0A0" to="left0A0"
            departPos="{position_m}" departSpeed="{speed_mps}"/>"""


@pytest.fixture
def advised(make_scenario):
    """Plays a second a round with advice by round, into {id: [(x, speed), ...]}."""

    def run(traffic, advice, duration_s):
        ways = {}
        entries = traffic if isinstance(traffic, list) else [traffic]
        for entry in (each for each in entries if each["source"] == "sumo"):
            entry["follow_advice"] = 1
        with sources.open_traffic(make_scenario(traffic, 1, duration_s=duration_s)) as player:
            for number, frame in enumerate(player):
                for name, *state in zip(frame.ids, frame.x, frame.speed, strict=True):
                    ways.setdefault(name, []).append(tuple(state))
                player.advise(advice.get(number, {}))
        return ways

    return run


def speeds(way):
    return [speed for _, speed in way]


def test_a_car_keeps_an_advised_speed_within_its_powers_until_it_is_released(advised, street):
    advice = {1: {"car": 3.0, "nobody": 1.0, "person walker": 0.0}, 5: {"car": None}}
    ways = advised(street("", f"<routes>{trip('car', 20)}</routes>"), advice, 11)
    assert speeds(ways["car"]) == [10, 10, 6, 3, 3, 3, 5, 7, 9, 10, 10]


def test_advice_never_takes_a_car_over_the_limit_or_into_the_one_ahead(advised, street):
    fast = street("", f"<routes>{trip('car', 20, top_mps=50)}</routes>")
    assert max(speeds(advised(fast, {0: {"car": 40.0}}, 8)["car"])) == 13.89
    pair = street("", f"<routes>{trip('ahead', 80, 0)}{trip('car', 20)}</routes>")
    ways = advised(pair, {0: {"ahead": 0.0, "car": 10.0}}, 20)
    assert ways["ahead"][-1] == (80, 0)
    assert ways["car"][-1] == pytest.approx((80 - 5 - 2.5, 0), abs=0.01)


def test_a_slow_driver_speeds_up_to_the_advice_and_then_drives_as_before(advised, street):
    slow = trip("car", 20, top_mps=50).replace('speedDev="0"', 'speedDev="0" speedFactor="0.72"')
    ways = advised(street("", f"<routes>{slow}</routes>"), {0: {"car": 12.0}, 3: {"car": None}}, 6)
    assert speeds(ways["car"]) == pytest.approx([10, 12, 12, 12, 10, 10], abs=0.01)


def test_advice_of_the_limit_slows_no_fast_driver(advised, street):
    fast = trip("car", 20, 15, 50).replace('speedDev="0"', 'speedDev="0" speedFactor="1.08"')
    ways = advised(street("", f"<routes>{fast}</routes>"), {0: {"car": 13.9}}, 4)
    assert speeds(ways["car"]) == pytest.approx([15] * 4, abs=0.01)


def test_the_mesoscopic_model_cannot_follow_advice(advised, street):
    with pytest.raises(TrafficError, match="mesoscopic") as refusal:
        advised(street('<mesosim value="true"/>', f"<routes>{trip('car', 20)}</routes>"), {}, 2)
    assert refusal.value.key == "traffic.follow_advice"


@pytest.mark.parametrize(
    "emission_class", ["HBEFA4/PC_petrol_Euro-4", "HBEFA4/PC_diesel_Euro-5", "HBEFA2/P_7_7"]
)
def test_a_trips_fuel_is_in_grams_even_where_a_field_takes_it_in_ml(
    make_scenario, street, emission_class
):
    car = trip("car", 20).replace("sigma=", f'emissionClass="{emission_class}" sigma=')

    def fuel_g(fields):
        traffic = street("", f"<routes>{car}</routes>")
        with sources.open_traffic(
            make_scenario(traffic, 1, reporting={"fields": fields})
        ) as player:
            assert len(list(player)) > 10
            (ended,) = player.end()
        return ended.fuel_g

    assert 5 < fuel_g([]) == pytest.approx(fuel_g([{"name": "fuel_ml_s", "max": 99}]), rel=2e-3)


def test_an_advised_car_waits_at_a_red_light(advised, street):
    routes = trip("car", 100).replace('to="left0A0"', 'to="A0B0"')
    ways = advised(street("", f"<routes>{routes}</routes>"), {0: {"car": 10.0}}, 30)
    (x, speed), (later_x, _) = ways["car"][18], ways["car"][-1]
    assert (speed, 190 < x < 192.8, later_x > 210) == (0, True, True)


def test_a_list_gives_advice_to_the_entry_that_has_the_vehicle(advised, street):
    sumo = street("", f"<routes>{trip('car', 20)}</routes>")
    ways = advised([{"source": "synthetic", "vehicles": 1}, sumo, sumo], {0: {"2/car": 7.0}}, 3)
    assert (speeds(ways["1/car"]), speeds(ways["2/car"])) == ([10, 10, 10], [10, 7, 7])
