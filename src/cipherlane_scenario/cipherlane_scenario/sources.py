# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The keys of each source of traffic. `cipherlane_traffic.sources` has a module for each."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    PlainSerializer,
    field_validator,
    model_validator,
)

from cipherlane_scenario.errors import ScenarioError, show, suggest
from cipherlane_scenario.keys import (
    ONE_OR_MORE,
    PRINTABLE,
    REQUIRED,
    GuestName,
    Point,
    Section,
    holding,
    key,
    must_be,
)
from cipherlane_scenario.units import DEGREES, UNITS, unit_named

MOTOR_VEHICLES = ("car", "truck", "bus", "motorcycle", "tram")
KINDS = (*MOTOR_VEHICLES, "bicycle", "pedestrian", "other")
COLUMNS = ("time", "id", "x", "y", "speed", "latitude", "longitude", "vx", "vy", "type")
ABSENT = "none"
"""In `columns`, for one that the trace does not have."""
MAX_TIME_S = 9_000_000_000  # so that nanoseconds fit 64 bits

CONFIG_ENDINGS = (".sumocfg", ".sumo.cfg")
NET_ENDINGS = (".net.xml", ".net.xml.gz")
OPENDRIVE_ENDINGS = (".xodr", ".xodr.gz", ".xodr.xz")
RANDOM_CARS = 50
RANDOM_CARS_STEP_S = 0.1
MAX_SUMO_STEP_S = 10

_TOPIC = r"^/?[A-Za-z_][A-Za-z0-9_]*(/[A-Za-z_][A-Za-z0-9_]*)*$"
_TOPIC_WORDS = (
    "a ROS topic such as /ego/odom: up to 200 letters, digits, _ and /, with no part that begins "
    "with a digit"
)

_Topic = Annotated[str, must_be(_TOPIC_WORDS, pattern=_TOPIC, max_length=200)]
_Text = Annotated[str, Field(max_length=128), PRINTABLE]
_Port = Annotated[int, Field(ge=1, le=65535)]
_Origin = Annotated[
    list[float],
    holding(lambda pair: len(pair) == 2 and abs(pair[0]) <= 90 and abs(pair[1]) <= 180),
    must_be("[latitude, longitude] in degrees, within 90 and 180"),
]
_Kinds = Annotated[
    list[str],
    holding(lambda names: names and {*names} <= {*KINDS, "all"}),
    AfterValidator(lambda names: [kind for kind in KINDS if {kind, "all"} & {*names}]),
    ONE_OR_MORE,
    must_be(f"all, or a list of {', '.join(KINDS)}"),
]
_KINDS = key(list(MOTOR_VEHICLES), "The road users that count.")
_FOLLOW_ADVICE = key(0.0, "The share of the equipped vehicles that obey advice.", ge=0, le=1)
_BagTopics = Annotated[
    list[str],
    holding(lambda names: names and all(names)),
    AfterValidator(lambda names: [*dict.fromkeys("/" + name.removeprefix("/") for name in names)]),
    ONE_OR_MORE,
    must_be("a topic, or a list of topics"),
]
_Cell = Annotated[
    str,
    BeforeValidator(
        lambda cell: (
            str(cell).strip() if isinstance(cell, str) or type(cell) in (int, float) else cell
        ),
        json_schema_input_type=str | float,
    ),
    must_be("text or a number"),
]


