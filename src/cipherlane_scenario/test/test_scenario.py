# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Checking a scenario, its defaults and its overrides."""

from pathlib import Path

import pytest
from scenario_files import load_file, refusal

from cipherlane_scenario.checks import warnings
from cipherlane_scenario.document import format_document

TRACE = "time,id,x,y,speed\n0,a,0,0,1\n"


def zone(polygon):
    return f"rsus.0.zones=[{{name: z, polygon: {polygon}}}]"


def resolved_file(file):
    values = load_file(file).document()
    Path("resolved.yaml").write_text(format_document(values | {"derived": {"period_ns": 1}}))
    return "resolved.yaml"


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        ("reportng: {}", "reportng: unknown key; did you mean reporting?"),
        ("reporting: {rate: 1}", "reporting.rate: unknown key; did you mean rate_hz?"),
        ("rate_hz: 1", "rate_hz: unknown key; did you mean rate_hz under reporting?"),
        ("link.loss: 0", "link.loss: unknown key; did you mean loss under link?"),
        ("link: {loss:0.1}", "link.loss:0.1: unknown key; a colon needs a space after it"),
        ("record: {xyz: 1}", "record.xyz: unknown key; known: truth, fragments, storage"),
        (
            "record: yes",
            'record: must be a mapping with the keys truth, fragments, storage, not "yes"',
        ),
        ("record: {truth: 1}", "record.truth: must be true or false, not 1"),
        ("format: 3\nnew: 1", "format: 3 needs a newer Cipherlane; this one reads 2"),
        ("seed: 1.5", "seed: must be a whole number from 0 to 2147483647, not 1.5"),
        ("seed: 1e999", "seed: must be a whole number from 0 to 2147483647, not 1e999"),
        ("duration_s: 12:30", 'duration_s: must be a number from 0.001 to 10000000, not "12:30"'),
        ("link: {loss: .nan}", 'link.loss: must be a number from 0 to below 1, not ".nan"'),
        ("link: {loss: 1}", "link.loss: must be a number from 0 to below 1, not 1"),
        (
            "link: {loss: '0.1'}",
            'link.loss: must be a number from 0 to below 1, not "0.1", which its quotes make text',
        ),
        ("link: {pace_mbps: 1e-4}", "link.pace_mbps: must be 0 or at least 0.001, not 0.0001"),
        ("transport: tcp", 'transport: must be one of dds, udp, not "tcp"'),
        (
            "reporting: {rate_hz: 101}",
            "reporting.rate_hz: must be a number from 0.01 to 100, not 101",
        ),
        (
            "reporting: {capacity: 2}",
            "reporting.min_cohort: must be at most reporting.capacity (2), not 3",
        ),
        (
            "reporting: {deadline_ms: 6401}",
            "reporting.deadline_ms: must be at most 64 periods (6400 at 10 Hz), not 6401",
        ),
        (
            "encryption: {scheme: ckks}",
            "encryption.scheme: profile stream has only bfv; ckks needs profile paper or compact",
        ),
        ("hosts: {mian: 'a:1'}", "hosts.mian: not a station; did you mean main?"),
        (
            "hosts: {tmc: 'a:70000'}",
            'hosts.tmc: must be HOST:PORT with a port from 1 to 65535, not "a:70000"',
        ),
        (
            "hosts: {tmc: 'a:1', main: 'a:1'}",
            'hosts.main: must be unique, but "a:1" is also hosts.tmc',
        ),
        ("keys: {guests: [Ego]}", 'keys.guests.0: must be 1 to 64 of a-z, 0-9 and _, not "Ego"'),
        (
            "duration_s: 86400\nkeys: {valid_days: 1}",
            "keys.valid_days: must be at least 1.1 to outlast duration_s, not 1",
        ),
        ("  - {name: b}", "rsus.1.position: is required, and must be [x, y] in metres"),
        (
            "  - {name: b, position: [1, 2, 3]}",
            "rsus.1.position: must be [x, y] in metres, not a list of 3",
        ),
        (
            "  - {name: b, position: [0, 0], range_m: -5}",
            "rsus.1.range_m: must be a number from 1 to 100000, not -5",
        ),
        (
            "  - {name: main, position: [0, 0]}",
            'rsus.1.name: must be unique, but "main" is also rsus.0.name',
        ),
        ("  - {name: tmc, position: [0, 0]}", 'rsus.1.name: "tmc" is the name of another station'),
        (
            '  - {name: "a\\nb", position: [0, 0]}',
            'rsus.1.name: must be printable text of 1 to 100 characters, not "a\\nb"',
        ),
        ("  - {}\n" * 256, "rsus: must be a list of 1 to 256 RSUs, or auto, not a list of 257"),
    ],
    ids=lambda value: value[:30],
)
def test_a_wrong_key_is_named_with_its_file_and_limit(write_scenario, extra, message):
    assert refusal(write_scenario(extra)) == message


