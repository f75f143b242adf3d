# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The keys that say what vehicles report, and how often."""

import math
from typing import TYPE_CHECKING, Annotated, Any

import pydantic

from cipherlane_scenario.errors import ScenarioError, show
from cipherlane_scenario.keys import PRINTABLE, REQUIRED, Rule, Section, Short, key, listed, must_be

if TYPE_CHECKING:
    from cipherlane_scenario.model import Scenario

FIRST_JOIN_LIMIT_S = 10  # the most of a first join that coverage leaves out
BUILT_IN_FIELDS = ("stopped", "hard_braking")
"""The flags that a vehicle works out itself."""
MAX_DEADLINE_PERIODS = 64
MAX_STEPS = 1_000_000_000
MAX_VALUES = 128
"""In one report."""
MIN_RATE_HZ = 0.01
_REPORTS_PER_MS_ON_80211P = 3.6

# A whole number stays one, as tables show it.
_Amount = Annotated[
    float,
    pydantic.Field(ge=1e-9, le=1e9),
    pydantic.AfterValidator(lambda amount: int(amount) if amount.is_integer() else amount),
    pydantic.PlainSerializer(lambda amount: amount),
]


class Field(Section):
    """A value that a vehicle reports beside its presence and speed."""

    name: Annotated[
        str,
        must_be(
            "a letter a-z and up to 63 more of a-z, 0-9 and _", pattern="^[a-z][a-z0-9_]{0,63}$"
        ),
    ] = key(REQUIRED, "`stopped`, `hard_braking` or one of your own.")
    from_: Annotated[str, pydantic.Field(max_length=200), PRINTABLE] | None = key(
        Rule("the name", lambda _, field: None if field.name in BUILT_IN_FIELDS else field.name),
        "The trace's column, or SUMO's value, that supplies a field of your own.",
        alias="from",
    )
    step: _Amount = key(1, "Values are rounded to this step, in the field's own unit.")
    max: _Amount = key(1, "The highest value, in the same unit.")

    @pydantic.model_validator(mode="after")
    def _check(self) -> "Field":
        if self.name == "speed_mps":
            raise ScenarioError("name", "is taken: every report has speed_mps already")
        fixed = (("from", self.from_, None), ("step", self.step, 1), ("max", self.max, 1))
        for name, given, wanted in fixed if self.name in BUILT_IN_FIELDS else ():
            if given != wanted and not isinstance(given, Rule):
                problem = f"must be {show(wanted)} for the flag {self.name}, not {show(given)}"
                raise ScenarioError(name, problem)
        if self.max < self.step or round(self.max / self.step) > MAX_STEPS:
            steps = f"from 1 to {MAX_STEPS} steps of {show(self.step)}"
            raise ScenarioError("max", f"must be {steps}, not {show(self.max)}")
        return self


_BY_NAME = Short(
    Annotated[str, must_be("a name")],
    lambda value: {"name": value} if isinstance(value, str) else value,
)


def _deadline_ms(scenario: "Scenario", reporting: "Reporting") -> float:
    period_ms = 1000 / reporting.rate_hz
    by_profile = {"paper": 5000.0, "compact": 800.0}
    wanted = by_profile.get(scenario.encryption.profile, min(0.8 * period_ms, 500.0))
    return min(round(wanted, 3), MAX_DEADLINE_PERIODS * period_ms)


def _max_speed_mps(scenario: "Scenario", _: Any) -> float:
    if scenario.private:
        # The noise in a mean grows with the top speed. Synthetic vehicles reach 60 mph.
        return (
            32.0 if any(each.source == "synthetic" for each in scenario.sources.values()) else 20.0
        )
    encryption = scenario.encryption
    return 32.0 if encryption.profile == "paper" and encryption.scheme in ("bfv", "bgv") else 70.0


def _capacity(scenario: "Scenario", reporting: "Reporting") -> int:
    profile, link = scenario.encryption.profile, scenario.link
    least = 200 if profile in ("paper", "compact") else 1000
    if profile == "stream" and link.radio == "80211p" and link.ieee80211p.bit_rate_mbps <= 6:
        # No more reports fit in a round, and a smaller sum needs smaller pads.
        least = min(least, math.ceil(_REPORTS_PER_MS_ON_80211P * reporting.deadline_ms))
    return max(least, sum(source.known_vehicles for source in scenario.sources.values()))


def _abrupt_mps2(scenario: "Scenario", _: Any) -> float | None:
    """Traffic Manager stops its vehicles harder than tyres can."""
    return 12.0 if any(each.source == "carla" for each in scenario.sources.values()) else None


def _assumed_equipped(scenario: "Scenario", _: Any) -> float | None:
    sources = [each for each in scenario.sources.values() if each.source != "topics"]
    shares = {each.equipped for each in sources} or {1.0}
    return shares.pop() if len(shares) == 1 else None


class Reporting(Section):
    rate_hz: float = key(10.0, "Rounds a second.", ge=MIN_RATE_HZ, le=100)
    deadline_ms: float = key(
        Rule("0.8 periods, at most 500; `compact` 800; `paper` 5000", _deadline_ms),
        f"How long an RSU waits for a round's reports. At most {MAX_DEADLINE_PERIODS} periods.",
        ge=1,
        le=600_000,
    )
    min_cohort: int = key(
        3,
        "No mean of fewer vehicles is published, and no exact sum of fewer reports is sent.",
        ge=1,
        le=100_000,
    )
    assumed_equipped: float | None = key(
        Rule("`traffic.equipped`; none if the entries differ in it", _assumed_equipped),
        "Applications divide the counts by this share, to speak of all vehicles.",
        ge=0.001,
        le=1,
    )
    speed_step_mps: float = key(0.1, "Speeds are rounded to this step.", ge=0.001, le=100)
    max_speed_mps: float = key(
        Rule(
            "70; `paper` with `bfv` or `bgv` 32; with `privacy` 20, or 32 if `synthetic`",
            _max_speed_mps,
        ),
        "A higher speed is reported as this one. The results page says how often.",
        ge=0.1,
        le=1000,
    )
    capacity: int = key(
        Rule(
            "1000; `paper` and `compact` 200; on `80211p` no more than fit the deadline; at least "
            "`traffic.vehicles`",
            _capacity,
        ),
        "The most reports in one sum. A capacity that could overflow the scheme is refused.",
        ge=1,
        le=100_000,
    )
    join_ahead_s: float = key(
        1.0, "Vehicles start to join an RSU this long before they reach its range.", ge=0, le=60
    )
    stale_after_s: float = key(1.0, "An older live sample is not reported.", ge=0.001, le=3600)
    fields: Annotated[list[Annotated[Field, _BY_NAME]], listed(0, MAX_VALUES - 2, "fields")] = key(
        [], "Values that are summed for each zone, beside presence and speed."
    )
    stopped_below_mps: float = key(0.5, "A slower vehicle reports `stopped`.", ge=0.001, le=100)
    abrupt_mps2: float | None = key(
        Rule("12 with CARLA; else none", _abrupt_mps2),
        "A harder stop than this is the simulator's doing, and is not `hard_braking`.",
        ge=0.1,
        le=1000,
    )
    hard_braking_mps2: float = key(
        4.0, "The deceleration, over half a second, that is `hard_braking`.", ge=0.1, le=100
    )

    @property
    def own_fields(self) -> list[Field]:
        """Those that the traffic or a guest's stack must supply."""
        return [field for field in self.fields if field.from_]
