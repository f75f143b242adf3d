# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The part of the study's page that compares its method with the paper's."""

from cipherlane_scenario.link import Link
from cipherlane_studies.congestion import grid, radios
from cipherlane_studies.congestion.kpis import DEADLINE_MS
from cipherlane_tools.experiments.document import Document

_SILENT = "Not given"
_LIMITS = {
    "80211p": "ns-3.44 has no C-V2X sidelink, so these are not C-V2X results. Its 802.11p also "
    "goes straight between vehicles at 5.9 GHz, but senders contend for the air and reserve none.",
    "sidelink": "ns-3.44 has no sidelink, so this model of mode 4 is our own. It is checked "
    "against published curves only for short messages at 10 Hz, far below this load.",
    "queue": "It has no path loss or scheduling either, so these are not C-V2X results. Each "
    "listener has one queue for the senders in its range.",
}


def radio_caveat(link: Link) -> str:
    return f"The radio is {radios.NAMES[link.radio]}. {_LIMITS[link.radio]}"


def describe(document: Document, link: Link, listeners: int, most_senders: int) -> None:
    document.heading("The paper's set-up and ours")
    band, waiting = _band_and_waiting(link)
    along, across = grid.SPACING_M
    nodes = f"{grid.COLUMNS} by {grid.LANES}, standing {along} m and {across} m apart"
    burst = f"{grid.MESSAGES} messages, one every {grid.INTERVAL_NS / 1e6:g} ms"
    pace = f", paced at {link.pace_mbps:g} Mbit/s" if link.pace_mbps else ""
    table = [
        ["Setting", "The paper", "Here"],
        ["Radio", "C-V2X on ns-3", radios.NAMES[link.radio]],
        ["Band, rate and power", _SILENT, band],
        ["Nodes", nodes, nodes],
        ["Senders", f"All {grid.NODES}", f"Up to {most_senders}"],
        ["Burst", burst, burst + pace],
        ["Start of a burst", _SILENT, "At random, within the first interval"],
        ["MTU (bytes)", f"{grid.PUBLISHED['mtu']:,}", f"{link.mtu:,}, without IP and UDP headers"],
        ["Range", f"{grid.RANGE_M} m", f"A message counts within {grid.RANGE_M} m of its sender"],
        ["Receivers", _SILENT, f"{listeners} nodes, from the grid's end to its middle"],
        ["Queue", _SILENT, waiting],
        ["Retransmission", "Mentioned, with no mechanism", "None: every message is a broadcast"],
        ["Keys", _SILENT, "AES-256-GCM, ECIES on P-256, RSA-2048 with OAEP; one for all nodes"],
    ]
    document.table("set-up", table, left=3)
    document.items(
        "The paper gives the size of its PALISADE ciphertext, and no parameters. HE here is "
        "OpenFHE's BFV with ring size 4,096 and a 60-bit modulus, about 66 KB, filled up with "
        "zeros to the published 62 packets of 1,420 bytes. ECC and RSA are not post-quantum.",
        "compact is Cipherlane's BFV profile with a byte in each field, and room to add the "
        f"messages of all {grid.NODES} nodes. FEC is sized for the row's random loss, or for 10% "
        "where there is none.",
        f"A message is timely if it arrives within {DEADLINE_MS} ms of being due.",
    )


def _band_and_waiting(link: Link) -> tuple[str, str]:
    packets = f"{link.queue_packets:,} packets"
    if link.radio == "queue":
        rate = f"{link.bit_rate_mbps:g} Mbit/s" if link.bit_rate_mbps else "No limit to the rate"
        costs = f"{link.overhead_us:g} µs more for each packet, a delay of {link.delay_ms:g} ms"
        return f"{rate}, {costs}", f"{packets} for each listener"
    if link.radio == "80211p":
        band = f"10 MHz, {link.ieee80211p.bit_rate_mbps:g} Mbit/s"
    else:
        band = f"{link.sidelink.subchannels} subchannels"
    own = link.ieee80211p if link.radio == "80211p" else link.sidelink
    return (
        f"{band}, {own.power_dbm:g} dBm, path loss of WINNER+ B1",
        f"{packets} for each sender, which wait for up to {own.lifetime_ms:g} ms",
    )