class Source(Section):
    """One entry of `traffic`."""

    LIVE: ClassVar[bool] = False
    """It cannot be read ahead of its rounds, or twice."""
    HAS_MAP: ClassVar[bool] = False
    """It has roads, junctions and traffic lights."""
    HAS_LIGHTS: ClassVar[bool] = False
    """It may know the phases of traffic lights, even without a map."""

    source: str
    equipped: float = key(
        1.0,
        "The share of the vehicles that report. The others stay in the ground truth.",
        ge=0.001,
        le=1,
    )

    @property
    def following(self) -> float:
        """The share of the equipped vehicles that obey advice."""
        return getattr(self, "follow_advice", 0.0)

    @property
    def known_vehicles(self) -> int:
        """How many there will be, as far as the keys tell."""
        return getattr(self, "vehicles", None) or 0

    def paths(self) -> Iterator[tuple[str, Path]]:
        """Each file or folder that a key names, with that key."""
        for name, value in self:
            items = value if isinstance(value, list) else [value]
            for index, item in enumerate(items):
                if isinstance(item, Path):
                    yield f"{name}.{index}" if items[1:] else name, item

    def move_paths(self, moved: Mapping[Path, Path]) -> None:
        """Puts another path in the place of each that `moved` has."""
        for name, value in self:
            if isinstance(value, Path):
                vars(self)[name] = moved.get(value, value)
            elif isinstance(value, list) and value and isinstance(value[0], Path):
                vars(self)[name] = [moved.get(path, path) for path in value]

    def find_files(self) -> None:
        """Called on a machine that plays the traffic. Raises ScenarioError."""
        for name, path in self.paths():
            try:
                if not path.exists():
                    raise ScenarioError(name, f"{path} does not exist")
            except OSError as error:
                raise ScenarioError(name, f"cannot read {path}: {error.strerror}") from None


class Recording(Source):
    start_s: float | None = key(
        None, "Skip what the trace has before this time of its own.", ge=-MAX_TIME_S, le=MAX_TIME_S
    )
    max_gap_s: float = key(
        5.0, "A vehicle is absent between two samples that are further apart.", ge=0, le=3600
    )
    origin: _Origin | None = key(
        None, "For positions in degrees, the map's (0, 0). Without it, the earliest position."
    )
    as_is: bool = key(
        False, "Take speeds and positions as right, even where they disagree, and mend nothing."
    )


class Bag(Recording):
    """A rosbag: the traffic of a Cipherlane run, or anyone's CAMs, odometry, poses and fixes."""

    HAS_LIGHTS = True

    source: Literal["bag"]
    path: Path = key(REQUIRED, "A bag's folder, its .db3 or .mcap file, or a run's folder.")
    topics: _BagTopics | None = key(
        None,
        "CAM topics, or Odometry, NavSatFix or pose topics, one for each vehicle. Without it, a "
        "run's own traffic; in another bag, every topic of the first of those types that it has.",
    )
    time: Literal["header", "receive"] = key(
        "header", "Take the time from each message's header, or from when it was received."
    )
    kinds: _Kinds = key(list(MOTOR_VEHICLES), "The senders of CAMs that count.")


class Cams(Source):
    """Live traffic from a ROS topic with the ETSI CAMs of many vehicles."""

    LIVE = True

    source: Literal["cams"]
    topic: _Topic = key(
        "/etsi_its_conversion/cam/out",
        "A topic of `etsi_its_cam_msgs` or `etsi_its_cam_ts_msgs`.",
    )
    origin: _Origin = key(REQUIRED, "The map's (0, 0), with x east and y north.")
    kinds: _Kinds = _KINDS


class Carla(Source):
    """Live traffic from a CARLA server."""

    LIVE = HAS_MAP = True

    source: Literal["carla"]
    host: Annotated[
        str,
        PRINTABLE,
        must_be("a name or an IPv4 address (`port` has the port)", pattern="^[^:/ ]+$"),
    ] = key("127.0.0.1", "The server's machine.")
    port: _Port = key(2000, "The server's port.")
    timeout_s: float = key(
        10.0, "A server that answers nothing for so long is gone.", ge=0.1, le=600
    )
    town: _Text | None = key(None, "Load this town, unless it is the one that is loaded.")
    vehicles: int | None = key(
        None, "Spawn so many vehicles under Traffic Manager.", ge=0, le=10_000
    )
    traffic_manager_port: _Port = key(8000, "Traffic Manager's port.")
    tick: bool = key(False, "Tick the world in synchronous mode. No other client may.")
    step_s: float = key(0.05, "With `tick`, the longest step of the world.", ge=0.001, le=0.1)
    ignore_roles: Annotated[list[_Text], ONE_OR_MORE] = key(
        [], "Leave out the vehicles with these `role_name`s."
    )
    kinds: _Kinds = _KINDS
    follow_advice: float = _FOLLOW_ADVICE
    draw: bool = key(False, "Draw the zones and their results in the world.")
    allow_version_mismatch: bool = key(False, "Go on if client and server differ in version.")

    @model_validator(mode="after")
    def _check_followers(self) -> "Carla":
        if self.follow_advice and not self.vehicles:
            problem = "only the cars that Cipherlane spawns can follow advice; set `vehicles` too"
            raise ScenarioError("follow_advice", problem)
        return self


