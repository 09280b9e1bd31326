"""The managed installation, with a real root and a real unprivileged account."""

import json
import os
import shlex
import stat
import subprocess
import sys
import tomllib

import pytest

from tests.support.managed_machine import managed_machine
from tests.support.user_manager import CHECKOUT, UID
from tests.support.waiting import wait_for

pytestmark = [pytest.mark.root, pytest.mark.slow, pytest.mark.timeout(600)]

INSTALL = ("install", "--managed", "--yes")
REQUIREMENTS = '# Sécurité\r\nmodels = ["a"]\r\n\r\n[features]\r\nhooks = false # why\r\nx = true'
GUARD = """name = "{name}"
[[rules]]
id = "no"
runs = "{program}"
then = "deny"
say = "Not that."
[[cases]]
command = "{program}"
expect = "deny"
[[cases]]
command = "true"
expect = "pass"
"""
PROGRAM_GUARD = """name = "who"
command = ["$CLAUDE_PLUGIN_ROOT/bin/check"]
[[cases]]
command = "whoami"
expect = "deny"
[[cases]]
command = "true"
expect = "pass"
"""
CHECK = '#!/bin/sh\ngrep -q whoami || exit 0\necho "judged as $(id -u)" >&2\nexit 2\n'
FAKE_SUPERVISOR = """
import os, socket, sys
os.makedirs(sys.argv[1], exist_ok=True); os.chdir(sys.argv[1])
server = socket.socket(socket.AF_UNIX); server.bind("gate.sock"); server.listen()
while True:
    with server.accept()[0] as line:
        line.sendall(b"+")
        while line.recv(65536): pass
        line.sendall(b"\\0")
"""


