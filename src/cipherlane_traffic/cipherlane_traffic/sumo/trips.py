# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""SUMO's own data on the trips that have ended."""

import re
from collections.abc import Iterator, Mapping
from xml.etree import ElementTree

import libsumo

from cipherlane_traffic.frame import to_ns
from cipherlane_traffic.player import Trip
from cipherlane_traffic.sumo.job import TRIP_INFO, VOLUMETRIC, Job

_G_PER_ML = {"^HBEFA2/": 0.790, "_D_|diesel": 0.836, "": 0.742}
"""With which SUMO turns fuel into a volume, by the first pattern that an emission class has."""


def close_simulation(job: Job, played_ns: range) -> list[Trip]:
    """Gives the trips that ended in a step which starts within `played_ns`."""
    grams = {name: _grams(job, name) for name in libsumo.vehicletype.getIDList()}
    libsumo.close()
    return list(_read(played_ns, grams))


def _grams(job: Job, vehicle_type: str) -> float:
    """In one unit of that type's fuel."""
    if job.options.get(VOLUMETRIC) != "true":
        return 0.001
    emission_class = libsumo.vehicletype.getEmissionClass(vehicle_type)
    return next(grams for pattern, grams in _G_PER_ML.items() if re.search(pattern, emission_class))


def _read(played_ns: range, grams: Mapping[str, float]) -> Iterator[Trip]:
    for _, trip in ElementTree.iterparse(TRIP_INFO):
        if trip.tag != "tripinfo":
            continue
        if to_ns(float(trip.attrib["arrival"])) in played_ns:
            names = "depart", "duration", "timeLoss", "waitingCount"
            depart_s, travel_s, loss_s, stops = (float(trip.attrib[name]) for name in names)
            emissions = trip.find("emissions")  # which a vehicle's own parameter can switch off
            fuel = float("nan" if emissions is None else emissions.attrib["fuel_abs"])
            fuel_g = fuel * grams[trip.attrib["vType"].partition("@" + trip.attrib["id"])[0]]
            yield Trip(trip.attrib["id"], depart_s, travel_s, loss_s, stops, fuel_g)
        trip.clear()
