# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""One run of the benchmark. Rows ask it for measurements, and each is made only once."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import NamedTuple

from cipherlane_bench import kernels, worker
from cipherlane_bench.kept import Kept
from cipherlane_bench.kernels import Kernels
from cipherlane_bench.loads import Load
from cipherlane_bench.measurement import Measurement
from cipherlane_bench.products import Product
from cipherlane_bench.road import RoadLoad
from cipherlane_tools import forecast, host, terminal
from cipherlane_tools.errors import RunError
from cipherlane_tools.scenarios import load_scenario

_SEEDS = (1, 2, 3, 4, 5)
_QUICK_SEEDS = (1, 2)

AnyLoad = Load | RoadLoad


class RoadRun(NamedTuple):
    number: int
    load: RoadLoad
    """As it was run: with its seed, and shrunk in quick mode."""
    measured: Measurement


class Session:
    def __init__(self, out: Path, *, quick: bool, jobs: int, kept: Kept) -> None:
        self.out = out
        self.quick = quick
        self.seeds: Sequence[int] = _QUICK_SEEDS if quick else _SEEDS
        self.kept = kept
        self.numbers: dict[AnyLoad, int] = {}
        """They count from 1."""
        self.runs: dict[AnyLoad, Measurement] = {}
        """Those that have ended."""
        self.origins: dict[AnyLoad, dict[str, str]] = {}
        """The `folder` and the `build` of each run that succeeded."""
        self.reused = 0
        """How many runs an earlier benchmark had kept."""
        self.release: Product | None = None
        """The first release, if a row is to be compared with it."""
        self.properties: dict[str, str] = {}
        self.faults: list[str] = []
        """Failed runs and wrong sums. The benchmark goes on, and ends with status 1."""
        self.omissions: list[str] = []
        self._kernels: dict[bool, Kernels] = {}
        self._jobs = jobs
        self._runs_folder = out / "runs"
        self._runs_folder.mkdir()  # Of two that were given the same folder, one stops here.
        os.environ.setdefault("OMP_NUM_THREADS", "1")  # for the kernels, as for a run

    def measure(self, load: Load) -> tuple[int, Measurement]:
        """The run's number, and what it gave. It runs alone, as its times may be measured."""
        load = load.shrunk() if self.quick else load
        if self._prepare(load):
            self._run_alone(load)
        return self.numbers[load], self.runs[load]

    def measure_seeds(
        self, loads: Sequence[RoadLoad], seeds: Sequence[int] = ()
    ) -> list[list[RoadRun]]:
        """For each load, a run for each seed. Those in `sim` run side by side."""
        sized = [load.shrunk() if self.quick else load for load in loads]
        seeded = [[replace(load, seed=seed) for seed in seeds or self.seeds] for load in sized]
        simulated: dict[Path, RoadLoad] = {}
        for load in filter(self._prepare, (load for each in seeded for load in each)):
            if load.runtime == "sim":
                simulated[self._folder(load)] = load
            else:
                self._run_alone(load)

        def finished(folder: Path, result: worker.Record | RunError) -> None:
            terminal.say(f"Run {folder.name} has ended: {simulated[folder]}")
            self._finish(simulated[folder], result)

        worker.simulate(list(simulated), self._jobs, finished)
        return [
            [RoadRun(self.numbers[load], load, self.runs[load]) for load in each] for each in seeded
        ]

    def measure_kernels(self, *, only_default: bool = False) -> Kernels:
        """All NaN without Google Benchmark. With `only_default`, so are other profiles' times."""
        if not shutil.which(kernels.PROGRAM):
            self.omit("the kernels: install Google Benchmark (libbenchmark-dev) and build again")
            return kernels.tabulate([])
        if only_default not in self._kernels:
            terminal.say("Kernels")
            self._kernels[only_default] = kernels.measure(
                quick=self.quick, only_default=only_default
            )
        return self._kernels[only_default]

    @property
    def kernels(self) -> Kernels | None:
        """Of all profiles, if they have been measured."""
        return self._kernels.get(False)

    def describe(self, profile: str, scheme: str) -> host.Description:
        file = self._runs_folder / "sizes.yaml"
        Load(vehicles=100, duration_s=1, rate_hz=1, loss=0).write(file)
        overrides = [f"encryption.profile={profile}", f"encryption.scheme={scheme}"]
        overrides += ["rsus.0.zones=null"] if scheme == "ckks-mean" else []
        return forecast.load_of(load_scenario(str(file), overrides), survey_budget_s=None).sizes

    def capacity(self, load: RoadLoad) -> int:
        """How many reports the air of this load's radio can carry in a round."""
        load.write(file := self._runs_folder / "capacity.yaml")
        air = forecast.load_of(load_scenario(str(file)), survey_budget_s=None).sizes.air
        if air is None:
            raise RunError(f"{host.PROGRAM} does not say how many slots there are; build it again")
        return air.slots

    def omit(self, what: str) -> None:
        if what not in self.omissions:
            self.omissions.append(what)

    def fault(self, text: str) -> None:
        self.faults.append(text)
        terminal.fail(text)

    def _folder(self, load: AnyLoad) -> Path:
        return self._runs_folder / str(self.numbers[load])

    def _prepare(self, load: AnyLoad) -> bool:
        """Whether it has yet to be run. If so, its scenario is now written."""
        if load in self.numbers:
            return False
        self.numbers[load] = len(self.numbers) + 1
        if (record := self.kept.get(_key(load))) is not None:
            self.reused += 1
            self._take(load, record)
            return False
        load.write(self._folder(load).with_suffix(".yaml"))
        return True

    def _run_alone(self, load: AnyLoad) -> None:
        terminal.say(f"Run {self.numbers[load]}: {load}")
        try:
            self._finish(load, worker.perform(self._folder(load), load.runtime))
        except RunError as error:
            self._finish(load, error)

    def _finish(self, load: AnyLoad, result: worker.Record | RunError) -> None:
        if isinstance(result, RunError):
            self.runs[load] = Measurement()
            self.fault(f"run {self.numbers[load]} failed: {result}")
        else:
            self.kept.put(_key(load), result)
            self._take(load, result)

    def _take(self, load: AnyLoad, record: worker.Record) -> None:
        self.runs[load] = Measurement.from_json(record["measurement"])
        self.origins[load] = {name: record[name] for name in ("folder", "build")}
        self.properties |= record["properties"]
        if (wrong := self.runs[load].wrong_rounds) > 0:
            number, folder = self.numbers[load], record["folder"]
            self.fault(f"run {number} has {wrong} wrong rounds; its bag is kept in {folder}")


def _key(load: AnyLoad) -> str:
    """A run that was kept with other measurements than today's is not found."""
    return f"{load!r} {[field.name for field in fields(Measurement)]}"
