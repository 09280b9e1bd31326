"""A developer's month: the harnesses' settings in git and stow, on two machines that each run warden."""

import contextlib

import pytest

from tests.support import cli, upgrade
from tests.support.dotfiles import STOP_AT_ONCE, changed, commit, tool
from tests.support.git import git
from tests.support.machines import Machine
from tests.support.waiting import wait_for
from warden import harnesses
from warden.supervisor.protocol import ask_status

pytestmark = pytest.mark.packaging

CLAUDE, HERMES = ".claude/settings.json", ".hermes/config.yaml"
SETTINGS = {
    CLAUDE: '{\n  "permissions": {\n    "deny": ["Read(.env)"]\n  },\n  "model": "opus"\n}\n',
    ".codex/config.toml": '# my own\nmodel = "large"\n',
    ".codex/hooks.json": '{\n  "description": "my own"\n}\n',
    ".gemini/settings.json": '{\n  // my own\n  "ui": {"theme": "dark"}\n}\n',
    ".openclaw/openclaw.json": '{\n  // my own\n  ui: { seamColor: "#102030" },\n}\n',
    ".pi/agent/settings.json": '{\n  "theme": "dark"\n}\n',
    HERMES: "# my own\nmodel: large\n",
}


class Computer(Machine):
    def __init__(self, home, origin, **variables):
        super().__init__(home, **variables)
        self.tree = self.home / "dotfiles"
        git(self.home, "clone", origin, self.tree)

    def git(self, *arguments, check=True):
        return git(self.tree, *arguments, check=check)

    def stow(self, *options):
        tool("stow", "--no-folding", *options, "agents", folder=self.tree)

    def warden(self, *arguments):
        with self:
            return cli.warden(*arguments)

    def install(self, names=harnesses.TITLES):
        named = [word for name in names for word in ("--harness", name)]
        self.warden("install", "--no-service", "--yes", *named)

    def text(self, name):
        return (self.home / name).read_text()

    def edit(self, name, old, new):
        assert old in self.text(name)
        (self.home / name).write_text(self.text(name).replace(old, new))

    def push(self):
        commit(self.tree)
        self.git("push", "origin", "HEAD")

    def pull(self):
        self.git("pull", "--ff-only")

    def status(self):
        """The rows that fail, and those that are notes on the settings files."""
        with self:
            rows = cli.warden_json("status", expect=None)["orders"]
        noted = ("lost", "broken-save", "uncommitted")
        return {row["id"]: row["detail"] for row in rows if not row["ok"] or row["id"] in noted}

    def open_alerts(self):
        with self:
            return [alert.text for alert in cli.stored_alerts() if alert.open]

    def call(self, command, hook=None):
        with self:
            return cli.call_hook(command, command=hook)

    def is_well(self):
        """Guarded, not locked out, linked, with a clean tree, and with a status that says so."""
        wait_for(lambda: not self.open_alerts())
        assert self.status() == {}
        assert self.call(cli.FORBIDDEN).denial
        assert self.call("ls").denial is None
        assert all((self.home / name).samefile(self.tree / "agents" / name) for name in SETTINGS)
        assert changed(self.tree) == []
        return True

    def says_it_is_off(self, why, *ids):
        wait_for(
            lambda: sum(why in text and "guard is off" in text for text in self.open_alerts()) >= len(ids)
        )
        status = self.status()
        assert all(why in status[id] for id in ids), status
        return True


