# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""Chooses the study's radio from its `--set` options, and sets it up for the paper's bursts."""

import platform
from collections.abc import Sequence

from cipherlane_scenario import Scenario
from cipherlane_scenario.errors import show
from cipherlane_scenario.overrides import parse_override
from cipherlane_studies.congestion import grid
from cipherlane_studies.options import load_stand_in
from cipherlane_tools.errors import UserError

NAMES = {
    "80211p": "IEEE 802.11p on ns-3",
    "sidelink": "Cipherlane's model of the C-V2X sidelink",
    "queue": "a queue with no collisions",
}

# The paper names no limits for a sender's queue. These are ns-3's own for 802.11.
_QUEUE_PACKETS, _LIFETIME_MS = 500, 500
_UNPACED = (f"mtu={grid.PUBLISHED['mtu']}", "pace_mbps=0", f"queue_packets={_QUEUE_PACKETS}")
# These radios take the senders for RSUs, so those get a vehicle's antenna.
_DIRECT = (f"lifetime_ms={_LIFETIME_MS}", "rsu_height_m=1.5")
_PRESETS = {
    "80211p": (*_UNPACED, *(f"ieee80211p.{key}" for key in _DIRECT)),
    "sidelink": (*_UNPACED, *(f"sidelink.{key}" for key in (*_DIRECT, "window_ms=100"))),
    "queue": ("preset=cv2x",),
}

_COMMON_KEYS = ("seed", "link.radio", "link.mtu", "link.pace_mbps", "link.queue_packets")
_OWN_KEYS = {
    f"{section}.{name}": radio
    for radio, section, names in (
        ("queue", "link", "bit_rate_mbps burst_length delay_ms jitter_ms overhead_us preset"),
        ("80211p", "link.ieee80211p", "bit_rate_mbps lifetime_ms power_dbm sensitivity_dbm"),
        ("sidelink", "link.sidelink", "lifetime_ms power_dbm subchannels window_ms"),
    )
    for name in names.split()
}


def settings(overrides: Sequence[str]) -> Scenario:
    """A scenario, of which the study takes the seed and the link.

    Without `link.radio`, a key that only one radio has chooses that radio.
    """
    given = {}
    for text in overrides:
        override = parse_override(text)
        if (key := ".".join(override.path)) not in (allowed := [*_COMMON_KEYS, *_OWN_KEYS]):
            raise UserError(f"--set {show(text)}: this study takes only {', '.join(allowed)}")
        given[key] = override.value
    default = "80211p" if platform.machine() == "x86_64" else "queue"
    implied = next((_OWN_KEYS[key] for key in given if key in _OWN_KEYS), default)
    radio = str(given.get("link.radio", implied)).lower()
    if radio not in NAMES:
        raise UserError(
            f"link.radio: this study takes {', '.join(NAMES)}, on which vehicles hear each other, "
            f"and not {show(given['link.radio'])}"
        )
    presets = (f"link.{preset}" for preset in (f"radio={radio}", *_PRESETS[radio]))
    return load_stand_in("synthetic", [*presets, *overrides])
