# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import signal
import socket
import struct
from contextlib import nullcontext
from types import SimpleNamespace

import numpy as np
import pytest

from cipherlane_records import decode
from cipherlane_traffic import TrafficError
from cipherlane_traffic.conductor import RealTime, conduct
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.player import Player
from cipherlane_traffic.records import NO_ROUND, has_no_round
from cipherlane_traffic.sources import carla

MS = 1_000_000
SYNTHETIC = {"source": "synthetic", "vehicles": 3}
ROLES = [("fleet", "fleet"), ("tmc", "tmc"), ("rsu", "main")]


class VirtualOutlet:
    """A clock that starts at 100 s, with one status every 10 ms."""

    def __init__(self, statuses, stalls_ms=(), matched_at_ms=0):
        self.now = 100_000 * MS
        self.published = []  # (milliseconds, round, traffic time)
        self._statuses = list(statuses)
        self._stalls_ms = list(stalls_ms)
        self._matched_at = matched_at_ms * MS

    def publish(self, record, cdr):
        if record == "TrafficFrame":
            frame = decode(record, cdr)
            self.published.append((self.now / MS, frame.round, frame.time_s))
            self.now += self._stalls_ms.pop(0) * MS if self._stalls_ms else 0

    def now_ns(self):
        return self.now

    def receive_statuses(self, timeout_ns):
        self.now += 10 * MS if self._statuses else timeout_ns
        return [self._statuses.pop(0)] if self._statuses else []

    def unmatched(self):
        return ["the recorder"] if self.now < self._matched_at else []

    def tell_fleet(self, record, cdr):
        return False

    def sleep_until(self, time_ns):
        self.now = max(self.now, time_ns)


class VirtualBus(VirtualOutlet):
    told = None

    def tell_fleet(self, record, cdr):
        self.told = decode(record, cdr)
        return True


@pytest.fixture
def all_ready(status):
    return [status(*role) for role in ROLES]


def run(scenario, outlet, fleet_only=False):
    conduct(scenario, outlet, RealTime(scenario, outlet, fleet_only))
    return outlet.published


def test_frames_go_out_in_mid_period_ahead_of_their_rounds(make_scenario, all_ready):
    outlet = VirtualOutlet(all_ready)
    published = run(make_scenario(SYNTHETIC, duration_s=0.3), outlet)
    assert published == [(100_050, 1011, 0), (100_150, 1012, 0.1), (100_250, 1013, 0.2)]
    assert outlet.now == (101_300 + 80 + 1200) * MS


def test_the_first_round_waits_only_until_its_vehicles_have_joined(
    make_scenario, all_ready, status
):
    news = [
        status("fleet", "fleet", vehicles=vehicles, waiting_to_join=waiting)
        for vehicles, waiting in ((0, 0), (3, 3), (3, 1), (3, 0))
    ]
    outlet = VirtualBus([*all_ready, status("vehicle", "guest", vehicles=1), *news])
    published = run(make_scenario(SYNTHETIC, duration_s=0.3), outlet)
    assert (outlet.told.round, outlet.told.ids) == (NO_ROUND, ["v0", "v1", "v2"])
    assert published == [(100_080, 1002, 0), (100_080, 1003, 0.1), (100_080, 1004, 0.2)]


@pytest.mark.parametrize("fleet_only", [False, True])
def test_vehicles_that_do_not_join_have_all_of_join_ahead_s(make_scenario, all_ready, fleet_only):
    outlet = VirtualBus(all_ready)
    ((_, first_round, _),) = run(make_scenario(SYNTHETIC, duration_s=0.1), outlet, fleet_only)
    assert first_round == 1011
    assert (outlet.told is None) == fleet_only


def test_a_frame_is_at_least_a_period_ahead(make_scenario, all_ready):
    scenario = make_scenario(SYNTHETIC, rate_hz=0.1, duration_s=30)
    published = run(scenario, VirtualOutlet(all_ready))
    assert published == [(100_030, 11, 0), (105_000, 12, 10), (115_000, 13, 20)]


def test_a_short_stall_is_made_up_for(make_scenario, all_ready, capsys):
    published = run(make_scenario(SYNTHETIC, duration_s=0.3), VirtualOutlet(all_ready, [900]))
    assert published == [(100_050, 1011, 0), (100_950, 1012, 0.1), (100_950, 1013, 0.2)]
    assert capsys.readouterr().err == ""


def test_long_stalls_move_frames_to_later_rounds_with_one_warning(make_scenario, all_ready, capsys):
    outlet = VirtualOutlet(all_ready, [2000, 2000])
    published = run(make_scenario(SYNTHETIC, duration_s=0.3), outlet)
    assert published == [(100_050, 1011, 0), (102_050, 1031, 0.1), (104_050, 1051, 0.2)]
    assert capsys.readouterr().err.count("fell behind real time") == 1