@pytest.mark.parametrize(
    ("polygon", "message"),
    [
        ([[0, 0], [1, 1]], "must be a list of 3 to 256 points [x, y], not a list of 2"),
        ([[0, 0], [1, 1], [3, 3], [2, 2]], "must enclose at least 0.01 square metres, not 0"),
        ([[1, 1]] * 3, "must enclose at least 0.01 square metres, not 0"),
        (
            [[0, 0], [9, 9], [9, 0], [0, 9]],
            "crosses itself: the edge [0, 0] to [9, 9] meets the edge [9, 0] to [0, 9]",
        ),
        (
            [[400, -9], [500, 0], [400, 9]],
            'lies outside the range of RSU "main": its nearest point is 400.0 m away and '
            "range_m is 300",
        ),
    ],
)
def test_a_bad_polygon_is_refused(write_scenario, polygon, message):
    assert refusal(write_scenario(), zone(polygon)) == (
        f"rsus.0.zones.0.polygon: {message} (from --set)"
    )


@pytest.mark.parametrize(
    "polygon",
    [
        [[0, 0], [9, 0], [9, 0], [9, 9], [0, 0]],
        [[0, 0], [3, 0], [3, 5], [6, 5], [6, 0], [9, 0], [9, 9], [0, 9]],
    ],
    ids=["closed ring with a repeat", "two edges on one line"],
)
def test_a_simple_polygon_is_kept_as_given(write_scenario, polygon):
    scenario = load_file(write_scenario(), [zone(polygon)])
    assert scenario.document()["rsus"][0]["zones"][0]["polygon"] == polygon
    assert warnings(scenario) == []


def test_a_zone_around_the_whole_range_is_only_warned_about(write_scenario):
    square = [[-600, -800], [600, -800], [600, 800], [-600, 800]]
    assert warnings(load_file(write_scenario(), [zone(square)])) == [
        'rsus.0.zones.0.polygon reaches 1000.0 m from RSU "main"; vehicles beyond range_m (300) '
        "are not counted"
    ]


def test_all_polygons_together_have_a_limit(write_scenario):
    rsu = "  - {name: %s, position: [0, 0], zones: [%s]}\n"
    first = f"{{name: p, polygon: &p {[[0, 0]] * 256}}}"
    zones = ", ".join(f"{{name: z{n}, polygon: *p}}" for n in range(40))
    file = write_scenario(rsu % ("a", first) + rsu % ("b", zones) + rsu % ("c", zones))
    assert refusal(file) == "rsus: must have at most 20000 polygon points, not 20736"


def test_a_mean_under_encryption_needs_one_whole_zone(write_scenario):
    file = write_scenario("encryption: {profile: compact, scheme: ckks-mean}")
    assert refusal(file, "rsus.0.zones=[{name: a}, {name: b}]").startswith(
        "rsus.0.zones: must be a single zone with no polygon, because scheme ckks-mean"
    )


@pytest.mark.parametrize(
    ("overrides", "deadline_ms", "max_speed_mps", "capacity"),
    [
        ([], 80, 70, 1000),
        (["reporting.rate_hz=1", "traffic.vehicles=1500"], 500, 70, 1500),
        (["encryption.profile=compact"], 800, 70, 200),
        (["encryption.profile=paper"], 5000, 32, 200),
        (["encryption={profile: paper, scheme: ckks}", "reporting.rate_hz=100"], 640, 70, 200),
    ],
)
@pytest.mark.parametrize("resolved", [False, True])
def test_defaults_follow_the_profile(
    write_scenario, resolved, overrides, deadline_ms, max_speed_mps, capacity
):
    file = resolved_file(write_scenario()) if resolved else write_scenario()
    reporting = load_file(file, overrides).document()["reporting"]
    assert reporting["deadline_ms"] == deadline_ms
    assert reporting["max_speed_mps"] == max_speed_mps
    assert reporting["capacity"] == capacity


def test_a_new_profile_drops_only_a_scheme_that_it_lacks(write_scenario):
    file = write_scenario("encryption: {profile: paper, scheme: ckks}")
    for profile, scheme in (("stream", "bfv"), ("none", "bfv"), ("compact", "ckks")):
        values = load_file(file, [f"encryption.profile={profile}"]).document()
        assert values["encryption"] == {"profile": profile, "scheme": scheme, "key_holder": "tmc"}


