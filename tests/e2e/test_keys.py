# SPDX-FileCopyrightText: The Cipherlane authors
# SPDX-License-Identifier: Apache-2.0
"""`cipherlane keys`, and runs from a key folder."""

import shutil
import stat

import pytest
import yaml

PRIVATE_FILES = {"authority.key", "tmc.key", "rsu-crossing.key", "fleet.key"}
FILES_OF_ROLE = {
    "tmc": ["trust.pub", "tmc.key"],
    "crossing": ["trust.pub", "he.pub", "rsu-crossing.key"],
    "fleet": ["trust.pub", "fleet.key"],
}
PATIENT = {"reporting.deadline_ms": 2000, "reporting.join_ahead_s": 2}
ENDLESS = {"duration_s": 600}


@pytest.fixture(scope="module")
def made(module_cli):
    return module_cli.start("keys", "make", "profiles", out="keys").wait()


@pytest.fixture
def keys(made, cli):
    """A copy, which a test may spoil."""
    return shutil.copytree(made.folder, cli.folder / "keys")


def inspect(cli, file):
    return yaml.safe_load(cli.start("keys", "inspect", file).wait().stdout)


def fields_of(file):
    """As docs/reference/wire-format/handshake.md lays a key file out."""
    rest, fields = file.read_bytes()[19:-32], []
    while rest:
        end = 4 + int.from_bytes(rest[:4], "little")
        fields.append(rest[4:end])
        rest = rest[end:]
    return fields


def samples_of_secrets(keys):
    """Pieces from all over each secret key, but for any that the public HE key has too."""
    secrets = fields_of(keys / "authority.key")[2:]
    for name in PRIVATE_FILES - {"authority.key"}:
        secrets += fields_of(keys / name)[::2]
    public = (keys / "he.pub").read_bytes()
    pieces = {key[at : at + 32] for key in secrets for at in range(0, len(key) - 32, 200)}
    return {piece for piece in pieces if len(set(piece)) > 16 and piece not in public}


def test_make_keeps_secrets_private_and_says_who_needs_what(made):
    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in made.folder.iterdir()}
    assert modes.keys() == PRIVATE_FILES | {"trust.pub", "he.pub"}
    assert {modes[name] for name in PRIVATE_FILES} == {0o600}
    assert stat.S_IMODE(made.folder.stat().st_mode) == 0o700
    lines = [line.split() for line in made.stdout.splitlines()]
    for role, files in FILES_OF_ROLE.items():
        assert [role, *files] in lines


def test_inspect_shows_that_only_the_tmc_can_decrypt(cli, keys):
    files = sorted(keys.iterdir())
    documents = yaml.safe_load_all(cli.start("keys", "inspect", *files).wait().stdout)
    shown = dict(zip((file.name for file in files), documents, strict=True))
    assert [name for name in shown if shown[name].get("holds_he_secret_key")] == ["tmc.key"]
    assert shown["trust.pub"]["authority"] == shown["authority.key"]["authority"]
    assert shown["rsu-crossing.key"]["certificates"][0]["subject"] == "crossing"
    assert {entry["kind"] for entry in shown["fleet.key"]["certificates"]} == {"pseudonym"}


def test_a_run_from_a_key_folder_lets_no_secret_out(cli, keys):
    settings = PATIENT | ENDLESS | {"keys.dir": "keys", "record.fragments": True}
    run = cli.start_run("profiles", settings, runtime="udp")
    run.wait_for_results(2).press_ctrl_c().wait(status=130)
    assert "Making keys" not in run.stdout
    assert run.summary["rounds"]["wrong"] == 0
    assert {file.name for file in keys.iterdir()} >= PRIVATE_FILES

    files = [file.read_bytes() for file in run.folder.rglob("*") if file.is_file()]
    written = b"".join([*files, run.stdout.encode(), run.stderr.encode()])
    secrets = samples_of_secrets(keys)
    assert len(secrets) > 100
    assert sum(piece in written or piece.hex().encode() in written for piece in secrets) == 0
    # The same search does find what is public: the certificate that the RSU broadcasts.
    assert fields_of(keys / "rsu-crossing.key")[1][100:132] in written


