# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Small bags, written record by record."""

import copy
import dataclasses
import math

import numpy as np
import pytest
import yaml
from rosbags.rosbag2 import Writer

from cipherlane_records import TOPICS, header_at, typestore
from cipherlane_scenario import Scenario, lay_out

MS = 1_000_000
EPOCH = 946_684_800_000 * MS  # round 0 starts here, as in a simulation
DTYPES = {
    "uint32": np.uint32,
    "int64": np.int64,
    "float64": np.float64,
    "uint64": np.uint64,
    "uint8": np.uint8,
}
EAST = [[0, -100], [100, -100], [100, 100], [0, 100]]
SCENARIO = {
    "traffic": {"source": "synthetic"},
    "rsus": [
        {
            "name": "main",
            "position": [0.0, 0.0],
            "range_m": 100.0,
            "zones": [{"name": "all", "polygon": None}, {"name": "east", "polygon": EAST}],
        }
    ],
    "reporting": {
        "rate_hz": 10.0,
        "deadline_ms": 80.0,
        "min_cohort": 2,
        "speed_step_mps": 0.1,
        "join_ahead_s": 0.0,
    },
    "encryption": {"profile": "stream", "scheme": "bfv"},
    "handshake": {"suite": "default"},
}
DERIVED = {
    "period_ns": 100 * MS,
    "keys_dir": "keys",
    "costs_us": {},
    **dict.fromkeys(("topics", "pseudonyms"), ()),
    **dict.fromkeys(("spare_keys", "bus")),
    **dict.fromkeys(("keys_from_s", "burst_packets", "burst_bytes"), 0),
}
# name: (x, y, speed, link, report)
VEHICLES = {
    "a": (10.0, 0.0, 10.0, 7, [1, 100, 1, 100]),
    "b": (-20.0, 5.0, 20.0, 3, [1, 200, 0, 0]),
    "c": (-60.0, 80.0, 6.0, 5, [1, 60, 0, 0]),  # exactly at the edge of the range
    "far": (80.0, 80.0, 30.0, None, None),
}
GUEST = (None, None, None, 9, [1, 40, 0, 0])


def record(kind, **given):
    """A message with zeros in the fields that are not given."""
    name = f"cipherlane_msgs/msg/{kind}"
    values = {}
    for field, (node, detail) in typestore().fielddefs[name][1]:
        if node.name == "SEQUENCE":
            element = detail[0][1]
            dtype = DTYPES.get(element[0])
            default = [0] * len(given.get("link", ())) if dtype else []
            value = given.get(field, default)
            values[field] = np.array(value, dtype) if dtype else list(value)
        elif field == "header":
            values[field] = given.get(field, header_at(0))
        else:
            values[field] = given.get(field, "" if detail[0] == "string" else 0)
    assert set(given) <= set(values)
    return typestore().types[name](**values)


