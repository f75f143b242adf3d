# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""Writes summary.json, zones.csv and report.html."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, count
from pathlib import Path
from typing import Any

from cipherlane_tools.analysis.export import for_json
from cipherlane_tools.analysis.figures.summary import (
    SUMMARY_FORMAT,
    Analysis,
    analyse,
    summarize,
    total_checks,
)
from cipherlane_tools.analysis.figures.target import TARGET_MS
from cipherlane_tools.analysis.reading.run import Run
from cipherlane_tools.analysis.reading.runs import read_run, read_runs
from cipherlane_tools.analysis.sharing import with_figures_of, write_shared_bag
from cipherlane_tools.analysis.zones_csv import write_zones
from cipherlane_tools.errors import UserError
from cipherlane_traffic.progress import Watcher, unwatched
from cipherlane_traffic.temporary import temporary_folder


def write_outputs(
    bags: Sequence[Path],
    out: Path,
    *,
    export: bool = False,
    deadline_ms: float = TARGET_MS,
    share: bool = False,
    watch: Watcher = unwatched,
    read: Run | None = None,
) -> dict[str, Any]:
    """Writes the three files into `out` and returns the summary. Raises UserError.

    Different runs get a folder each, and `out` their comparison. With `export`, every folder also
    gets figures/ and tables/. With `share`, each run's outputs are of a copy without its vehicles,
    which is written beside them as bag/. Nothing is written unless all could be read and fits.
    `read` is the bags' run, if they have been read already.
    """
    runs = iter([(read, 1)]) if read else read_runs(bags, watch)
    first, total = next(runs)
    try:
        with _draft_of(out) as draft:
            if total == 1:
                return _write_run(first, draft, export, deadline_ms, share)[1]
            every = chain([first], (run for run, _ in runs))
            return _write_comparison(every, draft, export, deadline_ms, share)
    except OSError as error:
        raise UserError(
            f"{out}: cannot be written: {error.strerror}; `cipherlane report` can write the "
            "outputs from the bag into another --out"
        ) from None


@contextmanager
def _draft_of(out: Path) -> Iterator[Path]:
    """A folder whose files move into `out` once all are whole."""
    out.mkdir(parents=True, exist_ok=True)
    with temporary_folder("draft-", out) as draft:
        yield draft
        for file in [each for each in draft.rglob("*") if each.is_file()]:
            target = out / file.relative_to(draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)


def _write_run(
    run: Run, out: Path, export: bool, deadline_ms: float, share: bool
) -> tuple[Analysis, dict[str, Any]]:
    from cipherlane_tools.analysis.page.one_run import render_run  # slow to import

    analysis = analyse(run)
    summary = summarize(analysis, deadline_ms)
    if share:  # Charts and tables are then made from the copy, so they cannot show more than it.
        write_shared_bag(run, out / "bag")
        analysis = analyse(read_run([out / "bag"]))
        summary = with_figures_of(summary, summarize(analysis, deadline_ms))
    summary = for_json(summary, lambda x: round(x, 9))
    _write_summary(summary, out)
    with (out / "zones.csv").open("w", encoding="utf-8", newline="") as file:
        write_zones(analysis, file)
    page = render_run(analysis, summary, out if export else None)
    (out / "report.html").write_text(page, encoding="utf-8")
    return analysis, summary


def _write_comparison(
    runs: Iterable[Run], out: Path, export: bool, deadline_ms: float, share: bool
) -> dict[str, Any]:
    from cipherlane_tools.analysis.page.comparison import Column, render_comparison  # as slow

    columns: list[Column] = []
    for number, run in enumerate(runs, start=1):
        label = _label(run.paths[0], [column.label for column in columns])
        folder = re.sub(r"[^\w-]+", "_", f"{number}-{label}")[:50].rstrip("_")
        analysis, summary = _write_run(run, out / folder, export, deadline_ms, share)
        columns.append(Column.of(analysis, summary, label, folder))

    summary = {
        "format": SUMMARY_FORMAT,
        "holds_tracks": any(column.summary["holds_tracks"] for column in columns),
        "sums": total_checks(column.summary["sums"] for column in columns),
        "runs": [{"label": c.label, "folder": c.folder, **c.summary} for c in columns],
    }
    _write_summary(summary, out)
    page = render_comparison(columns, out if export else None)
    (out / "report.html").write_text(page, encoding="utf-8")
    return summary


def _label(bag: Path, taken: Collection[str]) -> str:
    """The nearest name on the path that the user chose, and not the recorder."""
    bag = bag.resolve()
    names = [bag.name if bag.is_dir() else bag.stem, *(parent.name for parent in bag.parents)]
    name = next(each for each in names if not re.fullmatch(r"bag(_[0-9]+)?|metadata", each))
    name = name.encode(errors="replace").decode() or "run"
    labels = (name if number == 1 else f"{name} ({number})" for number in count(1))
    return next(label for label in labels if label not in taken)


def _write_summary(summary: Mapping[str, Any], out: Path) -> None:
    out.mkdir(parents=True, exist_ok=True)
    text = json.dumps(summary, indent=2, allow_nan=False)
    (out / "summary.json").write_text(text + "\n", encoding="utf-8")
