# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""What a scenario changes in the world, and puts back: synchronous mode and its own vehicles."""

import math
import random
from collections.abc import Callable, Iterable

import carla

from cipherlane_scenario import Scenario
from cipherlane_scenario.sources import Carla
from cipherlane_traffic.carla import autopilot
from cipherlane_traffic.carla.messages import Changes, changes_world
from cipherlane_traffic.errors import TrafficError
from cipherlane_traffic.player import Advice

ROLE = "cipherlane"
"""The `role_name` of the vehicles that we spawn. No other actor is ever destroyed."""


def steps_per_period(entry: Carla, scenario: Scenario) -> tuple[int, float]:
    """Their number and length: the longest within `step_s` that divide a period."""
    period_s = 1 / scenario.reporting.rate_hz
    steps = math.ceil(round(period_s / entry.step_s, 6))
    return steps, period_s / steps


def undo(client: carla.Client, changes: Changes) -> None:
    """For a worker that could not: Traffic Manager aborts its process if the server stalls."""
    world = client.get_world()
    if world.id == changes.episode and changes.spawned:
        client.apply_batch_sync([carla.command.DestroyActor(actor) for actor in changes.spawned])
    if changes.found:
        settings = world.get_settings()
        settings.synchronous_mode, settings.fixed_delta_seconds = changes.found
        world.apply_settings(settings)


class Stage:
    """Of one episode: a reload of the world ends it, with all that was changed."""

    def __init__(
        self,
        client: carla.Client,
        world: carla.World,
        entry: Carla,
        scenario: Scenario,
        notify: Callable[[str], None],
    ) -> None:
        self._client = client
        self._world = world
        self._scenario = scenario
        self._entry = entry
        self._notify = notify
        self._autopilot: autopilot.Autopilot | None = None
        self._spawned: list[int] = []
        self._parked: set[int] = set()  # spawned, and not yet under Traffic Manager
        self._driven: dict[str, carla.Vehicle] = {}  # by their ids in the frames
        self.found_settings: carla.WorldSettings | None = None

    def set_up(self) -> None:
        """Without `tick`, the client must have seen a frame, or it knows of no actors."""
        if self._entry.tick:
            self._take_over_ticking()
        if changes_world(self._entry):
            self._remove_leftovers()
        if self._entry.vehicles:
            self._spawn(self._entry.vehicles, self._scenario.seed)

    def set_off(self, snapshot: carla.WorldSnapshot) -> None:
        """Traffic Manager forgets for good a vehicle that the client's latest frame lacks."""
        arrived = sorted(filter(snapshot.has_actor, self._parked))
        if self._autopilot and arrived:
            vehicles = list(self._world.get_actors(arrived))
            self._autopilot.drive(vehicles)
            self._driven |= {str(vehicle.id): vehicle for vehicle in vehicles}
            self._parked.difference_update(arrived)

    def advise(self, advice: Advice) -> None:
        """Another client's vehicles are left to that client."""
        for name, speed_mps in advice.items():
            if self._autopilot and name in self._driven:
                self._autopilot.advise(self._driven[name], speed_mps)

    def changes(self) -> Changes:
        found = self.found_settings
        mode = None if found is None else (found.synchronous_mode, found.fixed_delta_seconds)
        return Changes(self._world.id, self._spawned, mode)

    def clean_up(self) -> None:
        try:
            if self._autopilot:
                self._autopilot.close()
            self._destroy(self._spawned)
        finally:
            if self.found_settings is not None:
                self._world.apply_settings(self.found_settings)

    def _take_over_ticking(self) -> None:
        if self.found_settings is None:
            self.found_settings = self._world.get_settings()
        settings = self._world.get_settings()
        settings.synchronous_mode = True
        settings.fixed_delta_seconds = steps_per_period(self._entry, self._scenario)[1]
        self._world.apply_settings(settings)
        self._world.tick()

    def _remove_leftovers(self) -> None:
        actors = self._world.get_actors().filter("vehicle.*")
        left = [actor.id for actor in actors if actor.attributes.get("role_name") == ROLE]
        if not left:
            return
        self._notify(f"removing {len(left)} vehicles that an earlier run left in CARLA")
        self._destroy(left)
        if self.found_settings is not None and self.found_settings.synchronous_mode:
            # That run left this too, and to restore it would freeze the world.
            self.found_settings.synchronous_mode = False
            self.found_settings.fixed_delta_seconds = None

    def _spawn(self, wanted: int, seed: int) -> None:
        places = self._world.get_map().get_spawn_points()
        if wanted > len(places):
            raise TrafficError(
                f"{wanted} is more than the town's {len(places)} spawn points", "traffic.vehicles"
            )
        chance = random.Random(seed)
        chance.shuffle(places)
        models = self._models()
        self._autopilot = autopilot.Autopilot(
            self._client, self._entry.traffic_manager_port, seed, self._entry.tick
        )
        error = ""
        while places and (missing := wanted - len(self._spawned)):
            tried, places = places[:missing], places[missing:]
            batch = [carla.command.SpawnActor(chance.choice(models), place) for place in tried]
            for answer in self._client.apply_batch_sync(batch):
                if answer.error:  # as a rule, something stands there
                    error = answer.error
                else:
                    self._spawned.append(answer.actor_id)
        if len(self._spawned) < wanted:
            self._notify(f"CARLA spawned only {len(self._spawned)} of {wanted} vehicles: {error}")
        self._parked = set(self._spawned)

    def _models(self) -> list[carla.ActorBlueprint]:
        """Cars only, which is what CARLA's own traffic script counts as safe from accidents."""
        models = sorted(self._world.get_blueprint_library().filter("vehicle.*"), key=lambda m: m.id)
        if not models:
            raise TrafficError("CARLA has no vehicle blueprints", "traffic.vehicles")
        for model in models:
            model.set_attribute("role_name", ROLE)
        typed = (model for model in models if model.has_attribute("base_type"))
        return [
            m for m in typed if m.get_attribute("base_type").as_str().lower() == "car"
        ] or models

    def _destroy(self, ids: Iterable[int]) -> None:
        if batch := [carla.command.DestroyActor(actor) for actor in ids]:
            self._client.apply_batch_sync(batch)
