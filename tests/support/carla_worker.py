# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The CARLA worker with a stand-in for Traffic Manager, which would look beyond loopback.

It notes what it is asked in the file that is its argument.
"""

import json
import sys
from pathlib import Path

from cipherlane_traffic.carla import autopilot, worker


def note(*call):
    with Path(sys.argv[1]).open("a") as file:
        print(json.dumps(call), file=file)


class NotedAutopilot:
    def __init__(self, client, port, seed, synchronous):
        note("start", port, seed, synchronous)

    def drive(self, vehicles):
        """The real one drops those that are not in the client's latest frame."""
        seen = (car.id for car in vehicles if car.get_world().get_snapshot().has_actor(car.id))
        note("drive", sorted(seen))

    def advise(self, vehicle, speed_mps):
        note("advise", vehicle.id, speed_mps)

    def close(self):
        note("close")


if __name__ == "__main__":
    autopilot.Autopilot = NotedAutopilot
    worker.main()
