"""The Ansible role under the real ansible-core, on the stand-in machine of the managed installation."""

import json
import re
import shutil
import sys
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.git import git
from tests.support.managed_machine import managed_machine
from tests.support.real_programs import installed, run_installer
from tests.support.waiting import wait_for
from warden.supervisor.protocol import ask_status

pytestmark = [pytest.mark.root, pytest.mark.slow, pytest.mark.timeout(1200)]

CHECKOUT = Path(__file__).parents[2]
ANSIBLE = "2.19.15"
TOKEN = "not-for-the-log"
GUARD = """name = "house"
rules = [{{ runs = "{0}", then = "deny", say = "Not that." }}]
cases = [{{ command = "{0}", expect = "deny" }}, {{ command = "true", expect = "pass" }}]
"""
# In place of systemd: for each line in a pipe, it ends the unit's command and starts it again.
MANAGER = """
import os, shlex, subprocess, sys
service = None
for line in open(os.open(sys.argv[1], os.O_RDWR)):
    if service:
        service.terminate(), service.wait()
    if line == "restart\\n":
        unit = dict(line.split("=", 1) for line in open(sys.argv[2]) if "=" in line)
        variables = dict(word.split("=", 1) for word in shlex.split(unit["Environment"]))
        command = shlex.split(unit["ExecStart"].replace("$$", "$"))
        service = subprocess.Popen(command, env=os.environ | variables)
"""


@pytest.fixture
def wheelhouse(tmp_path):
    """All that pip needs, as the sandbox has no network."""
    folder = tmp_path / "the wheels"
    run_installer([sys.executable, "-m", "pip", "wheel", "-w", folder, CHECKOUT, "hatchling"], tmp_path)
    return folder


@pytest.fixture
def fleet(wheelhouse, tmp_path):
    ansible = installed(
        f"ansible-core-{ANSIBLE}",
        lambda into: [
            [sys.executable, "-m", "venv", into],
            [into / "bin/pip", "install", f"ansible-core=={ANSIBLE}"],
        ],
    )
    (tmp_path / "files").symlink_to(wheelhouse)  # where a playbook keeps what it copies
    playbook, pipe = tmp_path / "site.yml", tmp_path / "manager"
    playbook.write_text("- hosts: all\n  gather_facts: false\n  roles: [warden]\n")
    (tmp_path / "bin/systemctl").write_text(f"#!/bin/sh\ncase $2 in restart|stop) echo $2 >{pipe};; esac\n")
    environment = {
        "ANSIBLE_ROLES_PATH": str(CHECKOUT / "ansible/roles"),
        "ANSIBLE_REMOTE_TMP": str(tmp_path / "remote"),
        "ANSIBLE_HOME": str(tmp_path / "ansible"),
        "ANSIBLE_PIPELINING": "1",
        "TMPDIR": str(tmp_path),
    }
    with managed_machine() as (root, user):
        top = root.paths.system_root
        root.sh('cd "$1"; mkdir -p run/systemd/system usr/local/bin; mkfifo "$2"', top, pipe)
        root.start([sys.executable, "-I", "-c", MANAGER, pipe, root.paths.managed.systemd_unit])
        variables = {
            "ansible_python_interpreter": sys.executable,
            "warden_system_root": str(top),
            "warden_python": f"{sys.base_prefix}/bin/python3",
            "warden_pip_arguments": ["--no-index", "--no-compile", "--find-links", str(wheelhouse)],
            "warden_wheel": next(wheelhouse.glob("warden*.whl")).name,
            "warden_policy": "",
        }

        def play(*flags, fails=False, **overrides):
            """Under the strictest umask. Returns the names of the tasks that changed, or what went wrong."""
            command = ["sh", "-c", 'umask 077; exec "$@"', "sh", ansible / "bin/python", "-m", "ansible"]
            command += ["playbook", "-i", "host,", "-c", "local", "--diff", *flags, playbook]
            done = root.run([*command, "-e", json.dumps(variables | overrides)], env=environment, timeout=600)
            said = done.stdout + done.stderr
            assert done.returncode == (2 if fails else 0), said
            assert "WARNING" not in said and TOKEN not in said, said
            tasks = re.findall(r"^TASK \[warden : (.*?)\](.*?)(?=^TASK|^PLAY RECAP)", said, re.M | re.S)
            changed = [name for name, result in tasks if "\nchanged: " in result]
            assert f" changed={len(changed)} " in said, said
            return said if fails else changed

        yield SimpleNamespace(root=root, user=user, top=top, variables=variables, play=play)


