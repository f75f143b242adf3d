# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0

"""A run's folder is moved, as to another machine, and the run is repeated from it."""

import hashlib
import shlex
import shutil
from importlib import metadata

import pytest
import yaml
from command_line import CHECKOUT, open_cli

LIGHT = {"encryption": {"profile": "none"}, "handshake": {"suite": "none"}}
STREET = {
    "traffic": {"source": "file", "path": "traces"},
    "rsus": [{"name": "a", "position": [0, 0]}],
    "reporting": {"rate_hz": 1},
    **LIGHT,
}


@pytest.fixture(scope="module")
def received(tmp_path_factory):
    """A run on SUMO, whose folder has moved and whose town is gone."""
    with open_cli(tmp_path_factory.mktemp("sender")) as cli:
        town = shutil.copytree(CHECKOUT / "config/towns/corridor", cli.folder / "town")
        (town / "demand").mkdir()
        (town / "corridor.rou.xml").rename(town / "demand/cars.xml")
        (town / "corridor.rou.xml").write_text('<routes><include href="demand/cars.xml"/></routes>')
        scenario = yaml.safe_load((CHECKOUT / "config/scenarios/corridor.yaml").read_text())
        scenario["traffic"] |= {"path": "town", "equipped": 0.6}
        run = cli.run(cli.write(scenario | LIGHT | {"duration_s": 8}))
        shutil.rmtree(town)
        run.folder = run.folder.rename(cli.folder / "it's here")
        return run


def write_trace(cli, vehicles):
    rows = (f"{time},{name},0,0,0\n" for time in (0, 1) for name in vehicles)
    (cli.folder / "traces").mkdir(exist_ok=True)
    (cli.folder / "traces/a.csv").write_text("time,id,x,y,speed\n" + "".join(rows))


def test_the_summary_and_the_page_have_the_digests_and_sumos_version(received):
    net = (CHECKOUT / "config/towns/corridor/corridor.net.xml").read_bytes()
    properties = received.summary["properties"]
    assert properties["sha256 of corridor.net.xml"] == hashlib.sha256(net).hexdigest()
    assert properties["sumo"] == metadata.version("libsumo")
    assert "ns3" not in properties
    assert hashlib.sha256(net).hexdigest() in (received.folder / "report.html").read_text()


def test_a_moved_folder_repeats_from_its_copies_and_tells_of_another_sumo(cli, received):
    folder = shutil.copytree(received.folder, cli.folder / "copy")
    text, version = (folder / "scenario.yaml").read_text(), metadata.version("libsumo")
    (folder / "scenario.yaml").write_text(text.replace(f'sumo: "{version}"', 'sumo: "1.2.3"'))
    again = cli.run("copy")
    assert again.zones == received.zones != []
    assert f"made with SUMO 1.2.3, and this is {version}" in again.stderr
    assert again.summary["properties"] == received.summary["properties"]


def test_without_its_inputs_it_gives_the_command_that_replays_the_bag(cli, received):
    folder = shutil.copytree(received.folder, cli.folder / "it's: {here}")
    (folder / "inputs/0/demand/cars.xml").unlink()
    message = cli.start_run(folder).refusal()
    assert "town/corridor.sumocfg is missing" in message and "cars.xml is missing" in message
    command = shlex.split(message.partition(": ./cipherlane ")[2])
    again = cli.start(*command, out="again").wait()
    assert again.zones == received.zones
    for topic in ("/cipherlane/signals", "/cipherlane/queues"):
        assert repr(again.messages[topic]) == repr(received.messages[topic]) != "[]"
    assert "warning" not in again.stderr


def test_a_changed_trace_gives_way_to_its_copy_and_without_one_is_refused(cli):
    write_trace(cli, "abc")
    first = cli.run(cli.write(STREET, "street.yaml"))
    write_trace(cli, "abcd")
    again = cli.run(first.folder)
    assert "a.csv has changed since the run, so the run's own copy is used" in again.stderr
    assert again.zones == first.zones

    shutil.rmtree(first.folder / "inputs")
    message = cli.start_run(first.folder).refusal()
    assert (
        "a.csv has changed since the run. Name the file to use with --set traffic.path=" in message
    )
    chosen = cli.run(first.folder, {"traffic.path": "traces"})
    assert "these are not the files that the run read" in chosen.stderr
    assert {row["count"] for row in chosen.zones} == {"4"}


def test_a_run_without_ground_truth_and_a_sweeps_run_have_digests_but_no_copies(cli):
    write_trace(cli, "abc")
    private = cli.run(cli.write(STREET, "street.yaml"), {"record.truth": False})
    cli.write({"scenario": "street.yaml", "repeats": 1}, "sweep.yaml")
    swept = cli.start("sweep", "sweep.yaml", "--bags", out="sweep").wait()
    (bag,) = swept.folder.glob("runs/*/bag")
    digest = hashlib.sha256((cli.folder / "traces/a.csv").read_bytes()).hexdigest()
    for folder in (private.folder, bag.parent):
        assert digest in (folder / "scenario.yaml").read_text()
        assert not (folder / "inputs").exists()
