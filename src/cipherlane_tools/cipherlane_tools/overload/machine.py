# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""What one round of reports costs this machine."""

from collections.abc import Mapping, Sequence

from cipherlane_tools.host import Description

PACKETS_PER_S = {"udp": 75_000, "dds": 10_000}
"""What one machine is assumed to pass between its processes. Round figures, not measurements."""


class Work:
    """A report carries its share of a pad."""

    def __init__(self, peaks: Sequence[int], sizes: Description, costs_us: Mapping[str, float]):
        def seconds(*work: str) -> float:
            return sum(costs_us[name] for name in work) / 1e6

        reports_per_pad = sizes.encryption["reports_per_pad"]
        pads = 1 / reports_per_pad if reports_per_pad else 0
        self.vehicles, self.rsus = sum(peaks), len(peaks)
        self.packets = sizes.report_packets + pads * sizes.pad_packets
        self.bytes = sizes.report_bytes + pads * sizes.encryption["pad_bytes"]

        send_s = seconds("encrypt", "serialize") + pads * seconds("make_pad")
        send_s += self.packets * seconds("fragment")
        take_s = seconds("deserialize", "add") + pads * seconds("store_pad")
        take_s += self.packets * seconds("reassemble")
        self.fleet_s = self.vehicles * send_s
        self.rsu_s = max(peaks) * take_s + seconds("finish_sum")
        self.decrypt_s = seconds("deserialize", "decrypt")
        self.cpu_s = self.fleet_s + self.vehicles * take_s
        self.cpu_s += self.rsus * (seconds("finish_sum") + self.decrypt_s)

    def limits(self, transport: str, cores: int, *, has_tmc: bool) -> dict[str, float]:
        """For how many seconds a round keeps each part of the machine busy."""
        carried = PACKETS_PER_S[transport]
        packets = f"the {carried} packets a second that {transport.upper()} carries on one machine"
        return {
            packets: self.vehicles * self.packets / carried,
            "the fleet's CPU core": self.fleet_s,
            "the busiest RSU's CPU core": self.rsu_s + (0 if has_tmc else self.decrypt_s),
            "the TMC's CPU core": self.rsus * self.decrypt_s if has_tmc else 0,
            f"this machine's {cores} CPU cores": self.cpu_s / cores,
        }
