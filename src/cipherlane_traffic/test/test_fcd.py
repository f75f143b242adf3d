# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

import gzip

import pytest

from cipherlane_traffic import TrafficError

FCD = """\
<?xml version="1.0" encoding="UTF-8"?>
<fcd-export>
  <timestep time="0.00">
    <vehicle id="a" x="0" y="5493242.89" speed="2"/>
    <vehicle id="b" x="0" y="0" speed="0"/>
    <person id="p" x="1" y="1" speed="1"/>
  </timestep>
  <timestep time="1.00"><vehicle id="a" x="3" y="5493242.89" speed="4"/></timestep>
  <timestep time="2.00"><vehicle id="b" x="0" y="0" speed="0"/></timestep>
</fcd-export>
"""


@pytest.mark.parametrize(
    "content",
    [FCD, gzip.compress(FCD.encode()), FCD.encode("utf-16"), FCD.replace('e="', 'e="00:00:0')],
    ids=["plain", "gzip", "utf-16", "clock times"],
)
def test_a_vehicle_is_not_interpolated_across_a_timestep_without_it(play_file, content):
    assert play_file(content) == {
        0.0: {"a": (0, 5493242.89, 2), "b": (0, 0, 0)},
        0.5: {"a": (1.5, 5493242.89, 3)},
        1.0: {"a": (3, 5493242.89, 4)},
        1.5: {},
        2.0: {"b": (0, 0, 0)},
    }


def crowd(seconds=2, cars=30):
    """As SUMO writes it. Car n of second t is in line 3 + 32 t + n."""
    row = '    <vehicle id="v{1}" x="{2}" y="{1}" angle="90" type="car" speed="10" lane="e_0"/>\n'
    steps = (
        f'  <timestep time="{t}">\n{"".join(row.format(t, n, 10 * t) for n in range(cars))}'
        "  </timestep>\n"
        for t in range(seconds)
    )
    return f"<fcd-export>\n{''.join(steps)}</fcd-export>\n"


V7 = '<vehicle id="v7" x="10" y="7" angle="90" type="car" speed="10" lane="e_0"/>'


@pytest.mark.parametrize(
    ("new", "v7"),
    [
        (V7, (10, 7, 10)),
        (V7.replace('"', "'"), (10, 7, 10)),
        (V7.replace("v7", "v&#55;"), (10, 7, 10)),
        (V7.replace('x="10" y="7"', 'y="7" x="10"'), (10, 7, 10)),
        (V7.replace("/>", "></vehicle>"), (10, 7, 10)),
        (V7.replace('"car"', '"bike"'), None),
        (f"<!-- {V7} -->", None),
        (f"<![CDATA[{V7}]]>", None),
    ],
)
def test_one_vehicle_of_a_crowd_may_be_written_otherwise(play_file, new, v7):
    vehicles = play_file(crowd().replace(V7, new))[1]
    assert vehicles.pop("v7", None) == v7
    assert vehicles == {f"v{n}": (10, n, 10) for n in range(30) if n != 7}


def test_a_crowd_in_a_comment_is_not_played(play_file):
    xml = crowd(3).replace('<timestep time="1">', '<timestep time="1"><!--')
    xml = xml.replace('</timestep>\n  <timestep time="2">', '--></timestep><timestep time="2">')
    assert [len(each) for each in play_file(xml, rate_hz=1).values()] == [30, 0, 30]


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [('x="10"', 'x="far"', "x 'far'"), ('x="10"', "", "<vehicle> has no"), ("90", "<", "broken")],
)
def test_a_fault_in_a_crowd_has_its_line(play_file, old, new, cause):
    with pytest.raises(TrafficError, match=f"line 42: {cause}"):
        play_file(crowd().replace(V7, V7.replace(old, new)))