class Recording:
    """The records of a run at one RSU with the zones `all` and `east`."""

    def __init__(self, folder):
        self.folder = folder
        self.scenario = copy.deepcopy(SCENARIO)
        self.damage = {}  # by section: keys that are changed once the scenario is resolved
        self.info = {"format_version": 2, "runtime": "udp"}
        self.encryption = {"profile": "stream", "scheme": "bfv", "ring_dimension": 2048}
        self.records = []
        self.topics = []  # of the resolved scenario
        self.outcome = None  # of a RunEnd, if the bag is to have that topic

    def add(self, kind, at_ms, **fields):
        self.records.append((kind, EPOCH + round(at_ms * MS), record(kind, **fields)))

    def edit(self, kind, **fields):
        """Changes the last record of a kind."""
        index = max(i for i, each in enumerate(self.records) if each[0] == kind)
        _, time_ns, old = self.records[index]
        self.records[index] = (kind, time_ns, dataclasses.replace(old, **fields))

    def remove(self, *kinds):
        self.records = [each for each in self.records if each[0] not in kinds]

    def status(self, role, at_ms, counters=None, drops=None, name=None):
        lists = {
            key: [record("Counter", name=k, value=v) for k, v in (table or {}).items()]
            for key, table in (("counters", counters), ("drops", drops))
        }
        self.add("RoleStatus", at_ms, role=role, name=name or role, ready=True, **lists)

    def frame(self, number):
        x, y, speed, _, _ = zip(*VEHICLES.values(), strict=True)
        clock = {"round": number, "time_s": 50 + number / 10}
        self.add("TrafficFrame", number * 100 - 1000, ids=VEHICLES, x=x, y=y, speed=speed, **clock)
        self.add("TrafficClock", number * 100 - 1000, **clock)

    def round(self, number, sent="abc", counted=None, latency_ms=10, guest=False):
        """A whole round. The nth sender samples n ms into it; the result is at `latency_ms`."""
        start_ms, start_ns = number * 100, EPOCH + number * 100 * MS
        rsu = self.scenario["rsus"][0]
        key = {"rsu": rsu["name"], "round": number}
        self.frame(number)
        everyone = {
            name: (*vehicle[:4], self._with_fields(vehicle[4]))
            for name, vehicle in {**VEHICLES, "g": GUEST}.items()
        }
        for names, in_range in [(sent, 3)] + [("g", 1)] * guest:
            links, rows = [everyone[n][3] for n in names], len(names)
            self.add(
                "ReportsSent",
                start_ms,
                **key,
                in_range=in_range,
                link=links,
                sampled_ns=[start_ns + i * MS for i in range(rows)],
                encrypt_ns=[200_000] * rows,
                serialize_ns=[100_000] * rows,
                packets=[1] * rows,
                bytes=[60] * rows,
            )
            values = [value for name in names for value in everyone[name][4]]
            self.add("ReportsTruth", start_ms, **key, link=links, vehicle=names, values=values)

        counted = (sent + "g" * guest if counted is None else counted)[::-1]
        withheld = len(counted) < 2
        self.add(
            "RsuRound",
            start_ms + 5,
            **key,
            closed_ns=start_ns + 5 * MS,
            withheld=withheld,
            link=[everyone[name][3] for name in counted],
            arrived_ns=[start_ns + 4 * MS] * len(counted),
            add_ns=[2_000] * len(counted),
        )
        if withheld:
            return
        sums = np.sum([everyone[name][4] for name in counted], axis=0).tolist()
        width = len(sums) // 2
        zones = [
            record(
                "ZoneResult",
                name=zone["name"],
                count=count,
                mean_speed_mps=steps * 0.1 / count if count >= 2 else math.nan,
            )
            for zone, count, steps in zip(rsu["zones"], sums[::width], sums[1::width], strict=True)
        ]
        self.add("SumTruth", start_ms + latency_ms, **key, published=True, values=sums)
        self.add(
            "ZoneResults",
            start_ms + latency_ms,
            **key,
            reporters=len(counted),
            zones=zones,
            decrypted_ns=start_ns + round(latency_ms * MS),
            decrypt_ns=500_000,
        )

    def _with_fields(self, report):
        """Each of `reporting.fields` is 1 in the zones that the vehicle is in."""
        count = len(self.scenario["reporting"].get("fields", ()))
        zones = (report[:2], report[2:]) if report else ()
        return [value for zone in zones for value in (*zone, *[zone[0]] * count)]

    def applications(self, number):
        """A record of every application, for a round in which a, b and c were counted."""
        at_ms, nan = number * 100 + 11, math.nan
        rsu = self.scenario["rsus"][0]
        names = [zone["name"] for zone in rsu["zones"]]
        key = {"rsu": rsu["name"], "round": number, "zones": names}
        pair = [0.0, 0.0]
        self.add("Congestion", at_ms, **key, count=[3, 1], congested=[number != 1, 0])
        self.add("Queues", at_ms, **key, stopped=[number, nan], length_m=[7.5 * number, nan])
        self.add("HardBraking", at_ms, **key, events=[1, nan], total=[number + 1, 0])
        self.add("GreenWindows", at_ms, **key, open_s=[4, 0], close_s=[9, 5], mean_speed_mps=pair)
        advice = {"window_round": [0, 0], "distance_m": [50, 60], "speed_mps": [8, 9]}
        self.add("AdviceTruth", at_ms, **key, vehicle=["a", "b"], **advice)
        key["rsu"] = [rsu["name"]] * 2
        self.add("Heatmap", at_ms, **key, x=pair, y=pair, count=[3, nan], level=[0.25, nan])
        region = {"region": rsu["name"], "rsus": [rsu["name"]], "reporters": 3, "count": 4}
        self.add("RegionResult", at_ms, round=number, **region, mean_speed_mps=nan)

    def resolved(self):
        scenario = Scenario.read(self.scenario)
        stations = [station.model_dump() for station in lay_out(scenario)]
        document = scenario.document() | {
            "derived": DERIVED | {"stations": stations, "topics": self.topics}
        }
        return document | {name: document[name] | keys for name, keys in self.damage.items()}

    def write(self, name="bag", only=None, started_ms=-2000, prepare=None, info=True, **options):
        run_info = record(
            "RunInfo",
            **self.info,
            scenario=yaml.safe_dump(self.resolved()),
            encryption=record("EncryptionInfo", **self.encryption),
            properties=[record("Property", name="cpu", value="Test CPU")],
        )
        records = [each for each in self.records if only is None or each[0] in only]
        writer = Writer(self.folder / name, version=8, **options)
        if prepare:
            prepare(writer)
        with writer:
            connections = {
                kind: writer.add_connection(topic.name, topic.type, typestore=typestore())
                for kind, topic in TOPICS.items()
                if kind != "RunEnd" or self.outcome
            }
            first = [("RunInfo", EPOCH + started_ms * MS, run_info)] if info else []
            end = [("RunEnd", EPOCH + 9000 * MS, record("RunEnd", outcome=self.outcome or 0))]
            for kind, time_ns, message in first + records + end * bool(self.outcome):
                data = typestore().serialize_cdr(message, TOPICS[kind].type)
                writer.write(connections[kind], time_ns, data)
        return self.folder / name


@pytest.fixture
def recording(tmp_path):
    return Recording(tmp_path)


@pytest.fixture
def summary_of():
    from cipherlane_tools.analysis import analyse, read_run, summarize

    return lambda *bags: summarize(analyse(read_run(bags)))