class File(Recording):
    """Recorded traffic: SUMO's outputs, published data sets, or any table of positions."""

    source: Literal["file"]
    path: Annotated[
        list[Path],
        Field(min_length=1),
        ONE_OR_MORE,
        PlainSerializer(lambda paths: [*map(str, paths)] if paths[1:] else str(paths[0])),
        must_be("a path, or a list of paths"),
    ] = key(
        REQUIRED,
        "SUMO's XML, a CSV, Parquet or .xlsx table, a GPX or NMEA log, a capture of CAMs, JSON of "
        "BSMs, or a folder.",
    )
    columns: Annotated[
        dict[str, _Cell], must_be("a mapping such as {time: Stamp, x: 2, y: 3, speed: none}")
    ] = key(
        {},
        f"The heading, or number from 1, of {', '.join(COLUMNS)}; `none` for no id, speed or type.",
    )
    units: Annotated[
        dict[str, _Cell], must_be("a mapping such as {time: ms, position: ft, speed: km/h}")
    ] = key({}, "; ".join(f"`{name}`: {', '.join(units)}" for name, units in UNITS.items()) + ".")
    where: Annotated[dict[str, _Cell], must_be("a mapping such as {Location: us-101}")] = key(
        {}, "Take only the rows with these values."
    )
    frame_rate_hz: float | None = key(
        None, "For a table whose time is a count of frames.", ge=0.001, le=10_000
    )
    kinds: _Kinds = _KINDS
    left_handed: bool = key(False, "Negate y, as for positions logged in CARLA.")

    @field_validator("columns")
    @classmethod
    def _check_columns(cls, columns: dict[str, str]) -> dict[str, str]:
        for column, name in columns.items():
            if column not in COLUMNS:
                raise ValueError(f"{show(column)} is not one of {', '.join(COLUMNS)}")
            if name == ABSENT and column not in ("id", "speed", "vy", "type"):
                raise ValueError(f"a trace cannot do without {column}")
            if name != ABSENT and [*columns.values()].count(name) > 1:
                raise ValueError(f"{show(name)} is given for two columns")
        for one, other in (("x", "longitude"), ("y", "latitude"), ("speed", "vx")):
            if one in columns and other in columns:
                raise ValueError(f"give {one} or {other}, not both")
        for one, other in (("latitude", "longitude"), ("longitude", "latitude"), ("vy", "vx")):
            if one in columns and other not in columns:
                raise ValueError(f"{one} needs {other}")
        return columns

    @field_validator("units")
    @classmethod
    def _name_units(cls, given: dict[str, str]) -> dict[str, str]:
        units = {}
        for quantity, name in given.items():
            if quantity not in UNITS:
                raise ValueError(f"{show(quantity)} is not one of {', '.join(UNITS)}")
            if not (unit := unit_named(quantity, name)):
                known = ", ".join(UNITS[quantity])
                raise ValueError(f"{quantity} {show(name)} is not one of {known}")
            units[quantity] = unit
        return units

    @model_validator(mode="after")
    def _check_origin(self) -> "File":
        if self.origin and (unit := self.units.get("position", DEGREES)) != DEGREES:
            raise ScenarioError("origin", f"is for positions in degrees, and these are in {unit}")
        return self