def test_roles_that_are_not_ready_are_named_after_a_minute(make_scenario, status):
    statuses = [status("fleet", "fleet"), status("rsu", "main", False), status("rsu", "tmc"), b"?"]
    outlet = VirtualOutlet(statuses)
    with pytest.raises(TrafficError, match=r"not ready after 60 s: the TMC, RSU 'main'$"):
        run(make_scenario(SYNTHETIC), outlet)
    assert outlet.published == []


@pytest.mark.parametrize(
    "keys",
    [{"encryption": {"key_holder": "rsu"}}, {"workflow": "round_trip"}],
    ids=["RSU decrypts", "round trip"],
)
def test_only_the_stations_that_the_run_has_are_waited_for(make_scenario, keys):
    with pytest.raises(TrafficError, match=r"60 s: RSU 'main', the fleet$"):
        run(make_scenario(SYNTHETIC, **keys), VirtualOutlet([]))


def test_a_lone_fleet_waits_only_for_itself_and_its_subscribers(make_scenario, status):
    outlet = VirtualOutlet([status("fleet", "fleet")], matched_at_ms=105_000)
    published = run(make_scenario(SYNTHETIC, duration_s=0.1), outlet, fleet_only=True)
    assert published == [(105_050, 1061, 0)]


def test_a_bad_source_fails_before_the_roles_are_waited_for(make_scenario, tmp_path):
    (tmp_path / "a.csv").touch()
    with pytest.raises(TrafficError, match="no header"):
        run(make_scenario({"source": "file", "path": "a.csv"}), VirtualOutlet([]))


@pytest.fixture
def live(monkeypatch):
    """Makes a live entry, with one vehicle at `x`, whose traffic time is the outlet's clock."""

    def make(outlet, x=0.0):
        class Present(Player):
            def step(self):
                place = np.array([x])
                return Frame(outlet.now / MS, ["a"], place, place, place * 0)

        monkeypatch.setattr(carla, "play", lambda *_: nullcontext(Present()))
        return {"source": "carla"}

    return make


@pytest.mark.parametrize("others", [[], [SYNTHETIC]], ids=["alone", "mixed"])
def test_a_live_sample_is_taken_shortly_before_its_round(make_scenario, all_ready, live, others):
    outlet = VirtualOutlet(all_ready, [0, 400])
    published = run(make_scenario([*others, live(outlet)], duration_s=0.3), outlet)
    assert published == [
        (100_050, 1001, 100_050),
        (100_150, 1002, 100_150),
        (100_550, 1006, 100_550),
    ]


def test_a_guest_leaves_recorded_traffic_its_lead_and_its_end(make_scenario, all_ready, tmp_path):
    (tmp_path / "a.csv").write_text("time,id,x,y,speed\n7,a,0,0,1\n7.1,a,0.1,0,1\n")
    scenario = make_scenario([{"source": "topics"}, {"source": "file", "path": "a.csv"}])
    assert run(scenario, VirtualOutlet(all_ready)) == [(100_050, 1011, 7), (100_150, 1012, 7.1)]


def test_live_traffic_out_of_range_is_told_after_10_s(make_scenario, all_ready, live, capsys):
    outlet = VirtualOutlet(all_ready)
    run(make_scenario(live(outlet, x=500.0), duration_s=30), outlet)
    assert capsys.readouterr().err == (
        "warning: no vehicle has come in range of any RSU in 10 s: the traffic spans x 500 to 500 "
        "and y 500 to 500, and the RSUs x 0 to 0 and y 0 to 0\n"
    )


@pytest.mark.parametrize(("last_x", "told"), [(101, True), (99, False)])
def test_recorded_traffic_out_of_range_is_told_at_its_end(
    make_scenario, all_ready, tmp_path, capsys, last_x, told
):
    rows = [f"{time},a,{last_x + 20 - time},0,1" for time in range(21)]
    (tmp_path / "a.csv").write_text("\n".join(["time,id,x,y,speed", *rows]))
    run(make_scenario({"source": "file", "path": "a.csv"}, rate_hz=1.0), VirtualOutlet(all_ready))
    assert ("no vehicle has come in range of any RSU in 21 s" in capsys.readouterr().err) == told


def test_signal_phases_go_out_before_each_frame(make_scenario, start_conductor, read_bus):
    zone = {"name": "all", "signal": {"cycle_s": 60, "green_from_s": 5, "green_s": 20}}
    scenario = make_scenario(SYNTHETIC, duration_s=0.2, zones=[zone])
    topics, payloads = zip(*read_bus(start_conductor(scenario, "--stdout").stdout), strict=True)
    assert [topic.rpartition("/")[2] for topic in topics] == [
        "traffic_clock",
        "signals",
        "traffic",
    ] * 2
    phases = [decode("SignalPhases", cdr) for cdr in payloads[1::3]]
    assert [(one.round, *one.green_from_s) for one in phases] == [(0, 5), (1, 4.9)]


