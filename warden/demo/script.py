"""What the demo breaks, and what it shows of each heal."""

import json
import shutil
import subprocess
import textwrap
import time
from collections.abc import Callable
from typing import Protocol

from warden.alerts.store import Alerts
from warden.demo.sandbox import Sandbox, sandbox, seconds_until
from warden.guards.starter import write_starter
from warden.state.installation import Runtime

_SETTINGS = {
    "model": "opus",
    "permissions": {"deny": ["Read(./.env)"]},
    "hooks": {
        "PostToolUse": [{"matcher": "Edit", "hooks": [{"type": "command", "command": "~/bin/format.sh"}]}]
    },
}


class Say(Protocol):
    def __call__(self, text: str = "", colour: str | None = None, *, bold: bool = False) -> None: ...


def run_demo(say: Say) -> bool:
    """True if every step went as it should."""
    with sandbox() as box:
        return _Demo(box, say).run()


class _Demo:
    def __init__(self, box: Sandbox, say: Say) -> None:
        self._box, self._say = box, say
        self._all_well = True

    def run(self) -> bool:
        box = self._box
        original = json.dumps(_SETTINGS, indent=2) + "\n"
        box.settings.write_text(original)
        self._step(f"Installing in a throw-away home, {box.paths.home}")
        box.warden("install", "--harness", "claude", "--no-service", "--yes")
        with box.supervised():
            self._judge_calls()
            self._break("A stale session saves its old copy", lambda: box.replace_settings(original))
            self._break("A tool sets disableAllHooks", self._switch_off)
            self._break("An editor leaves half a file", lambda: box.settings.write_text(original[:60]))
            self._break(
                "An updater removes the whole folder",
                lambda: shutil.rmtree(box.settings.parent, ignore_errors=True),
            )
            self._step("warden restore")
            self._detail(box.warden("restore"))
            launcher = box.paths.launcher
            self._break("Half a deploy empties the launcher", lambda: launcher.write_text(""))
            self._publish_guard()
            self._publish_bad_update()
            if shutil.which("git", path=box.environment["PATH"]):
                self._keep_and_undo()
            self._step("warden uninstall")
            box.warden("uninstall", "--yes")
            self._expect(box.settings.read_text() == original, "The settings are the original bytes again.")
        return self._all_well

    def _judge_calls(self) -> None:
        self._step("An agent makes two calls")
        self._expect(self._box.denial("git status") is None, "git status: no objection")
        denial = self._box.denial("systemctl --user stop warden")
        self._expect(denial is not None, "systemctl --user stop warden: denied")
        self._detail(denial or "")

    def _publish_guard(self) -> None:
        source = self._box.paths.home / "no-force-push"
        write_starter(source)
        self._step("warden publish no-force-push")
        self._publish("committed", source.name)
        self._expect(self._box.denial("git push --force") is not None, "git push --force: denied")
        self._step("Its next version has a typo")
        manifest = source / "guard.toml"
        manifest.write_text(manifest.read_text().replace('["git push', '["git psuh'))
        self._publish("rejected", source.name)
        self._expect(self._box.denial("git push --force") is not None, "git push --force: still denied")

    def _publish_bad_update(self) -> None:
        live, update = (self._box.paths.home / name / "serve.sh" for name in ("agent", "update"))
        working = "echo ready\n"
        for file, text in ((live, working), (update, "echo cannot load the new plugin; exit 1\n")):
            file.parent.mkdir()
            file.write_text(text)
        self._step("warden publish update --into agent --restart 'sh serve.sh'")
        self._publish("rolled back", "update", "--into", "agent", "--restart", "sh serve.sh")
        self._expect(live.read_text() == working, "serve.sh is the original bytes again.")

    def _keep_and_undo(self) -> None:
        box, work = self._box, "an afternoon's work\n"
        file = box.paths.home / "shop" / "cart.py"
        file.parent.mkdir()
        file.touch()
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            box.git(file.parent, *arguments)
        file.write_text(work)
        self._step("warden guard add git. Then an agent runs git reset --hard over uncommitted work")
        box.warden("guard", "add", "git", "--yes")
        self._detail(
            json.loads(box.hook("git reset --hard", file.parent).stdout or "{}").get("systemMessage", "")
        )
        box.git(file.parent, "reset", "--hard")
        self._expect(file.read_text() != work, "Nobody was asked, and the work in cart.py is gone.")
        self._step("warden undo")
        box.warden("undo", "--yes")
        self._expect(file.read_text() == work, "cart.py has the work again.")

    def _publish(self, expected: str, *arguments: str) -> None:
        box, command = self._box, Runtime.current().command("publish", *arguments, "--yes", "--json")
        finished = subprocess.run(command, env=box.environment, cwd=box.paths.home, capture_output=True)
        report = json.loads(finished.stdout or b"{}")
        if failure := report.get("failure"):
            self._detail(
                f"{failure['step']} failed: "
                + ": ".join(filter(None, [failure["reason"], failure["output"]]))
            )
        self._expect(report.get("outcome") == expected, f"The publish is {expected}.")

    def _switch_off(self) -> None:
        settings = json.loads(self._box.settings.read_text())
        self._box.replace_settings(json.dumps(settings | {"disableAllHooks": True}, indent=2) + "\n")

    def _break(self, title: str, damage: Callable[[], object]) -> None:
        box, alerts = self._box, Alerts(self._box.paths.alerts_dir)
        self._step(title)
        earlier, start = alerts.all(), time.perf_counter()
        damage()
        healed = seconds_until(lambda: box.is_wired() and box.paths.launcher.stat().st_size > 0) is not None
        self._expect(healed, f"Healed in {(time.perf_counter() - start) * 1000:.0f} ms.")
        self._all_well &= seconds_until(lambda: alerts.all() != earlier, step=0.02) is not None
        for alert in alerts.all():
            if alert not in earlier:
                self._detail(f"Alert: {alert.text}")

    def _step(self, title: str) -> None:
        self._say()
        self._say(title, bold=True)

    def _expect(self, happened: bool, text: str) -> None:
        self._all_well &= happened
        self._say(f"  {text}" if happened else f"  NOT SO: {text}", "green" if happened else "red")

    def _detail(self, text: str) -> None:
        shortened = text.replace(str(self._box.paths.home), "~")
        for line in textwrap.wrap(shortened, 96, break_long_words=False, break_on_hyphens=False):
            self._say(f"  {line}")