class Sumo(Source):
    """Traffic from the SUMO simulator."""

    HAS_MAP = True

    source: Literal["sumo"]
    path: Path = key(
        REQUIRED, "A .sumocfg or .sumo.cfg, a folder with one, a .net.xml, or an OpenDRIVE .xodr."
    )
    routes: Annotated[list[Path], ONE_OR_MORE, must_be("a path, or a list of paths")] = key(
        [], "Route files. They replace those of a config."
    )
    vehicles: int | None = key(
        None,
        "Keep this many random cars on the road, in place of routes. A map without routes gets "
        f"{RANDOM_CARS}.",
        ge=1,
        le=10_000,
    )
    start_s: float | None = key(
        None, "Simulate up to this time before the first round.", ge=0, le=MAX_TIME_S
    )
    step_s: float | None = key(
        None,
        "SUMO's step length. Without it, the config's, or else SUMO's default of 1; for random "
        f"cars on a map, {RANDOM_CARS_STEP_S}.",
        ge=0.001,
        le=MAX_SUMO_STEP_S,
    )
    kinds: _Kinds = _KINDS
    follow_advice: float = _FOLLOW_ADVICE

    @property
    def generates(self) -> bool:
        """Whether the vehicles are random cars, and not the user's."""
        return bool(self.vehicles or not (self.routes or self.ends_in(CONFIG_ENDINGS)))

    def ends_in(self, endings: tuple[str, ...]) -> bool:
        return self.path.name.lower().endswith(endings)

    def find_files(self) -> None:
        super().find_files()
        if self.path.is_dir():
            configs = sorted(file for end in CONFIG_ENDINGS for file in self.path.glob(f"*{end}"))
            if len(configs) != 1:
                found = ", ".join(file.name for file in configs) or "none"
                problem = f"{self.path} must hold one .sumocfg or .sumo.cfg, and holds {found}"
                raise ScenarioError("path", problem)
            self.path = configs[0]
        if not self.ends_in(CONFIG_ENDINGS + NET_ENDINGS + OPENDRIVE_ENDINGS):
            raise ScenarioError(
                "path",
                f"{self.path} is not a .sumocfg, .sumo.cfg, .net.xml, .xodr or folder; "
                "for a trace use source: file",
            )
        opened = [("routes", path) for path in self.routes]
        for name, path in opened + [("path", self.path)] * (not self.ends_in(OPENDRIVE_ENDINGS)):
            if not path.is_file():
                raise ScenarioError(name, f"{path} is not a file")
            if "," in str(path):
                raise ScenarioError(name, f"SUMO cannot open a path with a comma: {path}")

    @model_validator(mode="after")
    def _check_demand(self) -> "Sumo":
        if self.routes and self.vehicles:
            raise ScenarioError("vehicles", "makes random traffic, so leave out it or routes")
        return self


class Synthetic(Source):
    """A steady load: vehicles that keep their place near the first RSU, with random speeds."""

    source: Literal["synthetic"]
    vehicles: int = key(200, "How many vehicles there are.", ge=1, le=100_000)


_STACK_TOPICS = {
    (None, "odometry"): "odometry",
    (None, "navsatfix"): "fix",
    ("autoware", "odometry"): "/localization/kinematic_state",
    ("carla-ros-bridge", "odometry"): "/carla/{role_name}/odometry",
    ("carla-ros-bridge", "navsatfix"): "/carla/{role_name}/gnss",
}


def _short_type(value: Any) -> Any:
    """Takes a type as ROS prints it, such as nav_msgs/msg/Odometry."""
    if re.fullmatch("(etsi_its_.*/)?cam(_ts)?", str(value).lower()):
        raise ValueError("a guest is one vehicle; for a topic of CAMs use source: cams")
    found = re.fullmatch("(nav|sensor)_msgs/(msg/)?(odometry|navsatfix)", str(value).lower())
    return found[3] if found else value


