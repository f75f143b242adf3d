# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""A summary in sentences, for the terminal's headline and the top of the results page."""

from collections.abc import Iterator, Mapping
from typing import Any

from cipherlane_tools.analysis import wording
from cipherlane_tools.analysis.applications import APPLICATIONS
from cipherlane_tools.analysis.figures.audit import AUDIT_KEYS
from cipherlane_tools.analysis.wording import figure, milliseconds, percent

Summary = Mapping[str, Any]

_OFFSETS_NAMED = 2
_LABEL_WIDTH = 11
# What became of a round without a result, and up to which share a verdict does not mention that.
_WITHOUT_RESULT = {
    "withheld": ("withheld, having too few reports", 0.01),
    "implausible": ("refused as implausible", 0.0),
    "lost": ("lost on the way to the TMC", 0.0),
    "pending": ("still open as the recording ends", 0.01),
}


def headline(summary: Summary) -> str:
    """A few lines of plain text, on one run or on a comparison."""
    if "runs" in summary:
        return "\n\n".join(f"{run['label']}\n{headline(run)}" for run in summary["runs"])
    judged = summary["deadline"]
    is_known = any(judged[key] is not None for key in ("met", "p99_ms", "coverage"))
    parts = [
        *contents(summary).items(),
        ("Incomplete", completion(summary)),
        ("Sums", [sums(summary)]),
        ("Target", target(summary) if is_known or judged["silent_guests"] else []),
        *((label, [text]) for label, text in _figures(summary)),
        ("Equipped", equipped(summary)),
        *((label, [text]) for label, text in _traffic(summary)),
        ("Privacy", audit(summary)),
        *(("Note", [note]) for note in summary["notes"]),
    ]
    return "\n".join(
        f"{'' if index else label:<{_LABEL_WIDTH}}{sentence}"
        for label, sentences in parts
        for index, sentence in enumerate(sentences)
    )


def contents(summary: Summary) -> dict[str, list[str]]:
    """What to know before passing the outputs on, under its label."""
    if summary["holds_tracks"]:
        held = "The bag and the results page hold vehicles' tracks, in plaintext."
        return {"Tracks": [held, "`cipherlane report BAG --share` writes copies without them."]}
    if summary["shared"]:
        return {"Shared": ["This is a copy for sharing, without vehicles' tracks.", noise(summary)]}
    return {}


def noise(summary: Summary) -> str:
    """Whether the results have any."""
    if (asked := summary["privacy"])["epsilon"] is None:
        return (
            "The results are exact, so subtracting one round from the next can give the speed of a "
            "vehicle that enters or leaves a zone."
        )
    budget = f"epsilon {asked['epsilon']:,.10g} over {asked['window_s']:g} s"
    return f"The results have noise, for {budget}."


def audit(summary: Summary) -> list[str]:
    """Nothing on an exact run that could not be audited."""
    found = summary["privacy"]
    sentences = [noise(summary)] if found["epsilon"] and not summary["shared"] else []
    if found["speeds_guessed"] is not None:
        public, tmc, blind = (f"{found[key]:.0%}" for key in AUDIT_KEYS[1:])
        sentences += [
            f"Differencing recovers {public} of the speeds of vehicles that enter or leave a zone.",
            f"From the TMC's sums it recovers {tmc}, and a blind guess gets {blind}.",
        ]
    return sentences


def completion(summary: Summary) -> list[str]:
    """Nothing, unless the run is known not to have come to its end."""
    if summary["complete"] is not False:
        return []
    end, time = summary["end"], figure(summary["duration_s"], "s")
    how = "was stopped" if end["outcome"] == "stopped" else "was cut short by a fault"
    cause = "" if end["outcome"] == "stopped" else f": {end['cause']}"
    return [f"The run {how} after {time}{cause}. Its figures are of that part alone."]


def sums(summary: Summary) -> str:
    """Whether the decrypted sums were right."""
    if trips := summary.get("round_trips"):
        own, noun, given = trips, "round trip", trips["answered"]
    else:
        own, noun, given = summary["rounds"], "round", summary["rounds"]["published"]
    others = [(summary[n], a.sum) for n, a in APPLICATIONS.items() if a.sum and n in summary]
    if summary["sums"]["wrong"]:
        parts = (
            f"{part['wrong']:,} of {part['checked']:,} checked {name}s"
            for part, name in [(own, noun), *others]
            if part["wrong"]
        )
        return f"WRONG: {' and '.join(parts)}."
    if not summary["sums"]["checked"]:
        return f"No {noun} was checked against the plaintext."
    text = f"No wrong {noun} among {own['checked']:,} checked against the plaintext"
    text += "".join(f", nor among {p['checked']:,} {name}s" for p, name in others if p["checked"])
    text += f"{_scope(summary)}."
    if (unchecked := given - own["checked"]) > 0:
        text += f" {unchecked:,} more could not be checked."
    return text


