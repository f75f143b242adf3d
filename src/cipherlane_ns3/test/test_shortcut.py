# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: GPL-2.0-only
"""802.11p gives the same results whether or not idle vehicles are spared the frames of others."""

import random
import shutil
import subprocess
from statistics import mean

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("cipherlane_ns3"), reason="it is not built")

SETTINGS = (
    "radio=80211p seed=1 power_dbm=23 lifetime_ms=80 queue_packets=100 background_hz=0 "
    "background_bytes=300 bit_rate_mbps=6 sensitivity_dbm=-85 retries=0 rsu_height_m=5"
)


def delays_us(settings, places, packets):
    """Of the packets that arrive, by their index. A packet is (us, from, to, bytes)."""
    lines = ["rsu rsu 0 0 300", *(f"place 0 {name} {x} 5 1" for name, x in places.items())]
    lines += [f"send {us * 1000} {i} {a} {b} {size}" for i, (us, a, b, size) in enumerate(packets)]
    end_ns = (max(packets)[0] + 100_000) * 1000
    lines += [f"advance {end_ns}"] * (len(packets) + 1)
    command = ["cipherlane_ns3", *f"{SETTINGS} {settings}".split()]
    done = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True)
    assert done.stdout.endswith(f"at {end_ns}\n")
    delays, heard = {}, []
    for word, number, *_ in map(str.split, done.stdout.splitlines()):
        if word == "heard":
            heard.append(int(number))
        elif word == "at":
            delays |= {i: int(number) / 1000 - packets[i][0] for i in heard}
            heard = []
    return delays


def contend(settings, vehicles=30, count=3000):
    """Packets at random times on 600 m of road. Gives the share delivered and the mean delay."""
    draw = random.Random(1)
    places = {f"v{v}": -300 + 600 * v / (vehicles - 1) for v in range(vehicles)}
    packets = []
    for _ in range(count):
        ends = draw.sample([draw.choice(list(places)), "rsu"], 2)
        packets.append((draw.randrange(count * 1000), *ends, draw.choice([81, 81, 400])))
    delays = delays_us(settings, places, packets)
    ways = [[i for i in range(count) if packets[i][end] == "rsu"] for end in (2, 1)]
    arrived = [[delays[i] for i in way if i in delays] for way in ways]
    return [(len(got) / len(way), mean(got)) for got, way in zip(arrived, ways, strict=True)]


@pytest.mark.parametrize("settings", ["", "background_hz=20", "retries=3"])
def test_a_contended_load_has_the_same_delivery_and_delay(settings):
    both = [contend(f"{settings} shortcut={shortcut}") for shortcut in (0, 1)]
    for (share, delay), (short_share, short_delay) in zip(*both, strict=True):
        assert short_share == pytest.approx(share, abs=0.03)
        assert short_delay == pytest.approx(delay, rel=0.08)


@pytest.mark.parametrize("shortcut", [0, 1])
class TestAVehicleThatWasIdle:
    """The first packet is in the air from 1.00 to 3.01 ms."""

    def test_defers_to_a_frame_in_the_air(self, shortcut):
        packets = [(1000, "a", "rsu", 1400), (2000, "b", "rsu", 81)]
        delays = delays_us(f"shortcut={shortcut}", {"a": 50, "b": 60}, packets)
        assert 0 <= delays[1] + 1000 - delays[0] - 58 - 240 <= 3 * 13 + 1

    def test_waits_out_the_aifs_of_a_frame_that_has_ended(self, shortcut):
        packets = [(1000, "a", "rsu", 1400), (3020, "b", "rsu", 81)]
        delays = delays_us(f"shortcut={shortcut}", {"a": 50, "b": 60}, packets)
        assert delays[1] + 2020 - delays[0] == pytest.approx(58 + 240, abs=1)

    def test_collides_with_a_hidden_one(self, shortcut):
        packets = [(1000, "a", "rsu", 1400), (2000, "b", "rsu", 81)]
        assert 1 not in delays_us(f"shortcut={shortcut}", {"a": -300, "b": 300}, packets)

    def test_misses_a_stronger_frame_only_while_it_is_locked_on_to_another(self, shortcut):
        """With this sensitivity b notices a but the RSU does not, and b has the RSU much louder."""
        settings = f"shortcut={shortcut} sensitivity_dbm=-76 rsu_height_m=1.5"
        packets = [(1000, "a", "rsu", 1400), (2000, "rsu", "b", 81), (4000, "rsu", "b", 81)]
        missed = 0
        for seed in range(20):
            delays = delays_us(f"{settings} seed={seed}", {"a": 190, "b": 50}, packets)
            assert 2 in delays
            missed += 1 not in delays
        assert missed >= 8
