# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What a worker is to simulate and to read. This module does not need libsumo."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from cipherlane_traffic.maps.network import Point, Turn

VOLUMETRIC = "emissions.volumetric-fuel"
TRIP_INFO = "cipherlane.tripinfo.xml"
TRIPS = "trips.pickle"
"""The file in its folder, in which a worker leaves a list of `Trip` when its input ends."""

EMISSIONS = {
    "fuel": "getFuelConsumption",
    "fuel_ml_s": "getFuelConsumption",  # with the option emissions.volumetric-fuel
    "electricity": "getElectricityConsumption",
    "CO2": "getCO2Emission",
    "CO": "getCOEmission",
    "HC": "getHCEmission",
    "NOx": "getNOxEmission",
    "PMx": "getPMxEmission",
    "noise": "getNoiseEmission",
}
OF_ALL = {
    "speed": "getSpeed",
    "waiting": "getWaitingTime",
    "angle": "getAngle",
    "slope": "getSlope",
    "pos": "getLanePosition",
}
OF_VEHICLES = {"odometer": "getDistance", "personNumber": "getPersonNumber"}
OF_MICROSCOPIC_VEHICLES = {"timeLoss": "getTimeLoss"}
FIELDS = EMISSIONS | OF_ALL | OF_VEHICLES | OF_MICROSCOPIC_VEHICLES
"""From the name of a value in SUMO's outputs to the function of libsumo that gives it."""


@dataclass(frozen=True)
class Job:
    options: Mapping[str, str]  # SUMO's, without the dashes
    rate_hz: float
    start_s: float
    duration_s: float | None
    kinds: Collection[str]
    fields: Mapping[str, str]  # from a name in Frame.fields to one of FIELDS
    lights: Sequence[tuple[Point, Turn]]  # the end of a lane, and the turn that has its light