def target(summary: Summary) -> list[str]:
    """Whether the latency target was met, by which figures, and what those leave out."""
    judged = summary["deadline"]
    outcome = {True: "met", False: "missed", None: "not judged"}[judged["met"]]
    if judged["too_close"]:
        outcome += ", as the clocks' uncertainty reaches across it"
    elif summary["end"]["outcome"] == "failed":
        outcome += ", as the run was cut short"
    sentences = [f"The latency target of {judged['limit_ms']:g} ms was {outcome}{_scope(summary)}."]
    if judged["p99_ms"] is None:
        sentences.append("No latency is known.")
    else:
        p99 = _p99(judged["p99_ms"], judged["limit_ms"], judged["p99_uncertainty_ms"])
        sentences.append(f"99% of the latencies are at most {p99}{_modelled(summary)}.")

    share = "unknown" if judged["coverage"] is None else percent(judged["coverage"])
    if judged["coverage"] is not None and judged["coverage"] < judged["min_coverage"]:
        share += f", and the target needs {percent(judged['min_coverage'])}"
    if "round_trips" in summary:
        sentences.append(f"The share of the round trips that were answered is {share}.")
    else:
        sentences.append(f"Coverage, the share of due reports that were counted, is {share}.")
    return [*sentences, *_left_out(summary), *_missed_at(summary)]


def equipped(summary: Summary) -> list[str]:
    """Nothing if all vehicles are equipped, and are taken to be."""
    shares = summary["equipped"]
    if all(share in (None, 1) for share in shares.values()):
        return []
    text = percent(shares["share"]) if shares["share"] else "A part"
    text += " of the vehicles"
    if shares["measured_share"] is not None:
        text += f" ({percent(shares['measured_share'])} of those in the zones)"
    sentences = [f"{text} are equipped. Results and coverage are of these alone."]
    if (assumed := shares["assumed_share"]) not in (None, 1):
        sentences.append(
            f"Applications scale counts, queues and thresholds by a share of {percent(assumed)}."
        )
    return sentences


def latency(summary: Summary, key: str) -> str:
    """A figure of `latency_ms`, with its uncertainty if it has any."""
    return figure(summary["latency_ms"][key], milliseconds(summary["latency_uncertainty_ms"][key]))


def _p99(p99_ms: float, limit_ms: float, margin_ms: float | None) -> str:
    # Three digits must not put it on the other side of the limit.
    is_clear = (float(figure(p99_ms).replace(",", "")) > limit_ms) == (p99_ms > limit_ms)
    text = f"{figure(p99_ms) if is_clear else f'{p99_ms:,.9g}'} {milliseconds(margin_ms)}"
    return text if margin_ms is not None else f"{text} (clocks not corrected)"


def _left_out(summary: Summary) -> Iterator[str]:
    """What has no latency, however high the coverage. A few rounds are idle in most runs."""
    judged, rounds = summary["deadline"], summary["rounds"]
    if judged["left_out_s"]:
        text = f"Both leave out the first {judged['left_out_s']:g} s, when vehicles were joining."
        share = judged["coverage_with_join"]
        yield text if share is None else f"{text} From the start, coverage is {percent(share)}."
    for fate, (words, unremarkable) in _WITHOUT_RESULT.items():
        if rounds[fate] > unremarkable * rounds["total"]:
            yield f"{rounds[fate]:,} of {rounds['total']:,} rounds were {words}."
    if absent := judged["unrecorded_rsus"]:
        yield f"{absent:,} of {len(summary['rsus']):,} RSUs were not recorded."
    for name in judged["silent_guests"]:
        yield (
            f"Coverage leaves out a vehicle that your own stack drives: the guest {name!r} never "
            "reported."
        )


