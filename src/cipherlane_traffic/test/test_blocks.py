# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A trace is read in batches and blocks, and plays alike wherever those happen to end."""

import random

import pytest

from cipherlane_traffic import TrafficError, xml_guard
from cipherlane_traffic.traces import csv_rows, fcd, order, sorting, tables

HEADER = "time,id,x,y,speed\n"


@pytest.fixture
def shrink(monkeypatch):
    def buffers():
        sizes = {"_RUN": 12, "_PIECE": 5, "_WAYS": 3}
        for name, size in sizes.items():
            monkeypatch.setattr(sorting, name, size)
        monkeypatch.setattr(order, "_BLOCK", 1)
        monkeypatch.setattr(csv_rows, "BATCH", 7)
        monkeypatch.setattr(fcd, "BATCH", 7)
        monkeypatch.setattr(xml_guard, "_CHUNK", 200)

    return buffers


def untidy_rows():
    """Each vehicle needs another mend."""
    for t in range(60):
        yield t, "held", t // 3 * 30, 1, 10
        yield t, "stray", 900 if t == 30 else 10 * t, 2, 10
        yield t, "jumps", 10 * t + 2000 * (t > 20), 3, 10
        yield t, "unknown", t * t / 8, 4, ""
        yield t, "zero", 10 * t, 5, 0
        if not 20 < t < 30:
            yield t, "away", 10 * t, 6, 10


def as_table(rows):
    return HEADER + "".join(",".join(map(str, row)) + "\n" for row in rows)


def as_shuffled_table(rows):
    return as_table(random.Random(1).sample(rows, len(rows)))


def as_unclosed_xml(rows):
    steps = {}
    for t, vehicle, x, y, speed in rows:
        steps.setdefault(t, []).append(f'<vehicle id="{vehicle}" x="{x}" y="{y}" speed="{speed}"/>')
    texts = (f'<timestep time="{t}">{"".join(steps[t])}' for t in steps)
    return "<fcd-export>" + "</timestep>".join(texts)


@pytest.mark.parametrize("write", [as_table, as_shuffled_table, as_unclosed_xml])
def test_small_blocks_give_the_same_frames(play_file, shrink, write):
    trace = write(list(untidy_rows()))
    whole = play_file(trace)
    assert whole[40]["unknown"] == (200, 4, 10)
    assert "jumps" not in whole[20.5]
    shrink()
    assert play_file(trace) == whole


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([(t / 2, "a", 5 * t, 0, 36) for t in range(99)], "are 3.6 times"),
        ([(t * 9, "a", 90 * t, 0, 10) for t in range(9)], "9 s or more apart"),
        ([(t, "aA"[t > 20], t, 0, 1) for t in range(30)], "line 23: id 'A' looks like 'a'"),
        ([(t, "a", "?" if t == 20 else t, 0, 1) for t in range(30)], "line 22: x '\\?'"),
    ],
)
def test_a_fault_is_found_across_blocks(play_file, shrink, rows, cause):
    shrink()
    with pytest.raises(TrafficError, match=cause):
        play_file(as_table(rows))


def test_lines_are_counted_through_cells_of_several_lines(play_file, shrink):
    shrink()
    rows = "".join(f'{t},a,{t},0,1,"two\nlines"\n' for t in range(10))
    with pytest.raises(TrafficError, match="line 22: y 'up'"):
        play_file(f"time,id,x,y,speed,note\n{rows}10,a,10,up,1,\n")


def test_a_large_table_needs_a_temporary_file_only_if_it_is_out_of_order(play_file, monkeypatch):
    def full(max_size):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(sorting, "SpooledTemporaryFile", full)
    monkeypatch.setattr(tables, "_SPARE_COPY_FROM_BYTES", 0)
    assert play_file(HEADER + "0,a,0,0,2\n1,a,2,0,2")[0.5] == {"a": (1, 0, 2)}
    with pytest.raises(TrafficError, match="No space left on device; TMPDIR"):
        play_file(HEADER + "1,a,2,0,2\n0,a,0,0,2")