def test_roles_with_only_their_own_keys_run_apart_and_their_bags_merge(cli, keys, loopback_hosts):
    def start(role):
        own = cli.folder / f"{role}-keys"
        own.mkdir()
        for name in FILES_OF_ROLE[role]:
            shutil.copy(keys / name, own)
        if role == "fleet":
            cli.start("keys", "add-signals", keys).wait()
            shutil.copy(keys / "signals.key", own)
        settings = PATIENT | ENDLESS | {"hosts": loopback_hosts, "keys.dir": own.name}
        return cli.start_run("profiles", settings, runtime="udp", role=role)

    tmc, rsu, fleet = (start(role) for role in FILES_OF_ROLE)
    tmc.wait_for_results(3)
    fleet.press_ctrl_c().wait(status=130)
    rsu.press_ctrl_c().wait()
    tmc.press_ctrl_c().wait()
    assert tmc.summary["rounds"]["wrong"] is None

    merged = cli.start("report", tmc.folder, rsu.folder, fleet.folder, out="merged").wait()
    assert merged.summary["rounds"]["checked"] >= 3
    assert merged.summary["rounds"]["wrong"] == 0
    assert len(merged.zones) == len(tmc.messages["/cipherlane/results"])
    times_s = {each.round: each.time_s for each in fleet.messages["/cipherlane/traffic_clock"]}
    results = [each for each in tmc.messages["/cipherlane/results"] if each.round in times_s]
    assert (
        [each.time_s for each in results[-10:]] == [times_s[e.round] for e in results[-10:]] != []
    )


def test_nobody_links_with_a_revoked_rsu(cli, keys):
    serial = inspect(cli, keys / "rsu-crossing.key")["certificates"][0]["serial"]
    assert cli.start("keys", "revoke", keys, serial).wait().stderr == ""
    assert inspect(cli, keys / "trust.pub")["revoked"] == [serial]

    run = cli.start_run("profiles", {"keys.dir": "keys"}, runtime="udp")
    run.wait_until(lambda: "revoked" in run.stderr).press_ctrl_c().wait(status=130)
    assert run.zones == []
    assert "The traffic never began." in run.summary["notes"]
    assert any("revoked" in reason for drops in run.summary["drops"].values() for reason in drops)


@pytest.mark.parametrize("workflow", ["reports", "round_trip"])
def test_a_revocation_ends_the_links_of_stations_that_are_running(cli, workflow):
    settings = PATIENT | ENDLESS | {"workflow": workflow}
    keys = cli.start("keys", "make", "profiles", settings=settings, out="keys").wait().folder
    serial = inspect(cli, keys / "rsu-crossing.key")["certificates"][0]["serial"]
    run = cli.start_run("profiles", settings | {"keys.dir": "keys"}, runtime="udp")
    run.wait_until(lambda: run.results_printed or " present\n" in run.stdout)

    cli.start("keys", "revoke", keys, serial).wait()
    for other_end in ("RSU crossing", "a vehicle"):
        run.wait_until(lambda end=other_end: f"the link with {end} has ended" in run.stderr)
    run.wait_until(lambda: "no link with RSU crossing: its certificate is revoked" in run.stderr)


def test_keys_for_another_profile_are_refused(cli, keys):
    settings = {"keys.dir": "keys", "encryption.profile": "paper"}
    message = cli.start_run("profiles", settings, runtime="udp").refusal()
    assert "stream" in message
    assert "paper" in message


@pytest.mark.parametrize("name", ["tmc.key", "trust.pub"])
def test_a_damaged_key_file_is_named(cli, keys, name):
    damaged = bytearray((keys / name).read_bytes())
    damaged[100] ^= 1
    (keys / name).write_bytes(damaged)
    run = cli.start_run("profiles", {"keys.dir": "keys"}, runtime="udp")
    for command in (run, cli.start("keys", "inspect", keys / name)):
        assert f"{keys / name}: the key file is damaged" in command.refusal()


def test_a_missing_key_file_is_named_before_the_run(cli, keys):
    (keys / "fleet.key").unlink()
    run = cli.start_run("profiles", {"keys.dir": "keys"}, runtime="udp")
    assert "has no readable fleet.key" in run.refusal()
    assert not run.folder.exists()


def test_a_folder_without_the_key_for_signals_gives_no_advice_until_one_command_adds_it(cli):
    zone = {
        "name": "west",
        "polygon": [[-90, -10], [0, -10], [0, 10], [-90, 10]],
        "stop_line": [0, 0],
        "signal": {"cycle_s": 6, "green_from_s": 0, "green_s": 5},
    }
    settings = PATIENT | {
        "duration_s": 2,
        "rsus": [{"name": "crossing", "position": [0, 0], "zones": [zone]}],
        "applications.green_light": True,
    }
    made = cli.start("keys", "make", "profiles", settings=settings, out="keys").wait()
    assert "trust.pub fleet.key signals.key" in made.stdout
    (made.folder / "signals.key").unlink()

    run = cli.run("profiles", settings | {"keys.dir": "keys"}, runtime="udp")
    assert "`cipherlane keys add-signals DIR` makes it" in run.stderr
    assert run.zones
    assert not run.messages["/cipherlane/green_windows"]

    cli.start("keys", "add-signals", made.folder).wait()
    assert inspect(cli, made.folder / "signals.key")["certificates"][0]["kind"] == "signals"
    run = cli.run("profiles", settings | {"keys.dir": "keys"}, runtime="udp")
    assert run.messages["/cipherlane/green_windows"]
    assert "File exists" in cli.start("keys", "add-signals", made.folder).refusal()