@pytest.fixture
def on_bus(start_conductor, read_bus, tmp_path_factory):
    """Starts a conductor on our own hub; gives it, its connection and what it sends next."""
    path = str(tmp_path_factory.mktemp("bus") / "s")
    with socket.socket(socket.AF_UNIX) as hub:
        hub.bind(path)
        hub.listen()
        hub.settimeout(60)

        def start(scenario):
            process = start_conductor(scenario, "--bus", path)
            connection, _ = hub.accept()
            connection.settimeout(60)
            sent = read_bus(connection.makefile("rb"))
            assert next(sent) == ("subscribe", b"/cipherlane/status")
            return process, connection, sent

        yield start


def send_statuses(connection, statuses):
    for cdr in statuses:
        body = struct.pack("<H18sq", 18, b"/cipherlane/status", 0) + cdr
        for byte in struct.pack("<I", len(body)) + body:
            connection.send(bytes([byte]))


def test_a_run_on_the_bus_publishes_every_frame_with_its_clock(make_scenario, on_bus, all_ready):
    process, connection, sent = on_bus(make_scenario(SYNTHETIC, duration_s=0.2))
    send_statuses(connection, all_ready)
    assert has_no_round(next(sent)[1])
    topics, payloads = zip(*(each for each in sent if not has_no_round(each[1])), strict=True)
    assert topics == ("/cipherlane/traffic_clock", "/cipherlane/truth/traffic") * 2
    clocks = [decode("TrafficClock", cdr) for cdr in payloads[0::2]]
    frames = [decode("TrafficFrame", cdr) for cdr in payloads[1::2]]
    assert [(f.time_s, f.ids) for f in frames] == [(t, ["v0", "v1", "v2"]) for t in (0, 0.1)]
    assert [(c.round, c.time_s) for c in clocks] == [(f.round, f.time_s) for f in frames]
    assert (process.communicate(timeout=60), process.returncode) == ((b"", b""), 0)


@pytest.mark.parametrize("running", [False, True], ids=["waiting", "running"])
@pytest.mark.parametrize("stop", ["close", signal.SIGINT, signal.SIGTERM])
def test_it_ends_quietly_on_a_signal_or_when_the_bus_closes(
    make_scenario, on_bus, all_ready, running, stop
):
    process, connection, sent = on_bus(make_scenario(SYNTHETIC, duration_s=3600))
    if running:
        send_statuses(connection, all_ready)
        next(sent)
    if stop == "close":
        connection.shutdown(socket.SHUT_RDWR)
    else:
        process.send_signal(stop)
    assert process.communicate(timeout=30) == (b"", b"")
    assert process.returncode == (0 if stop == "close" else 128 + stop)


def test_a_socket_that_is_no_bus_is_refused(make_scenario, on_bus):
    process, connection, _ = on_bus(make_scenario(SYNTHETIC))
    connection.sendall(b"hello there\n")
    assert b"does not speak its format" in process.communicate(timeout=30)[1]


def test_stdout_carries_rounds_from_zero(make_scenario, start_conductor, read_bus):
    process = start_conductor(make_scenario(SYNTHETIC, duration_s=0.4), "--stdout")
    frames = [decode("TrafficFrame", cdr) for _, cdr in list(read_bus(process.stdout))[1::2]]
    assert [(f.round, f.time_s) for f in frames] == [(0, 0), (1, 0.1), (2, 0.2), (3, 0.3)]
    assert process.wait(60) == 0


def test_it_ends_quietly_when_the_pipe_closes(make_scenario, start_conductor):
    process = start_conductor(make_scenario(SYNTHETIC, duration_s=1e7), "--stdout")
    process.stdout.close()
    assert (process.wait(60), process.stderr.read()) == (0, b"")


def test_errors_are_one_line_and_status_2(make_scenario, start_conductor, tmp_path):
    (tmp_path / "a.csv").write_text("time,id,x,y,speed\n0,a,0,0,fast\n")
    bad_trace = make_scenario({"source": "file", "path": "a.csv"})
    written = SimpleNamespace(text=lambda: "traffic: {source: synthetic}")
    gone = [SYNTHETIC, {"source": "file", "path": "b.csv"}]
    for scenario, arguments, message in [
        (bad_trace, ["--stdout"], f"traffic.path: {tmp_path}/a.csv, line 2: speed 'fast'"),
        (make_scenario(SYNTHETIC), ["--bus", tmp_path / "none"], "cannot reach the bus"),
        (written, ["--stdout"], f"{tmp_path}/scenario.yaml: is not a resolved"),
        (make_scenario(gone), ["--stdout"], f"traffic.1.path: {tmp_path}/b.csv does not exist"),
    ]:
        process = start_conductor(scenario, *arguments)
        (line,) = process.communicate(timeout=60)[1].decode().splitlines()
        assert line.startswith(f"error: {message}")
        assert process.returncode == 2