def _missed_at(summary: Summary) -> Iterator[str]:
    """The RSUs that miss the target, unless all that were recorded do, and the zones."""
    judged, rsus = summary["deadline"], summary["rsus"]
    if (names := judged["missed_at"]) and len(names) < len(rsus) - judged["unrecorded_rsus"]:
        rsu = next(each for each in rsus if each["name"] == names[0])
        figures = "no latency"
        if (p99_ms := rsu["latency_ms"]["p99"]) is not None:
            margin_ms = rsu["latency_uncertainty_ms"]["p99"]
            figures = f"p99 {_p99(p99_ms, judged['limit_ms'], margin_ms)}"
        figures += f" at {percent(rsu['coverage'])} coverage"
        if rsu["delivered"] not in (None, 1):
            figures += f", and {percent(rsu['delivered'])} of its sums published"
        yield f"{len(names):,} of {len(rsus):,} RSUs missed it: {rsu['name']!r} has {figures}."
    if low := judged["low_zones"]:
        worst = f"{low[0]['rsu']} / {low[0]['zone']} has {percent(low[0]['coverage'])} coverage"
        yield f"Counts are too low in {len(low):,} zone{'s' * (len(low) > 1)}: {worst}."


def _figures(summary: Summary) -> Iterator[tuple[str, str]]:
    """A line without a single figure says less than the note that explains it, and is left out."""
    rounds, uplink, handshakes = summary["rounds"], summary["uplink"], summary["handshakes"]
    modelled = _modelled(summary)
    if trips := summary.get("round_trips"):
        mean, jitter = figure(trips["rtt_ms"]["mean"], "ms"), figure(trips["jitter_ms"], "ms")
        yield "Rounds", f"{trips['trials']:,} round trips: mean {mean}, jitter {jitter}{modelled}."
    else:
        fates = (f", {rounds[k]:,} {k}" for k in ("published", *_WITHOUT_RESULT) if rounds[k])
        yield "Rounds", f"{rounds['total']:,} closed{''.join(fates)}."
    if summary["latency_ms"]["p50"] is not None:
        times = f"median {latency(summary, 'p50')}, jitter {figure(summary['jitter_ms'], 'ms')}"
        yield "Latency", f"From a vehicle's sample to the decrypted result: {times}{modelled}."
    if offsets := sorted(summary["clocks"]["offsets"], key=lambda each: -abs(each["offset_ms"])):
        named = [f"{wording.clock_pair(o)} {wording.clock_offset(o)}" for o in offsets]
        if (more := len(offsets) - _OFFSETS_NAMED) > 0:
            named[_OFFSETS_NAMED:] = [f"{more:,} smaller offsets"]
        yield "Clocks", f"{'; '.join(named)}."
    if (packets := uplink["packets_per_report"]) is not None:
        size = f"{figure(packets)} packets and {figure(uplink['bytes_per_report'])} bytes"
        has_pads = summary["encryption"]["pad_bytes"] if summary["shared"] else uplink["pads_sent"]
        pads = " and pads (encrypted random numbers)" if has_pads else ""
        yield "Uplink", f"{size} for each report, with handshakes{pads}."
    if attempts := handshakes["attempts"]:
        yield "Handshakes", f"{percent(handshakes['success_rate'])} of {attempts:,} succeeded."
        if (join_s := summary["first_join"]["duration_s"]) is not None:
            join = "a handshake with an RSU" + " and a first pad" * bool(uplink["pads_sent"])
            yield "First join", f"{figure(join_s, 's')}{modelled}. A vehicle joins by {join}."


def _traffic(summary: Summary) -> Iterator[tuple[str, str]]:
    accuracy, congestion, trips = summary["accuracy"], summary["congestion"], summary["trips"]
    units = {"count_mae": "vehicles", "speed_mae_mps": "m/s", "queue_mae_m": "m of queue"}
    if errors := [
        figure(accuracy[k], unit) for k, unit in units.items() if accuracy[k] is not None
    ]:
        share = percent(accuracy["availability"])
        speeds = percent(accuracy["speed_availability"])
        yield "Accuracy", f"Mean errors of what was published: {', '.join(errors)}."
        yield "", f"{share} of rounds have a result, and {speeds} of occupied zones a mean speed."
    if congestion["precision"] is not None or congestion["recall"] is not None:
        text = f"Precision {percent(congestion['precision'])}, "
        text += f"recall {percent(congestion['recall'])}"
        if (time_s := congestion["time_to_detect_s"]) is not None:
            text += f", detected after {figure(time_s, 's')}"
        yield "Congestion", f"{text}."
    if trips and trips["count"]:
        time, loss = (figure(trips[key], "s") for key in ("travel_time_s", "time_loss_s"))
        costs = f"stops {figure(trips['stops'])}, fuel {figure(trips['fuel_g'], 'g')}"
        yield "Trips", f"{trips['count']:,} ended. The mean took {time} with {loss} lost; {costs}."
    elif trips:
        yield "Trips", "None ended during the run."


def _modelled(summary: Summary) -> str:
    return " (modelled)" if summary["modelled"] else ""


def _scope(summary: Summary) -> str:
    return ", in the part that could be read" if summary["missing"] else ""