def test_a_given_key_overrides_the_preset(write_scenario):
    file = resolved_file(write_scenario("link: {delay_ms: 7}"))
    link = load_file(file, ["link.preset=cv2x"]).document()["link"]
    assert [link[key] for key in ("delay_ms", "bit_rate_mbps", "pace_mbps")] == [7, 12, 12]


@pytest.mark.parametrize(
    ("override", "guests"),
    [
        ("traffic.name=car", ["visitor", "car"]),
        ("traffic={source: synthetic}", ["visitor"]),
        ("keys.guests.2=third", ["visitor", "ego", "third"]),
    ],
)
def test_a_resolved_files_guests_follow_its_traffic(write_scenario, override, guests):
    text = "traffic: {source: topics}\nrsus: [{name: a, position: [0, 0]}]\n"
    file = resolved_file(write_scenario("keys: {guests: [visitor]}", text=text))
    assert load_file(file, [override]).document()["keys"]["guests"] == guests


def test_a_resolved_files_regions_follow_its_other_keys(write_scenario):
    file = write_scenario("applications: {regions: [{name: town}]}")
    overrides = ["reporting.rate_hz=2", "rsus.1={name: far, position: [900, 0]}"]
    values = load_file(resolved_file(file), overrides).document()
    assert values["applications"]["regions"] == [
        {"name": "town", "rsus": ["main", "far"], "capacity": 2000, "wait_ms": 450}
    ]


def test_overrides_reach_into_lists_and_add_to_them(write_scenario):
    overrides = [
        "rsus.0.range_m=150",
        "rsus.0.zones.0.name=no",
        "rsus.1={name: St. Mary, position: [5, 6]}",
        "hosts.St. Mary=127.0.0.1:4000",
        "record.truth=off",
    ]
    values = load_file(write_scenario(), overrides).document()
    assert values["rsus"][0]["range_m"] == 150
    assert values["rsus"][0]["zones"] == [
        {"name": "no", "polygon": None, "lanes": None, "stop_line": None, "signal": None}
    ]
    assert values["hosts"] == {"St. Mary": "127.0.0.1:4000"}
    assert values["record"]["truth"] is False


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("link.loss", '--set "link.loss": must be KEY=VALUE, such as link.loss=0.1'),
        ("link..loss=0", '--set "link..loss=0": must be KEY=VALUE, such as link.loss=0.1'),
        ("seed=!x 1", '--set "seed=!x 1": the tag !x is not supported'),
        ("link.los=0", "link.los: unknown key; did you mean loss? (from --set)"),
        (
            "rsus.2.range_m=1",
            "rsus.2: rsus is a list of 1, so the index must be from 0 to 1 (a new entry)",
        ),
        (
            "rsus.0.name.x=1",
            'rsus.0.name.x: cannot be set, because rsus.0.name is "main" (from --set)',
        ),
    ],
)
def test_a_bad_override_is_named(write_scenario, override, message):
    assert refusal(write_scenario(), override) == message


def test_paths_start_at_the_file_and_those_of_overrides_at_the_working_directory(
    tmp_path, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    Path("sub").mkdir()
    for trace in ("t.csv", "sub/t.csv"):
        Path(trace).write_text(TRACE)
    Path("sub/s.yaml").write_text(
        "traffic: {source: file, path: t.csv}\nrsus: [{name: a, position: [0, 0]}]\nkeys: {dir: k}"
    )
    for overrides, base in (([], "sub"), (["traffic.path=t.csv", "keys.dir=k"], ".")):
        values = load_file("sub/s.yaml", overrides).document()
        assert values["traffic"]["path"] == str(Path(base, "t.csv").resolve())
        assert values["keys"]["dir"] == str(Path(base, "k").resolve())


def test_a_new_source_forgets_the_keys_of_the_old_in_any_order(write_scenario):
    file = resolved_file(write_scenario())
    Path("t.csv").write_text(TRACE)
    values = load_file(file, ["traffic.path=t.csv", "traffic.source=file"]).document()
    assert "vehicles" not in values["traffic"]
    assert values["duration_s"] is None


def test_a_missing_trace_is_named_with_its_key(write_scenario):
    file = write_scenario(
        text="traffic: {source: file, path: x.csv}\nrsus: [{name: a, position: [0, 0]}]"
    )
    assert refusal(file) == f"traffic.path: {Path('x.csv').resolve()} does not exist"