def committed(repository):
    git(repository, "init")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "A change")
    return git(repository, "rev-parse", "HEAD").decode().strip()


def policy_against(program, repository):
    repository.mkdir(exist_ok=True)
    (repository / "guard.toml").write_text(GUARD.format(program))
    return (
        f'# Sécurité\n[alerts]\nurls = ["json://127.0.0.1:9/{TOKEN}"]\n'
        f'[guards.team]\nsource = "git+{repository.as_uri()}"\nrev = "{committed(repository)}"\n'
    )


def with_version(wheel, version, folder):
    """Other code in a wheel of the same name."""
    with zipfile.ZipFile(wheel) as old, zipfile.ZipFile(folder / wheel.name, "w") as new:
        for name in old.namelist():
            addition = f'__version__ = "{version}"\n' * (name == "warden/__init__.py")
            new.writestr(name, old.read(name) + addition.encode())
    return new.filename


def test_the_role_installs_converges_upgrades_and_fails_on_a_bad_status(fleet, tmp_path):
    play, user, top, managed = fleet.play, fleet.user, fleet.top, fleet.root.paths.managed
    wheel = tmp_path / "files" / fleet.variables["warden_wheel"]
    sync, wire = "Sync the declared guards", "Wire the harnesses and start the service"
    fleet.variables["warden_policy"] = policy_against("shred", tmp_path / "guards")

    assert "all 40 digits" in play(fails=True, warden_wheel="", warden_git_url="a", warden_git_commit="main")
    assert "has no file lost.whl" in play(fails=True, warden_wheel="lost.whl")
    before = sorted(top.rglob("*"))
    foretold = play("--check")
    assert sorted(top.rglob("*")) == before
    assert play() == foretold
    assert "Not that." in user.denial("shred x")
    assert user.denial("ls") is None
    supervisor = ask_status(managed)["pid"]
    assert play() == play("--check") == []
    assert ask_status(managed)["pid"] == supervisor

    assert "gates.authority" in play(fails=True, warden_policy='[gates]\nauthority = "sometimes"\n')
    assert managed.config_file.read_text() == fleet.variables["warden_policy"]

    fleet.variables["warden_policy"] = policy_against("yes", tmp_path / "guards")
    assert sync in play("--check")
    assert user.denial("yes") is None
    assert sync in play()
    assert "Not that." in user.denial("yes")

    fleet.root.sh("systemctl --system stop")
    wait_for(lambda: ask_status(managed) is None, 30)
    fleet.root.sh('rm "$1"', managed.launcher)
    assert wire in play("--check")
    assert not managed.launcher.exists()
    assert wire in play()
    assert user.denial("ls") is None

    def assert_runs(version):
        assert user.sh('"$1" --version', top / "usr/local/bin/warden") == f"warden {version}\n"
        assert ask_status(managed)["version"] == version
        assert "Not that." in user.denial("yes")
        assert len(list((top / "opt/warden/releases").iterdir())) == 1

    play(warden_wheel=with_version(wheel, "98", tmp_path))
    assert_runs("98")

    code = tmp_path / "code"
    shutil.unpack_archive(wheel, code, "zip")
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(CHECKOUT / name, code)
    (code / "warden/__init__.py").write_text('__version__ = "99"\n')
    fleet.variables.update(warden_wheel="", warden_git_url=code.as_uri(), warden_git_commit=committed(code))
    assert "Build the environment" in play(fails=True, warden_git_commit="0" * 40)
    assert "Not that." in user.denial("yes")
    play()
    assert_runs("99")
    assert play() == []

    sibling = top / "etc/claude-code/managed-settings.d/90-off.json"
    sibling.write_text('{"disableAllHooks": true}')
    for flags in ([], ["--check"]):
        assert re.search(
            f"status of warden is bad.*claude.loadable.*{sibling}", play(*flags, fails=True), re.S
        )
