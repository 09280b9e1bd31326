"""Each guide, from the state that its first paragraphs describe."""

import json
import os
import sys

import pytest

from tests.support.git import needs_git
from tests.support.guides import GUIDES, HERMES, Guide, Reader, put_stand_ins
from tests.support.managed_machine import managed_machine
from warden.base.paths import Paths

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the guides show systemd")

HOOK = {"type": "command", "command": "~/dotfiles/hooks/no-deploy.sh", "async": True}
SETTINGS = {
    "model": "opus",
    "permissions": {"deny": ["Read(./.env)"]},
    "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [HOOK]}]},
}
NO_DEPLOY = (
    "#!/bin/sh\nif grep -q 'deploy --prod'; then echo 'Blocked: deploying is not allowed.' >&2; exit 2; fi\n"
)
SHOP = "git init -q ~/work/shop; cd ~/work/shop; echo 'items = []' > cart.py; git add .; git commit -qm Start"


@pytest.fixture
def person(tmp_path):
    """Makes someone with a home of their own, for whom example.com is a folder."""
    put_stand_ins(tmp_path / "bin")

    def make(name, shown, **options):
        home = tmp_path / name
        home.mkdir()
        paths = Paths.from_environment(os.environ | {"HOME": str(home)})
        reader = Reader(paths, {home: shown}, **options)
        (home / ".gitconfig").write_text(
            f"[user]\nname = {name}\nemail = {name}@example.com\n[init]\ndefaultBranch = main\n"
            f'[url "file://{tmp_path}/"]\ninsteadOf = https://example.com/\n'
        )
        return reader

    return make


def follow(name, reader, **others):
    Guide((GUIDES / name).read_text(), reader, **others).follow()


@needs_git
@pytest.mark.slow
def test_developer(person, tmp_path):
    laptop, server = person("laptop", "/home/ada"), person("server", "/home/ada")
    link = "mkdir ~/.claude; ln -s ~/dotfiles/claude/settings.json ~/.claude/"
    laptop.sh(f"git init -q --bare {tmp_path}/dotfiles.git; git clone -q https://example.com/dotfiles.git")
    laptop.sh("cd dotfiles; mkdir claude hooks; cat > hooks/no-deploy.sh; chmod +x hooks/*", NO_DEPLOY)
    laptop.sh("cat > dotfiles/claude/settings.json", json.dumps(SETTINGS, indent=2) + "\n")
    laptop.sh(f"{link}; cd dotfiles; git add .; git commit -qm Start; git push -q; {SHOP}")
    server.sh(f"git clone -q https://example.com/dotfiles.git; {link}")
    follow("developer.md", laptop, server=server)


@needs_git
@pytest.mark.slow
def test_team(person, tmp_path):
    ada, bob = person("ada", "/home/ada"), person("bob", "/home/bob")
    ada.sh(f"git init -q --bare {tmp_path}/acme/guards.git; git clone -q https://example.com/acme/guards.git")
    hook = {"type": "command", "command": '"$CLAUDE_PROJECT_DIR"/.claude/no-deploy.sh'}
    settings = json.dumps({"hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [hook]}]}})
    ada.sh(f"{SHOP}; mkdir .claude; cat > .claude/settings.json", settings)
    ada.sh("cd work/shop/.claude; cat > no-deploy.sh; chmod +x *.sh", NO_DEPLOY.replace("exit 2", "exit 1"))
    bob.sh(f"mkdir .claude; warden install --yes; {SHOP}")
    follow("team.md", ada, bob=bob)


@pytest.mark.slow
def test_operator(person, tmp_path):
    put_stand_ins(tmp_path / "bin", hermes=HERMES)
    server = person("server", "/home/ada", harness="hermes")
    server.sh(
        """
        mkdir .hermes shop update
        echo 'model: large' > .hermes/config.yaml
        echo 'Ask before you pay.' > .hermes/SOUL.md
        echo 'workers = 2' > shop/shop.conf
        echo 'workers = eight' > update/shop.conf
        echo 'grep -q "= [0-9]" shop.conf || { echo workers must be a number; exit 1; }' > shop/restart.sh
        """
    )
    follow("operator.md", server)


@pytest.mark.root
@pytest.mark.slow
def test_administrator():
    with managed_machine() as (root, account):
        top = root.paths.system_root
        for folder in ("bin", "run/systemd/system"):
            root.sh('umask 022; mkdir -p "$1"', top / folder)
        put_stand_ins(top / "bin")
        names, variables = {account.home: "/home/bob", top: ""}, {"PATH": f"{top}/bin:/usr/bin:/bin"}
        sudo, bob = (
            Reader(each.paths, names, start=each.start, **each.variables, **variables)
            for each in (root, account)
        )
        follow("administrator.md", sudo, sudo=sudo, bob=bob)


@pytest.mark.slow
def test_the_readmes_first_minute(person):
    """Its first line installs the package, as the tests of packaging do."""
    ada = person("ada", "/home/ada")
    ada.sh("mkdir -p .claude dotfiles/hooks; cat > .claude/settings.json", json.dumps(SETTINGS))
    ada.sh("cd dotfiles/hooks; cat > no-deploy.sh; chmod +x *.sh", NO_DEPLOY)
    readme = (GUIDES.parents[1] / "README.md").read_text()
    session = readme.partition("```console\n$ pipx install .")[2].partition("\n")[2].partition("```")[0]
    assert "$ warden doctor" in session
    session = session.replace("warden install ", "warden install --yes ")  # the README skips its questions
    Guide(f"```console\n{session}```\n", ada).follow()


def test_every_guide_has_a_test():
    assert all(f"test_{guide.stem}" in globals() for guide in GUIDES.iterdir())


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("```sh\nwarden status\n```\n", "not run"),
        ("```console\nwarden status\n```\n", "not run"),
        ("Type:\n\n    warden status\n", "not run"),
        ("- Type:\n  ```console\n  $ true\n  ```\n", "not run"),
        ("```toml\nowners = []\n```\n", "names no file"),
        ("Then run `warden heal`.\n", "never run"),
        ("```console\n$ echo one two\none\n```\n", "showed:\none two"),
        ("```console\n$ false\n```\n", "exited with 1"),
        ("```console\n$ true  # exits with 1\n```\n", "exited with 0"),
    ],
)
def test_a_guide_fails_for_what_is_not_run_or_not_so(person, text, complaint):
    with pytest.raises(AssertionError, match=complaint):
        Guide(text, person("ada", "/home/ada")).follow()