class Topics(Source):
    """A guest: one vehicle that a ROS topic moves. Its own node reports for it."""

    LIVE = True

    source: Literal["topics"]
    name: GuestName = key(
        "ego", "The guest's name, and its node's namespace. It is added to `keys.guests`."
    )
    stack: Literal["autoware", "carla-ros-bridge"] | None = key(
        None, "Gives `topic` and `use_sim_time` their defaults."
    )
    topic: _Topic | None = key(
        None,
        "The input. By default the stack's, or else `odometry` or `fix` in the node's namespace.",
    )
    type: Annotated[Literal["odometry", "navsatfix"], BeforeValidator(_short_type)] = key(
        "odometry", "The type of the input's messages."
    )
    role_name: _Text | None = key(
        None,
        "The vehicle's role in CARLA. `carla` entries leave that actor out, so it counts once.",
    )
    map_frame: _Text = key(
        "map", "The coordinate frame into which tf brings odometry, before `offset` is added."
    )
    offset: Point | None = key(None, "Added to each position, to bring it into the map's frame.")
    origin: _Origin | None = key(
        None, "The map's (0, 0), with x east and y north. `navsatfix` needs it."
    )
    use_sim_time: bool | None = key(
        None,
        "Whether stamps are simulated time, so that one that stands still means a pause. "
        "By default true for a vehicle in CARLA, which has a `role_name`.",
    )
    external: bool = key(
        False, "The run does not start the node: `vehicle.launch.py`, or a node of your own, will."
    )

    @property
    def known_vehicles(self) -> int:
        return 1

    @property
    def input_topic(self) -> str:
        return self.topic or _STACK_TOPICS[self.stack, self.type].format(role_name=self.role_name)

    @property
    def follows_sim_time(self) -> bool:
        in_carla = bool(self.role_name) or self.stack == "carla-ros-bridge"
        return in_carla if self.use_sim_time is None else self.use_sim_time

    @model_validator(mode="after")
    def _check_input(self) -> "Topics":
        if self.equipped != 1:
            raise ScenarioError("equipped", "must be 1: a guest is one vehicle, which reports")
        if not self.topic and (self.stack, self.type) not in _STACK_TOPICS:
            problem = f"stack {self.stack} has no standard topic of type {self.type}; name one"
            raise ScenarioError("topic", problem)
        if not self.topic and self.stack == "carla-ros-bridge" and not self.role_name:
            problem = f"stack {self.stack} needs this key, such as ego_vehicle or hero"
            raise ScenarioError("role_name", problem)
        if not re.fullmatch(_TOPIC, self.input_topic):
            raise ScenarioError("role_name", f"{show(self.input_topic)} is not {_TOPIC_WORDS}")
        if self.type == "navsatfix" and not self.origin:
            problem = "type navsatfix needs the [latitude, longitude] of the map's (0, 0)"
            raise ScenarioError("origin", problem)
        if self.type == "odometry" and self.origin:
            problem = "is only for type navsatfix; odometry is in metres, and `offset` moves it"
            raise ScenarioError("origin", problem)
        return self


AnySource = Bag | Cams | Carla | File | Sumo | Synthetic | Topics

SOURCES: Mapping[str, type[Source]] = {
    get_args(each.model_fields["source"].annotation)[0]: each for each in get_args(AnySource)
}


def read_source(entry: Any, at: str = "") -> Source:
    """The entry as the type that its `source` names."""
    if isinstance(entry, Source):
        return entry
    if not isinstance(entry, dict):
        raise ScenarioError(
            at, f"must be a mapping such as {{source: file, path: trace.csv}}, not {show(entry)}"
        )
    name = entry.get("source")
    if not isinstance(name, str) or name not in SOURCES:
        fault = "is required" if name is None else f"{show(name)} is not supported"
        raise ScenarioError(f"{at}.source".lstrip("."), f"{fault}; {suggest(str(name), SOURCES)}")
    return SOURCES[name].read(entry, at)
