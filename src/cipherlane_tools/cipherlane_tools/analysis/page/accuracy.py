# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""The results beside the truth of all vehicles, and the trips that those vehicles made."""

from collections.abc import Iterator, Mapping
from typing import Any

from cipherlane_tools.analysis import caveats, charts
from cipherlane_tools.analysis.charts import COLOURS, Line
from cipherlane_tools.analysis.figures.accuracy import ERRORS
from cipherlane_tools.analysis.figures.estimates import Estimator, filled
from cipherlane_tools.analysis.figures.summary import Analysis
from cipherlane_tools.analysis.figures.trips import MEANS
from cipherlane_tools.analysis.page.blocks import Block, Chart, Listing, Section, over_time
from cipherlane_tools.analysis.page.panel import Panel
from cipherlane_tools.analysis.page.series import Series
from cipherlane_tools.analysis.wording import percent

Summary = Mapping[str, Any]

_CHARTED = {
    "count": ("Count", "vehicles"),
    "speed_mps": ("Speed", "m/s"),
    "queue_m": ("Queue", "m"),
}
_HEADINGS = [f"{name}, {unit}" for name, unit in _CHARTED.values()]
_CAUSES = {
    "rounding": "rounding",
    "equipped": "equipped share",
    "radio": "radio",
    "min_cohort": "min_cohort",
    "noise": "noise",
}
_ROWS = 13
_INTRO = (
    "Each error is the mean absolute difference from the truth of all vehicles, over zones and "
    "rounds, without the first join. A count is estimated as the reported one divided by the "
    "equipped share."
)


def accuracy_section(analysis: Analysis, summary: Summary, series: Series) -> Section:
    if summary["accuracy"]["every_round"]["count_mae"] is None:
        return Section("Accuracy", [])
    places = [("All zones", summary)] + [
        (Panel.label(rsu["name"], zone["name"]), zone)
        for rsu in summary["rsus"]
        for zone in rsu["zones"]
        if not summary["shared"]
    ]
    blocks = [
        _errors(places),
        _congestion(places),
        *_causes(summary["accuracy"]),
        *_worst_zones(analysis, summary, series),
    ]
    noisy = " Noise, as a cause, includes the lag of smoothing and the means that are lost in it."
    return Section("Accuracy", blocks, _INTRO + noisy * bool(summary["privacy"]["epsilon"]))


def trips_section(summary: Summary) -> Section:
    if not (trips := summary["trips"]):
        return Section("Trips", [])
    groups = {"All": trips}
    if trips["followers"]["count"]:
        groups |= {"Followers of advice": trips["followers"], "Others": trips["others"]}
    heading = ("Vehicles", "Trips", "Travel time, s", "Time lost, s", "Stops", "Fuel, g")
    rows = [(name, each["count"], *(each[key] for key in MEANS)) for name, each in groups.items()]
    listing = Listing("trips", "Means a trip", [heading, *rows], wide=True)
    return Section("Trips", [listing], "The trips that ended during the run, by SUMO's own data.")


def _errors(places: list[tuple[str, Summary]]) -> Block:
    rows = [
        (
            label,
            *(place["accuracy"][ERRORS[quantity]] for quantity in _CHARTED),
            *(percent(place["accuracy"][key]) for key in ("availability", "speed_availability")),
        )
        for label, place in places
    ]
    heading = ("Zone", *_HEADINGS, "With a result", "With a speed")
    caption = (
        "Of the values that were published. The last column is a share of the rounds in which "
        "the zone had a vehicle."
    )
    return Listing("accuracy", "Errors", [heading, *rows], caption, wide=True, shown=_ROWS)


def _congestion(places: list[tuple[str, Summary]]) -> Block:
    rows = [
        (
            label,
            *(percent(own[key]) for key in ("precision", "recall")),
            *(own[key] for key in ("episodes", "episodes_detected", "time_to_detect_s")),
        )
        for label, place in places
        if (own := place["congestion"])["episodes"] or own["precision"] is not None
    ]
    heading = ("Zone", "Precision", "Recall", "Episodes", "Detected", "Time to detect, s")
    caption = (
        "The truth is the same rule applied to all vehicles. Zones with neither congestion nor a "
        "warning are left out."
    )
    title = "Congestion warnings"
    listing = Listing("warnings", title, [heading, *rows], caption, wide=True, shown=_ROWS)
    return listing if rows else None


def _causes(accuracy: Summary) -> Iterator[Block]:
    parts = {label: accuracy["causes"][cause] for cause, label in _CAUSES.items()}
    if parts["radio"]["count_mae"] is None:
        return
    parts["whole error"] = whole = accuracy["every_round"]
    rows = [(label, *(part[ERRORS[q]] for q in _CHARTED)) for label, part in parts.items()]
    caption = (
        f"Over every round. {caveats.UNPUBLISHED} "
        "Each cause is what the error gains when that step is added to those above it. A step "
        "that happens to bring the estimate nearer the truth is negative."
    )
    yield Listing("causes", "Causes of the errors", [("Cause", *_HEADINGS), *rows], caption)
    for quantity, (name, unit) in _CHARTED.items():
        if whole[key := ERRORS[quantity]]:
            lengths = {label: part[key] for label, part in parts.items()}
            figure = charts.signed_bar_chart(lengths, f"{name.lower()} error, {unit}")
            yield Chart(f"causes_{name.lower()}", f"Causes of the {name.lower()} error", figure)


def _worst_zones(analysis: Analysis, summary: Summary, series: Series) -> Iterator[Block]:
    caption = "The zone whose published values are furthest from the truth."
    estimator = Estimator(analysis.run, analysis.join)
    for quantity, (name, unit) in _CHARTED.items():
        errors = {
            (rsu["name"], at, zone["name"]): error
            for rsu in summary["rsus"]
            for at, zone in enumerate(rsu["zones"])
            if (error := zone["accuracy"][ERRORS[quantity]])
        }
        if not errors:
            continue
        rsu, at, zone = max(errors, key=errors.__getitem__)
        own = estimator.of(rsu)
        time_s = series.seconds(own.rounds)
        estimate = filled(quantity, own.published[quantity])
        lines = [
            Line(time_s, own.true[quantity][:, at], COLOURS[6], "all vehicles"),
            Line(time_s, estimate[:, at], COLOURS[1], "estimate"),
        ]
        title = f"{name} in {Panel.label(rsu, zone)}"
        yield over_time(f"worst_{name.lower()}", title, lines, unit, caption, series.first_join_s())
