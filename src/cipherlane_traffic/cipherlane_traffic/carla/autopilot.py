# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The only calls to Traffic Manager, which runs inside this process and opens a port."""

from collections.abc import Iterable

import carla

from cipherlane_traffic.errors import TrafficError

_KMH_PER_MPS = 3.6


class Autopilot:
    def __init__(self, client: carla.Client, port: int, seed: int, synchronous: bool) -> None:
        self._port = port
        self._synchronous = synchronous
        try:
            self._manager = client.get_trafficmanager(port)
        except RuntimeError as error:
            raise TrafficError(
                f"cannot start Traffic Manager on port {port}: {error}",
                "traffic.traffic_manager_port",
            ) from None
        if synchronous:
            self._manager.set_synchronous_mode(True)
        self._manager.set_random_device_seed(seed)

    def drive(self, vehicles: Iterable[carla.Vehicle]) -> None:
        for vehicle in vehicles:
            vehicle.set_autopilot(True, self._port)

    def advise(self, vehicle: carla.Vehicle, speed_mps: float | None) -> None:
        """A desired speed cannot be unset, but a difference from the speed limit replaces it."""
        if speed_mps is None:
            self._manager.vehicle_percentage_speed_difference(vehicle, 0.0)
        else:
            self._manager.set_desired_speed(vehicle, speed_mps * _KMH_PER_MPS)

    def close(self) -> None:
        if self._synchronous:
            self._manager.set_synchronous_mode(False)
