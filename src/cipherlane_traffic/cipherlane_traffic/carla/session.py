# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The worker's loop: follows or ticks the world through pauses and reloads, and sends frames."""

import time
from contextlib import suppress
from multiprocessing.connection import Connection

import carla

from cipherlane_traffic import signals
from cipherlane_traffic.carla.drawing import Drawing
from cipherlane_traffic.carla.lights import Lights
from cipherlane_traffic.carla.messages import LOAD_TIMEOUT_S, Job, Labels, Notice, Ready, Speeds
from cipherlane_traffic.carla.server import Server, town_of
from cipherlane_traffic.carla.stage import Stage, steps_per_period
from cipherlane_traffic.carla.vehicles import Vehicles

_LONGEST_POLL_S = 0.025
_QUIET_S = 0.5  # without a frame for so long, the server is asked whether it is there


class _Episode:
    """All that is lost when the world is reloaded."""

    def __init__(self, world: carla.World, job: Job) -> None:
        assert job.scenario is not None
        town_map = world.get_map()
        self.id = world.id
        self.town = town_of(town_map)
        self.vehicles = Vehicles(world, job.entry.ignore_roles, job.entry.kinds)
        self.lights = Lights(world, town_map) if signals.stop_lines(job.scenario) else None
        self.drawing = Drawing(world, town_map, job.scenario) if job.entry.draw else None
        self.sent_frame: int | None = None
        self.ticked_frame: int | None = None
        self.time_offset_s: float | None = None


class Session:
    def __init__(self, server: Server, job: Job, conductor: Connection) -> None:
        assert job.scenario is not None
        self._server = server
        self._job = job
        self._scenario = job.scenario
        self._conductor = conductor
        self._ticks = job.entry.tick
        self._steps, self._step_s = steps_per_period(job.entry, job.scenario)
        self._period_s = self._steps * self._step_s
        self._world = server.client.get_world()
        self._stage: Stage | None = None
        self._episode: _Episode | None = None
        self._town: str | None = None
        self._time_s: float | None = None  # of the last frame sent
        self._heard_at = time.monotonic()
        self._told_of_other_ticker = False

    def run(self) -> None:
        """Ends with EOFError when the conductor has had enough."""
        try:
            if self._ticks:
                self._current_episode()
            self._conductor.send(Ready())
            interval_s = self._step_s if self._ticks else min(self._period_s / 4, _LONGEST_POLL_S)
            due = time.monotonic()
            while True:
                # A server that is too slow sets the pace, and is not hurried afterwards.
                due = max(due + interval_s, time.monotonic())
                self._listen(None if self._job.lockstep else due)
                self._advance_patiently()
        finally:
            self._clean_up()

    def _listen(self, until: float | None) -> None:
        """Reads the conductor's messages until that time, or else until a Step."""
        while True:
            self._server.expect_progress()
            if self._conductor.poll(1 if until is None else max(until - time.monotonic(), 0)):
                message = self._conductor.recv()
                if not isinstance(message, Labels | Speeds):
                    return
                if isinstance(message, Speeds):
                    if self._stage:
                        self._stage.advise(message.advice)
                elif self._episode and self._episode.drawing:
                    self._episode.drawing.label(message)
            elif until is not None:
                return

    def _advance_patiently(self) -> None:
        """Calls fail while the server is held up, or loads a town for another client."""
        give_up = time.monotonic() + LOAD_TIMEOUT_S
        while True:
            try:
                return self._advance()
            except RuntimeError:
                self._server.expect_progress()
                self._server.check_alive()
                if time.monotonic() >= give_up:
                    raise
                self._listen(time.monotonic() + _LONGEST_POLL_S)

    def _advance(self) -> None:
        episode = self._current_episode()
        if episode and self._ticks:
            for _ in range(self._steps if self._job.lockstep else 1):
                self._tick(episode)
        snapshot = self._world.get_snapshot()
        if episode and snapshot.id != episode.id:
            self._advance()
        elif episode and (snapshot.frame != episode.sent_frame or self._job.lockstep):
            self._send(episode, snapshot)
        elif time.monotonic() - self._heard_at > _QUIET_S:
            self._server.check_alive()  # the client goes on giving a dead server's last frame
            self._heard_at = time.monotonic()

    def _current_episode(self) -> _Episode | None:
        """None until a passive client has seen a frame."""
        self._world = self._server.client.get_world()
        if self._episode and self._episode.id == self._world.id:
            return self._episode
        if not self._ticks and self._world.get_snapshot().frame == 0:
            return None
        self._episode = None
        self._server.expect_progress(LOAD_TIMEOUT_S)
        earlier = self._stage
        self._stage = Stage(
            self._server.client, self._world, self._job.entry, self._scenario, self._notify
        )
        if earlier:  # a reload may keep the settings, which are then ours
            self._stage.found_settings = earlier.found_settings
        self._stage.set_up()
        self._conductor.send(self._stage.changes())
        self._episode = _Episode(self._world, self._job)
        if self._town is not None:
            same = self._town == self._episode.town
            change = "" if same else f", and is now {self._episode.town}, not {self._town}"
            self._notify(f"CARLA's world was reloaded{change}; the run goes on in the new one")
        self._town = self._episode.town
        return self._episode

    def _tick(self, episode: _Episode) -> None:
        self._server.expect_progress()
        expected, episode.ticked_frame = episode.ticked_frame, None  # unknown if this times out
        episode.ticked_frame = self._world.tick()
        skipped = expected is not None and episode.ticked_frame > expected + 1
        if (
            skipped
            and self._world.get_snapshot().id == episode.id
            and not self._told_of_other_ticker
        ):
            self._told_of_other_ticker = True
            self._notify(
                "another client also ticks CARLA, so each gets only some of the frames: set "
                "traffic.tick to false, or make the other one passive"
            )

    def _send(self, episode: _Episode, snapshot: carla.WorldSnapshot) -> None:
        assert self._stage is not None
        self._stage.set_off(snapshot)
        elapsed_s = snapshot.timestamp.elapsed_seconds
        if episode.time_offset_s is None:
            # CARLA's time starts again with each episode, and ours must not.
            resumed_s = elapsed_s if self._time_s is None else self._time_s + self._period_s
            episode.time_offset_s = resumed_s - elapsed_s
        time_s = round(elapsed_s + episode.time_offset_s, 6)
        lights = episode.lights.signals() if episode.lights else ()
        self._conductor.send(episode.vehicles.frame(snapshot, time_s, lights))
        self._time_s, self._heard_at, episode.sent_frame = time_s, time.monotonic(), snapshot.frame
        if episode.drawing:
            episode.drawing.renew(time_s, self._heard_at)

    def _clean_up(self) -> None:
        if self._stage is None or self._server.gone:
            return
        self._server.expect_progress()
        try:
            self._stage.clean_up()
        except RuntimeError as error:
            self._notify(f"could not clean up in {self._server.name}: {error}")

    def _notify(self, text: str) -> None:
        with suppress(ConnectionError):
            self._conductor.send(Notice(text))