def test_clock_times_may_count_days(play_file):
    assert list(play_file(FCD.replace('e="', 'e="1:02:03:0'), rate_hz=1)) == [93780, 93781, 93782]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"2.00"', '"1.00"', "line 9: time 1.0 follows time 1.0"),
        ('id="b"', 'id="a"', "line 5: vehicle 'a' is twice"),
        ("  </timestep>", "</step>", "line 7: broken XML: mismatched tag"),
        ('<timestep time="0.00">', "", "line 4: <vehicle> is outside"),
        ("<fcd-export>", "<net>", "line 2: the root element is 'net'.*source: sumo"),
        ("<fcd-export>", '<!DOCTYPE a [<!ENTITY b "bb"><!ENTITY c "&b;&b;">]><a>&c;', "DOCTYPE"),
        pytest.param('id="p"', 'id="' + "p" * 40_000_000, "no element within", id="endless tag"),
    ],
)
def test_bad_xml_is_refused_with_line_and_cause(play_file, old, new, message):
    with pytest.raises(TrafficError, match=message):
        play_file(FCD.replace(old, new))


@pytest.mark.parametrize(
    ("name", "rounds", "samples"),
    [
        ("erlangen.fcd.xml", 1191, 24240),
        ("erlangen.fcd.csv", 1191, 24240),
        ("erlangen.fcd.parquet", 1191, 24240),
        ("erlangen.geo.fcd.xml.gz", 1191, 24240),
        ("with_person.fcd.xml", 71, 123),
        ("with_person.fcd.csv", 71, 123),
        ("human_time.fcd.xml", 10, 10),
        ("trento.fcd.xml", 21, 147),
    ],
)
def test_real_files_play(play, outside_data, name, rounds, samples):
    frames = play({"source": "file", "path": str(outside_data / "fcd" / name)})
    assert (len(frames), sum(map(len, frames.values()))) == (rounds, samples)


def test_parquet_holds_what_the_csv_holds_to_its_two_decimals(play, outside_data):
    text, parquet = (
        play({"source": "file", "path": str(outside_data / f"fcd/erlangen.fcd.{form}")}, rate_hz=1)
        for form in ("csv", "parquet")
    )
    assert parquet == {
        time: {vehicle: pytest.approx(state, abs=0.0051) for vehicle, state in frame.items()}
        for time, frame in text.items()
    }


GEO_XML = """<!-- <fcd-output.geo value="true"/> --><fcd-export>
<timestep time="0"><vehicle id="a" x="11" y="49" speed="0"/></timestep>
<timestep time="1"><vehicle id="a" x="11" y="49.0001" speed="0"/></timestep></fcd-export>"""
GEO_CSV = """timestep_time;vehicle_id;vehicle_x;vehicle_y;vehicle_speed
0.00;a;11.000000;49.000000;11.12
1.00;a;11.000000;49.000100;11.12
"""


@pytest.mark.parametrize("content", [GEO_XML, GEO_CSV], ids=["xml", "csv"])
def test_geo_output_is_projected_about_the_origin_or_else_its_first_position(play_file, content):
    # At 49 degrees north, a degree of latitude is 111,210 m and one of longitude 73,172 m.
    assert play_file(content)[1]["a"][:2] == pytest.approx((0, 11.121), abs=1e-3)
    position = play_file(content, origin=[49.0001, 10.999])[1]["a"][:2]
    assert position == pytest.approx((73.172, 0), abs=1e-3)


def test_an_origin_the_wrong_way_round_is_refused(play_file):
    with pytest.raises(TrafficError, match=r"km from the origin.* is \[latitude, longitude\]"):
        play_file(GEO_XML, origin=[11, 49])


def test_geo_output_of_a_network_with_no_projection_can_be_declared_metres(play_file):
    assert play_file(GEO_XML, units={"position": "m"})[0] == {"a": (11, 49, 0)}


def test_columns_are_refused_for_xml(play_file):
    with pytest.raises(TrafficError, match="is for tables"):
        play_file(FCD, columns={"x": "y"})
