# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""The traffic study, shortened: the tutorial's files and commands, and its notebook."""

import re
import sys

import nbformat
import yaml

EXECUTE = """
import sys, nbclient, nbformat
notebook = nbformat.read("study.ipynb", 4)
nbclient.execute(notebook, cwd=sys.argv[1], kernel_name="python3", timeout=170)
nbformat.write(notebook, "study.ipynb")
"""


def test_the_tutorials_files_are_the_ready_ones_and_run(cli, checkout):
    page = (checkout / "docs/tutorials/traffic-study.md").read_text()
    study, shares = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", page, re.DOTALL))
    ready, sweep = (
        yaml.safe_load((checkout / f"config/{kind}/corridor.yaml").read_text())
        for kind in ("scenarios", "sweeps")
    )
    study["traffic"]["path"] = ready["traffic"]["path"] = str(checkout / study["traffic"]["path"])
    assert study == ready
    assert [shares[key] for key in ("grid", "repeats", "baseline")] == [
        sweep[key] for key in ("grid", "repeats", "baseline")
    ]
    assert {*shares["figures"]} <= {*sweep["figures"]}
    once = cli.run(cli.write(study), {"duration_s": 30})
    assert all(f"\n{line} " in once.stdout for line in ("Accuracy", "Congestion", "Trips"))


def test_the_notebook_runs_and_shows_its_figures(cli, checkout):
    notebook = nbformat.read(checkout / "examples/traffic_study.ipynb", 4)
    notebook.cells[1].source += "\nDURATION_S, SEEDS = 30, 1"
    nbformat.write(notebook, cli.folder / "study.ipynb")
    cli.env |= {name: str(cli.folder) for name in ("CIPHERLANE_RUNS", "IPYTHONDIR")}
    cli.start_program(sys.executable, "-c", EXECUTE, checkout / "examples").wait()
    cells = nbformat.read(cli.folder / "study.ipynb", 4).cells
    shown = [
        kind for cell in cells for each in cell.get("outputs", []) for kind in each.get("data", {})
    ]
    assert (shown.count("image/svg+xml"), shown.count("image/png")) == (6, 1)
    assert shown.count("application/vnd.jupyter.widget-view+json") >= 2  # the progress bars
