# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A stand-in for the CARLA server on loopback, for the real client library to talk to.

It speaks msgpack-rpc on one port and streams the world's state on another. It has no physics: an
actor stays where it is put, whatever its velocity. All coordinates are CARLA's own.
"""

import contextlib
import itertools
import socket
import struct
import threading
import time
from dataclasses import dataclass, field
from importlib import metadata
from importlib.util import find_spec

import msgpack
import pytest

RED, YELLOW, GREEN = range(3)
TOWNS = ["Town01", "Town10HD_Opt"]
SPAWN_POINTS = [(10.0 * number, 2.0) for number in range(1, 13)]
PATIENCE_S = 120

# One road along x, with lights a and b under one controller, and c under another.
OPENDRIVE = """<?xml version="1.0"?>
<OpenDRIVE>
<header revMajor="1" revMinor="4" name="{name}">
<geoReference>+proj=tmerc +lat_0=0 +lon_0=0</geoReference></header>
<road name="main" length="200" id="0" junction="-1"><link/>
<planView><geometry s="0" x="0" y="0" hdg="0" length="200"><line/></geometry></planView>
<elevationProfile><elevation s="0" a="5" b="0" c="0" d="0"/></elevationProfile>
<lanes><laneOffset s="0" a="0" b="0" c="0" d="0"/><laneSection s="0">
<center><lane id="0" type="none" level="false"/></center>
<right><lane id="-1" type="driving" level="false"><width sOffset="0" a="4" b="0" c="0" d="0"/>
</lane></right></laneSection></lanes></road>
{controllers}
</OpenDRIVE>
"""
CONTROLLERS = """<controller id="1"><control signalId="a"/><control signalId="b"/></controller>
<controller id="2"><control signalId="c"/></controller>"""

# All but the traffic. It is slow, and patient, so that a busy machine loses no report.
SCENARIO = {
    "rsus": [
        {
            "name": "main",
            "position": [50, 0],
            "zones": [
                {"name": "north", "polygon": [[-1, 0], [100, 0], [100, 30], [-1, 30]]},
                {"name": "south", "polygon": [[-1, 0], [100, 0], [100, -30], [-1, -30]]},
            ],
        }
    ],
    "reporting": {"rate_hz": 2, "deadline_ms": 2000, "stale_after_s": 2},
    "keys": {"pseudonyms": 120},
}

_DEFAULT_SETTINGS = [False, False, [False], True, 0.01, 10, 0.0, True, 3000.0, 2000.0, True]
_NO_VALUE = object()


def client_version():
    """That of the installed client. Skips the test if this server cannot speak to it."""
    if find_spec("carla") is None:
        pytest.skip("CARLA's client is not installed: it has wheels only for x86-64")
    with contextlib.suppress(metadata.PackageNotFoundError):
        if (version := metadata.version("carla")) in ("0.9.15", "0.9.16"):
            return version
    pytest.skip("the installed CARLA client is not the wheel of 0.9.15 or 0.9.16")


@dataclass
class Light:
    sign: str
    state: int = RED
    elapsed_s: float = 0.0
    times_s: tuple = (10.0, 3.0, 2.0)  # green, yellow, red
    frozen: bool = False


@dataclass
class Actor:
    type_id: str
    x: float
    y: float
    velocity: tuple = (0.0, 0.0, 0.0)
    role: str = "autopilot"
    light: Light | None = field(default=None)


class CarlaServer:
    """`pace` is the world's time over real time. Hold `lock` to change several things at once."""

    def __init__(self, version=None, pace=1.0):
        self.version = version or client_version()
        self.pace = pace
        self.lock = threading.RLock()
        self.actors = {}
        self.settings = list(_DEFAULT_SETTINGS)
        self.town = TOWNS[0]
        self.opendrive = None  # in place of the one road
        self.frame = 1000
        self.elapsed_s = 50.0
        self.calls = []
        self.shapes = []
        self.running = threading.Event()
        self.running.set()
        self._episode = 1
        self._map_changed = False
        self._ids = itertools.count(100)
        self._closed = threading.Event()
        self._subscribers = []
        self._sockets = []
        self.port = self._listen(self._serve_calls)
        self._stream_port = self._listen(self._subscribe)
        threading.Thread(target=self._run_freely, daemon=True).start()

    def entry(self, **keys):
        """A scenario's `traffic` for this server."""
        return {"source": "carla", "host": "127.0.0.1", "port": self.port, **keys}

    @property
    def synchronous(self):
        return self.settings[0]

    def make_synchronous(self):
        """As another client would."""
        with self.lock:
            self.settings[0], self.settings[2] = True, [True, 0.05]

    def add(self, x, y, velocity=(0, 0, 0), type_id="vehicle.audi.tt", **details):
        with self.lock:
            number = next(self._ids)
            self.actors[number] = Actor(type_id, x, y, velocity, **details)
            return number

    def fill(self):
        """100 vehicles: 60 at 10 m/s in SCENARIO's northern zone, and 40 at 5 m/s in the other."""
        with self.lock:
            for number in range(100):
                self.add(number, *((-20, (6, 8, 0)) if number < 60 else (20, (0, -5, 0))))

    def remove(self, number):
        with self.lock:
            return self.actors.pop(number, None)

    def with_role(self, role):
        with self.lock:
            return {number: actor for number, actor in self.actors.items() if actor.role == role}

    def labels(self):
        """The texts that have been drawn."""
        return {fields[1] for (_, fields), *_ in list(self.shapes) if isinstance(fields[1], str)}

    def reload(self, town=None, reset_settings=True):
        with self.lock:
            self._episode += 1
            self._map_changed = True
            self.town = town or self.town
            self.actors.clear()
            self.elapsed_s = 0.0
            if reset_settings:
                self.settings = list(_DEFAULT_SETTINGS)

    def tick(self):
        with self.lock:
            fixed = self.settings[2]
            step_s = fixed[1] if fixed[0] else 0.05
            self.frame += 1
            self.elapsed_s += step_s
            sensor = 16 if self.version == "0.9.15" else 17
            state = b"".join(
                [
                    struct.pack("<QQd24x", sensor, self.frame, self.elapsed_s),
                    struct.pack("<Qdf12xI", self._episode, 0.0, step_s, self._map_changed),
                    *(_pack_state(*item) for item in reversed(self.actors.items())),
                ]
            )
            self._map_changed = False
            for subscriber in self._subscribers:
                with contextlib.suppress(OSError):
                    subscriber.sendall(struct.pack("<I", len(state)) + state)
            return self.frame

    def wait_until(self, condition):
        give_up = time.monotonic() + PATIENCE_S
        while not condition():
            assert time.monotonic() < give_up
            time.sleep(0.01)

    def close(self):
        """As if its process had died."""
        self._closed.set()
        self.running.set()
        for connection in self._sockets:
            with contextlib.suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
            connection.close()

    def _run_freely(self):
        while not self._closed.wait(0.05 / self.pace):
            with self.lock:
                if self.running.is_set() and not self.synchronous:
                    self.tick()

    def _listen(self, serve):
        listener = socket.create_server(("127.0.0.1", 0))
        self._sockets.append(listener)

        def guarded(connection):
            with contextlib.suppress(OSError):
                serve(connection)

        def accept():
            with contextlib.suppress(OSError):
                while True:
                    connection, _ = listener.accept()
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._sockets.append(connection)
                    threading.Thread(target=guarded, args=[connection], daemon=True).start()

        threading.Thread(target=accept, daemon=True).start()
        return listener.getsockname()[1]

    def _subscribe(self, connection):
        connection.recv(4, socket.MSG_WAITALL)
        with self.lock:
            self._subscribers.append(connection)

    def _serve_calls(self, connection):
        unpacker = msgpack.Unpacker()
        while data := connection.recv(65536):
            unpacker.feed(data)
            for _, number, name, (_, *arguments) in unpacker:
                self.calls.append(name)
                if name == "tick_cue":
                    self._closed.wait(0 if self.pace >= 1 else 0.05 / self.pace)
                    self.running.wait()
                reply = [1, number, *self._answer(name, arguments)]
                connection.sendall(msgpack.packb(reply))

    def _answer(self, name, arguments):
        if not (handler := getattr(self, f"on_{name}", None)):
            return f"the test server has no function {name}", None
        with self.lock:
            value = handler(*arguments)
        if name == "apply_batch":
            return None, value
        return None, [[False]] if value is _NO_VALUE else [[1, value]]

    def _token(self):
        return [struct.pack("<IHBB16x", 1, self._stream_port, 1, 0)]

    def _text_type(self):
        return 3 if self.version == "0.9.15" else 4

    def on_version(self):
        return self.version

    def on_get_episode_info(self):
        return [self._episode, self._token()]

    def on_get_sensor_token(self, _):
        return self._token()

    def on_get_episode_settings(self):
        return self.settings

    def on_set_episode_settings(self, settings):
        self.settings = settings
        return self.frame

    def on_get_required_files(self, _):
        return []

    def on_query_lights_state(self, _):
        return []

    def on_get_available_maps(self):
        return [f"/Game/Carla/Maps/{town}" for town in TOWNS]

    def on_load_new_episode(self, town, reset_settings, _):
        self.reload(town, reset_settings)
        return _NO_VALUE

    def on_get_map_info(self):
        return [f"Carla/Maps/{self.town}", [[[x, y, 5.5], [0, 0, 0]] for x, y in SPAWN_POINTS]]

    def on_get_map_data(self):
        return self.opendrive or OPENDRIVE.format(name=self.town, controllers=CONTROLLERS)

    def on_tick_cue(self):
        return self.tick()

    def on_get_actor_definitions(self):
        def attribute(name, value):
            return [name, self._text_type(), value, [value], True, False]

        models = {"vehicle.audi.tt": "car", "vehicle.mini.cooper": "car", "vehicle.fuso.x": "bus"}
        return [
            [
                uid,
                name,
                "vehicle",
                [attribute("role_name", "autopilot"), attribute("base_type", kind)],
            ]
            for uid, (name, kind) in enumerate(models.items(), 1)
        ]

    def on_get_actors_by_id(self, numbers):
        def describe(number, actor):
            description = [1, actor.type_id, [["role_name", self._text_type(), actor.role]]]
            return [number, 0, description, self.on_get_actor_bounding_box(number), b"", b""]

        return [
            describe(number, self.actors[number]) for number in numbers if number in self.actors
        ]

    def on_get_actor_bounding_box(self, number):
        return [[0.0, 0.0, 0.0], [1.0, 1.0, 1.0], [0.0, 0.0, 0.0], number]

    def on_get_group_traffic_lights(self, _):
        return [number for number, actor in self.actors.items() if actor.light]

    def on_draw_debug_shape(self, shape):
        self.shapes.append(shape)
        return _NO_VALUE

    def on_apply_batch(self, commands, _):
        handlers = {0: self._spawn, 1: self._destroy}
        return [handlers[index](*fields) for ((index, fields),) in commands]

    def _spawn(self, description, transform, *_):
        x, y, _ = transform[0]
        if any((actor.x, actor.y) == (x, y) for actor in self.actors.values()):
            return [[0, ["Spawn failed because of collision at spawn position"]]]
        role = next(text for name, _, text in description[2] if name == "role_name")
        return [[1, self.add(x, y, type_id=description[1], role=role)]]

    def _destroy(self, number):
        return [[1, number]] if self.remove(number) else [[0, ["actor not found"]]]


def _pack_state(number, actor):
    details = b""
    if light := actor.light:
        times = (*light.times_s, light.elapsed_s)
        details = struct.pack(
            "<32s4fI?B", light.sign.encode(), *times, 0, light.frozen, light.state
        )
    return struct.pack(
        "<IB3f12x3f24x54s", number, 1, actor.x, actor.y, 5.0, *actor.velocity, details
    )
