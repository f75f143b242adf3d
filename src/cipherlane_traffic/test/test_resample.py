# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

from itertools import count, islice, pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cipherlane_traffic import TrafficError
from cipherlane_traffic.traces.resample import resample

MS = 1_000_000
HEADER = "time,id,x,y,speed\n"

STATES = st.tuples(st.floats(-1e7, 1e7), st.floats(-1e7, 1e7), st.floats(0, 70))
TRACES = st.dictionaries(
    st.integers(-10, 60).map(lambda twentieths: twentieths * 50),
    st.dictionaries(st.sampled_from("abc"), STATES),
    min_size=1,
)


def expected_at(trace, vehicle, now, max_gap, complete):
    """The definition, applied to a whole trace of {milliseconds: {id: state}}."""
    times = [time for time in trace if complete or vehicle in trace[time]]
    t0 = max((time for time in times if time <= now), default=None)
    t1 = min((time for time in times if time >= now), default=None)
    if any(vehicle not in trace.get(time, {}) for time in (t0, t1)) or t1 - t0 > max_gap:
        return None
    if t0 == t1:
        return trace[now][vehicle]
    pairs = zip(trace[t0][vehicle], trace[t1][vehicle], strict=True)
    return pytest.approx(
        [(a * (t1 - now) + b * (now - t0)) / (t1 - t0) for a, b in pairs], abs=1e-7
    )


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    trace=TRACES,
    period=st.sampled_from([40, 100, 250, 1000]),
    max_gap=st.sampled_from([0, 100, 500, 5000]),
    skip=st.floats(0, 1),
    complete=st.booleans(),
)
def test_streaming_gives_what_the_definition_gives(
    one_step, trace, period, max_gap, skip, complete
):
    start = min(trace) + int(skip * (max(trace) - min(trace)))
    pairs = pairwise([min(trace) - 1, *sorted(trace)])
    steps = (one_step(t * MS, trace[t], before * MS if complete else None) for before, t in pairs)
    frames = resample(steps, 1000 / period, start / 1000, max_gap / 1000)
    for now, frame in zip(range(start, max(trace) + 1, period), frames, strict=True):
        assert frame.time_s == now / 1000
        found = dict(zip(frame.ids, zip(frame.x, frame.y, frame.speed, strict=True), strict=True))
        for vehicle in "abc":
            assert found.get(vehicle) == expected_at(trace, vehicle, now, max_gap, complete)


def test_an_endless_trace_is_read_only_a_gap_ahead(one_step):
    seconds = count()
    steps = (one_step(s * 1000 * MS, {"a": (s, 0, 1)}) for s in seconds)
    assert [frame.x[0] for frame in islice(resample(steps, 2.0, None, 5.0), 3)] == [0, 0.5, 1]
    assert next(seconds) == 7


def test_vehicles_with_clocks_of_their_own_are_each_interpolated(play_file):
    assert play_file(HEADER + "0,a,0,0,4\n0.25,b,0,1,8\n0.75,b,0,5,8\n1,a,6,0,8") == {
        0.0: {"a": (0, 0, 4)},
        0.5: {"a": (3, 0, 6), "b": (0, 3, 8)},
        1.0: {"a": (6, 0, 8)},
    }


def test_a_vehicle_is_absent_within_a_long_gap(play_file):
    frames = play_file(HEADER + "0,a,0,0,1\n1,a,1,0,1\n3,a,3,0,1", max_gap_s=1.5)
    assert [time for time, frame in frames.items() if frame] == [0, 0.5, 1, 3]


def test_unix_times_and_utm_coordinates_keep_every_digit(play_file):
    rows = "1700000000.1,a,646855.96,5493242.89,13.89\n1700000000.3,a,646858.71,5493242.41,13.9"
    frames = play_file(HEADER + rows, rate_hz=10.0)
    assert list(frames) == [1700000000.1, 1700000000.2, 1700000000.3]
    assert frames[1700000000.3] == {"a": (646858.71, 5493242.41, 13.9)}


def test_start_s_is_a_time_of_the_trace(play_file):
    trace = HEADER + "10,a,0,0,2\n11,a,2,0,2"
    assert play_file(trace, start_s=10.25) == {10.25: {"a": (0.5, 0, 2)}, 10.75: {"a": (1.5, 0, 2)}}
    assert list(play_file(trace, start_s=0)) == [10, 10.5, 11]
    with pytest.raises(TrafficError, match=r"12\.0 is after the traffic's end at 11\.0 s"):
        play_file(trace, start_s=12)