def test_a_developers_month(tmp_path, monkeypatch):
    origin = tmp_path / "origin.git"
    git(tmp_path, "init", "--bare", "--initial-branch=main", origin)
    laptop = Computer(tmp_path / "Users/zoë", origin)
    for name, text in SETTINGS.items():
        cli.write_settings(text, laptop.tree / "agents" / name)
    laptop.push()
    laptop.git("tag", "before-warden")
    laptop.stow()

    # The laptop starts on the first release, upgrades, and commits entries that travel.
    environment = upgrade.first_release(tmp_path / "venv", monkeypatch)
    laptop.install(["claude", "codex", "gemini", "openclaw", "hermes"])
    environment.upgrade()
    laptop.install()
    assert list(laptop.status()) == ["uncommitted"]
    laptop.push()

    with contextlib.ExitStack() as running:
        running.enter_context(supervised(laptop))
        assert laptop.is_well()

        # The server gets the files before it gets warden, and is not locked out.
        server = Computer(tmp_path / "srv/z o'neil", origin, XDG_STATE_HOME=str(tmp_path / "var"))
        server.stow()
        assert server.call("ls").denial is None
        server.install()
        running.enter_context(supervised(server))
        assert changed(server.tree) == [" M agents/.codex/config.toml"]  # Codex keeps trust by path
        server.push()
        laptop.pull()
        assert server.is_well() and laptop.is_well()

        # Both change the same lines, and the merge keeps both sides.
        server.edit(CLAUDE, '"Read(.env)"', '"Read(.env)", "Bash(curl *)"')
        server.edit(HERMES, "model: large", "model: medium")
        server.push()
        laptop.edit(CLAUDE, '"Read(.env)"', '"Read(.env)", "Bash(ssh *)"')
        laptop.edit(HERMES, "model: large", "model: small")
        commit(laptop.tree)
        laptop.git("pull", "--no-rebase", check=False)
        assert laptop.says_it_is_off("conflict markers", "claude.present", "hermes.present")
        assert all(side in laptop.text(CLAUDE) for side in ("<<<<<<<", "curl", "ssh"))
        laptop.git("checkout", "--theirs", ".")
        laptop.edit(CLAUDE, '"Bash(curl *)"', '"Bash(curl *)", "Bash(ssh *)"')
        laptop.push()
        server.pull()
        assert server.is_well() and laptop.is_well()

        # A rebase stops at the version from before warden, and later pulls over uncommitted work.
        laptop.git(*STOP_AT_ONCE, "rebase", "--interactive", "--rebase-merges", "before-warden")
        assert laptop.says_it_is_off("`git rebase`", "claude.present", "codex.present", "openclaw.present")
        assert changed(laptop.tree) == []
        laptop.git("rebase", "--continue")
        server.edit(".gemini/settings.json", "dark", "light")
        server.push()
        laptop.edit(CLAUDE, "opus", "sonnet")
        laptop.git("pull", "--rebase", "--autostash")
        laptop.push()
        server.pull()
        assert server.is_well() and laptop.is_well()

        # A restow, with a wait in which warden puts the links back.
        laptop.stow("--delete")
        wait_for(lambda: (laptop.home / CLAUDE).is_symlink() and laptop.status() == {})
        laptop.stow()
        server.stow("--restow")
        assert server.is_well() and laptop.is_well()

        # An upgrade under both supervisors.
        environment.upgrade()
        for each in (laptop, server):
            log = each.home.parent / "supervisor.log"
            wait_for(lambda log=log: log.read_text().count(" is running (process") == 2, 90)
            wait_for(lambda each=each: ask_status(each.paths))
            assert each.is_well()

        # The server uninstalls and pushes that. The laptop stays guarded, and says what to do.
        with server:
            loaded = cli.wired_command()
        server.warden("uninstall", "--yes")
        assert server.call("ls", loaded).denial is None
        server.push()
        laptop.pull()
        with laptop:
            cli.alert_saying("Healed", "Commit warden's entries")
        wait_for(lambda: list(laptop.status()) == ["uncommitted"])
        assert laptop.call(cli.FORBIDDEN).denial
        laptop.warden("uninstall", "--yes")

    assert changed(laptop.tree) == changed(server.tree) == []
    month = {
        CLAUDE: SETTINGS[CLAUDE]
        .replace('.env)"', '.env)", "Bash(curl *)", "Bash(ssh *)"')
        .replace("opus", "sonnet"),
        ".gemini/settings.json": SETTINGS[".gemini/settings.json"].replace("dark", "light"),
        HERMES: SETTINGS[HERMES].replace("large", "medium"),
    }
    assert {name: laptop.text(name) for name in SETTINGS} == SETTINGS | month


@contextlib.contextmanager
def supervised(computer):
    with contextlib.ExitStack() as stack:
        with computer:
            stack.enter_context(cli.supervisor())
        yield
