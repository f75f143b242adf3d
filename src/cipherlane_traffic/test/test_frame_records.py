# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The frames that the conductor packs itself, against the message definitions."""

import numpy as np
import pytest

from cipherlane_records import encode
from cipherlane_traffic.frame import Frame
from cipherlane_traffic.records import FrameRecords


@pytest.mark.parametrize("ids", [[], ["a"], ["four"], ["ab", "straße", "abc"], ["a", "1234567"]])
@pytest.mark.parametrize("name", ["co", "fuel"])
def test_a_frame_has_the_bytes_that_its_definition_gives(make_scenario, ids, name):
    reporting = {"fields": [{"name": name, "step": 1, "max": 20}]}
    scenario = make_scenario({"source": "synthetic", "equipped": 0.5}, reporting=reporting)
    x = np.arange(len(ids), dtype=float)
    frame = Frame(1.5, ids, x, -x, x + 3, fields={name: x}, equipped=x >= 0)
    clock = {"round": 7, "time_s": 1.5}
    motion = clock | {"ids": ids, "x": x, "y": -x, "speed": x + 3}
    whole = motion | {"fields": [name], "values": x.astype(np.uint32)}
    assert dict(FrameRecords(scenario).of(7, frame)) == {
        "TrafficClock": encode("TrafficClock", **clock),
        "EquippedFrame": encode("EquippedFrame", **whole),
        "TrafficFields": encode("TrafficFields", **whole),
        "TrafficFrame": encode("TrafficFrame", **motion),
    }