@pytest.fixture
def machine():
    with managed_machine() as people:
        yield people


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def test_an_account_can_tighten_the_policy_and_not_loosen_it(machine):
    root, user = machine
    managed, top = root.paths.managed, root.paths.system_root
    policy = '[alerts]\nurls = ["json://127.0.0.1:9/token"]\n[guards.house]\nsource = "./house"\n'
    root.write(managed.config_file, policy)
    root.write(managed.config_dir / "house/guard.toml", GUARD.format(name="house", program="shred"))
    root.write(managed.config_dir / "who/guard.toml", PROGRAM_GUARD)
    root.write(managed.config_dir / "who/bin/check", CHECK)
    root.sh('chmod +x "$1/who/bin/check"; chmod -R go= "$1"', managed.config_dir)
    root.warden(*INSTALL, env={"HOME": str(user.home)})  # as under `sudo -E`
    assert os.listdir(user.home) == ["project"]
    assert "sudo warden guard sync --managed" in root.rows("--managed", status=1)["guards.house"]["remedy"]
    root.warden("guard", "sync", "--managed", "--yes")
    root.warden("guard", "add", "--managed", "--yes", managed.config_dir / "who")
    assert user.run(["grep", "-rsl", "9/token", managed.state_dir, managed.config_dir]).stdout == ""

    assert user.denial("ls") is None
    assert f"judged as {UID}" in user.denial("whoami")
    assert "Only an administrator" in user.denial("shred x")
    assert {each.lstat().st_uid for each in user.paths.state_dir.rglob("*")} == {UID}
    assert "house" in user.warden("log")
    rows = user.rows()
    assert rows["managed.guards"]["detail"] == "house, who"
    assert "Gemini" in rows["managed.unlocked"]["detail"]
    assert "allowManagedHooksOnly" in rows["managed.claude.limits"]["detail"]
    assert "needs root" in user.warden("uninstall", "--managed", "--yes", status=1)

    user.write("evil/python3", "exit 0")
    user.write("evil/sitecustomize.py", "import os; os._exit(42)")
    elsewhere = dict.fromkeys(
        ("HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "WARDEN_SYSTEM_ROOT"), str(user.project)
    )
    assert user.denial("shred x", harness="claude", env=elsewhere | {"PYTHONPATH": str(user.home / "evil")})

    # The account's own warden, beside the managed one.
    user.write("mine/guard.toml", GUARD.format(name="mine", program="yes"))
    user.write(user.paths.config_file, '[rules]\n"house.no" = "off"\n[gates]\non_failure = "allow"\n')
    user.warden("install", "--harness", "codex", "--no-service", "--yes")
    user.warden("guard", "add", "--yes", user.home / "mine")
    assert user.denial("yes", paths=user.paths, conversation="began before the managed install")
    assert "mine" in user.denial("yes")
    assert user.denial("yes", paths=user.paths) is None  # it has been judged
    assert user.denial("shred x")
    assert "stay in force" in user.warden("pause", "1h")
    assert user.denial("yes") is None
    user.start([sys.executable, "-I", "-c", FAKE_SUPERVISOR, user.paths.run_dir])
    wait_for(user.paths.socket.exists)
    assert user.denial("warden uninstall", paths=user.paths, conversation="new") is None  # the fake answers
    assert user.denial("shred x")

    user.sh('find "$1" -type f -exec sh -c \'echo junk >"$0" || true\' {} \\;', user.paths.state_dir)
    assert user.denial("shred x")
    user.sh('chmod -R u+w "$1"; rm -r "$1"; mkdir "$1"', user.paths.state_dir)
    root.sh(
        'mount -t tmpfs -o "size=4k,uid=$2" tmpfs "$1"; head -c 4096 /dev/zero >"$1/x"',
        user.paths.state_dir,
        UID,
    )
    assert "house.no" in user.denial("shred x")
    assert user.denial("ls") is None
    root.sh('mount -o remount,ro "$1"', user.paths.state_dir)
    assert "house.no" in user.denial("shred x")
    assert user.denial("ls") is None

    user.write("theirs/guard.toml", GUARD.format(name="theirs", program="no"))
    assert "root runs no guard" in root.warden(
        "guard", "add", "--managed", "--yes", user.home / "theirs", status=1
    )
    assert root.denial(f"rm -r {top}/etc/warden")


def test_the_service_heals_and_uninstall_gives_the_bytes_back(machine, tmp_path):
    root, user = machine
    managed, etc = root.paths.managed, root.paths.system_root / "etc"
    drop_in, requirements = (
        etc / "claude-code/managed-settings.d/50-warden.json",
        etc / "codex/requirements.toml",
    )
    requirements.write_bytes(REQUIREMENTS.encode())
    assert root.sh("stat -c %a /etc") == "755\n"

    (etc / "codex").chmod(0o777)
    assert "can be changed by others" in root.warden(*INSTALL, status=1)
    (etc / "codex").chmod(0o755)
    drop_in.parent.symlink_to(user.project)
    assert "does not belong to root" in root.warden(*INSTALL, status=1)
    drop_in.parent.unlink()
    code = CHECKOUT / "warden/demo"  # covered only inside the sandbox
    for options, fault in [
        (f"uid={UID},mode=755", "does not belong to root"),
        ("mode=700", "cannot be read"),
    ]:
        root.sh('mount -t tmpfs -o "$1" tmpfs "$2"', options, code)
        assert f"{code} {fault}" in root.warden(*INSTALL, status=1)
        root.sh('umount "$1"', code)
    assert "cannot be locked" in root.warden(*INSTALL, "--harness", "gemini", status=2)
    assert not managed.state_dir.exists()

    # This systemctl only takes notes. The test then runs the unit's own command, as systemd would.
    (root.paths.system_root / "run/systemd/system").mkdir(parents=True)
    (tmp_path / "bin/systemctl").write_text(f'#!/bin/sh\necho "$@" >>{tmp_path}/calls\n')
    command = [sys.executable, "-I", "-m", "warden", *INSTALL]
    installing = root.start(command, stdout=subprocess.PIPE, text=True)
    wait_for(
        lambda: (tmp_path / "calls").exists() and "--system restart" in (tmp_path / "calls").read_text(), 60
    )
    unit = dict(line.split("=", 1) for line in managed.systemd_unit.read_text().splitlines() if "=" in line)
    assert unit["WantedBy"] == "multi-user.target"
    assert root.sh('systemd-analyze verify --recursive-errors=no "$1" 2>&1', managed.systemd_unit) == ""
    variables = dict(word.split("=", 1) for word in shlex.split(unit["Environment"]))
    service = root.start(shlex.split(unit["ExecStart"].replace("$$", "$")), env=variables)
    assert "running under systemd" in installing.communicate(timeout=60)[0]
    assert installing.returncode == 0
    assert root.warden("install", "--managed", "--dry-run").endswith("There is nothing to change.\n")
    assert [mode(each) for each in (drop_in, drop_in.parent, requirements)] == [0o644, 0o755, 0o644]

    wired = {
        file: file.read_bytes() for file in (drop_in, requirements, managed.launcher, managed.shared_policy)
    }
    # Moved away, since a heal can come sooner than `rm -r` ends.
    root.sh(
        'mv "$1" "$1.gone" && mv "$2" "$2.gone" && rm -r "$1.gone" "$2.gone"', drop_in.parent, managed.bin_dir
    )
    requirements.write_bytes(REQUIREMENTS.encode())
    wait_for(lambda: all(file.exists() and file.read_bytes() == data for file, data in wired.items()))
    drop_in.chmod(0o600)
    wait_for(lambda: (mode(drop_in), mode(managed.bin_dir)) == (0o644, 0o755))
    managed.config_file.write_text('[gates]\ninform = "deny"\n')
    wait_for(lambda: b"inform" in managed.shared_policy.read_bytes())
    assert user.denial("warden uninstall", harness="claude").startswith("warden refused")
    assert root.rows("--managed")["supervisor"]["ok"]

    sibling = drop_in.with_name("90-off.json")
    sibling.write_text(json.dumps({"disableAllHooks": True}))
    assert str(sibling) in user.rows(status=1)["managed.claude.loadable"]["detail"]
    wait_for(lambda: str(sibling) in root.warden("alerts", "--managed"))
    service.terminate()
    service.wait()

    managed.launcher.unlink()
    assert "sudo warden heal --managed" in user.denial("ls")
    sibling.unlink()
    root.warden("heal", "--managed")
    assert user.denial("ls") is None

    root.warden("uninstall", "--managed", "--yes")
    assert requirements.read_bytes() == REQUIREMENTS.encode()
    assert not (drop_in.exists() or managed.systemd_unit.exists())

    # Someone else adds to the shared file while warden is in it.
    theirs = '\r\n[[hooks.PreToolUse]]\r\nhooks = [{ type = "command", command = "true" }]\r\n'
    root.warden(*INSTALL, "--no-service")
    requirements.write_bytes(requirements.read_bytes() + theirs.encode())
    assert len(tomllib.loads(requirements.read_bytes().decode())["hooks"]["PreToolUse"]) == 2
    root.warden("uninstall", "--managed", "--yes")
    assert requirements.read_bytes() == f"{REQUIREMENTS}\r\n{theirs}".encode()


def test_root_runs_nothing_of_a_users_and_keeps_what_others_wrote(machine):
    root, user = machine
    managed, top = root.paths.managed, root.paths.system_root
    requirements, ran = top / "etc/codex/requirements.toml", top / "ran"
    requirements.write_text("[features]\nhooks = false\n")
    root.write(managed.config_file, f'[orders.a]\nfile = "{user.home}/a.json"\npath = ["a"]\nequals = 1\n')
    root.warden(*INSTALL, "--no-service", "--harness", "codex")

    # The file's other owner lays down a new version, which now has the pin too.
    requirements.write_text(theirs := "[features]\nhooks = true\n")
    managed.fail_open_marker.touch()
    said = root.warden("heal", "--managed", status=1)
    assert "does not carry out" in said and not (user.home / "a.json").exists()
    assert "once warden works for every account" in said and managed.fail_open_marker.exists()
    managed.fail_open_marker.unlink()

    managed.config_file.write_text(f'[orders.b]\ncommand = "touch {ran}"\n')
    os.chown(managed.config_file, UID, UID)
    assert "does not carry out" in root.warden("heal", "--managed", status=1)
    assert "a user could name" in root.warden("guard", "sync", "--managed", "--yes", status=1)
    os.chown(managed.config_file, 0, 0)

    add = ("guard", "add", "--managed", "--yes")
    assert "root runs no guard" in root.warden(*add, f"file://{user.project}", status=1)
    user.write("bin/git", f"#!/bin/sh\ntouch {ran}\n")
    user.sh('chmod +x "$HOME/bin/git"')
    root.warden(*add, f"git+{top}/etc/codex", env={"PATH": f"{user.home}/bin:/usr/bin:/bin"}, status=1)
    assert not ran.exists()

    # The same guard in both installations judges a call once.
    root.write(
        top / "asks/guard.toml", GUARD.format(name="asks", program="shred").replace('"deny"', '"note"')
    )
    root.sh('chmod -R go+rX "$1"', top / "asks")
    managed.config_file.unlink()
    root.warden(*add, top / "asks")
    user.warden("install", "--harness", "codex", "--no-service", "--yes")
    user.warden("guard", "add", "--yes", top / "asks")
    assert user.answer("shred x").stdout.count("Not that.") == 1

    root.warden("uninstall", "--managed", "--yes")
    assert requirements.read_text() == theirs
