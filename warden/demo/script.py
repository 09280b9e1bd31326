"""The demo's story. Each step is really done, and what it shows is checked."""

import json
import shutil
import textwrap
import time
from typing import Protocol

from warden.alerts.store import Alerts
from warden.demo.sandbox import Sandbox, sandbox, seconds_until

_GUARD = """\
#!/bin/sh
if grep -q 'deploy --prod'; then echo 'Ask before you deploy.' >&2; exit 2; fi
"""
_HOOK = {"matcher": "bash", "hooks": [{"type": "command", "command": "~/bin/no-deploy.sh"}]}
_SETTINGS = {"model": "opus", "permissions": {"deny": ["Read(./.env)"]}, "hooks": {"PreToolUse": [_HOOK]}}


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
        self._say("All of this really happens, in a throw-away home. Your own files are not touched.")
        self._find_dead_guard()
        before_install = box.settings.read_text()
        self._scene("2. A wipe is healed")
        self._typed("warden install --guards")
        box.warden("install", "--harness", "claude", "--guards", "--no-service", "--yes")
        with box.supervised():
            self._heal_wipe()
            self._keep_and_undo()
            self._publish_bad_update()
            self._scene("And you can take it out again")
            self._typed("warden uninstall")
            box.warden("uninstall", "--yes")
            self._expect(box.settings.read_text() == before_install, "settings.json has its old bytes again.")
        return self._all_well

    def _find_dead_guard(self) -> None:
        box = self._box
        self._write("bin/no-deploy.sh", _GUARD)
        (box.paths.home / "bin/no-deploy.sh").chmod(0o755)
        box.settings.write_text(json.dumps(_SETTINGS, indent=2) + "\n")
        self._scene("1. A dead guard is found")
        self._detail("You wrote a hook to stop deploys, and Claude Code has never complained about it.")
        self._typed("warden doctor")
        [hook] = json.loads(box.warden("doctor", "--json", may_fail=True))["hooks"]
        self._all_well &= hook["state"] == "dead"
        for finding in hook["findings"]:
            self._detail(f"{hook['id']} is {hook['state']}. {finding['detail']}", "yellow")
        self._typed("warden doctor --fix")
        box.warden("doctor", "--fix", "--yes")
        self._expect('"matcher": "Bash"' in box.settings.read_text(), "It said `bash`, and now says `Bash`.")

    def _heal_wipe(self) -> None:
        box, alerts = self._box, Alerts(self._box.paths.alerts_dir)
        self._typed("warden status")
        is_well = json.loads(box.warden("status", "--json", may_fail=True))["ok"]
        self._expect(is_well, "warden's hooks are in place and answer, and its supervisor is watching.")
        whole, earlier = box.settings.read_text(), alerts.all()
        self._detail("Another program overwrites ~/.claude/settings.json with {}.")
        start = time.perf_counter()
        box.replace_settings("{}\n")
        healed = seconds_until(box.is_wired) is not None
        self._expect(healed, f"warden's hooks are back after {(time.perf_counter() - start) * 1000:.0f} ms.")
        self._all_well &= seconds_until(lambda: alerts.all() != earlier, step=0.02) is not None
        for alert in alerts.all():
            if alert not in earlier:
                self._detail(f"Alert: {alert.text}", "yellow")
        self._typed("warden restore")
        box.warden("restore")
        self._expect(box.settings.read_text() == whole, "Your own hook and settings are back too.")

    def _keep_and_undo(self) -> None:
        box, work = self._box, "an afternoon's work\n"
        self._scene("3. Discarded work comes back")
        if not shutil.which("git", path=box.environment["PATH"]):
            self._detail("This part needs git, which was not found.")
            return
        file = box.paths.home / "shop/cart.py"
        self._write("shop/cart.py", "")
        for arguments in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            box.git(file.parent, *arguments)
        file.write_text(work)
        self._detail("An agent runs `git reset --hard` over your uncommitted work. Nobody is interrupted.")
        answer = json.loads(box.hook("git reset --hard", file.parent).stdout or "{}")
        self._detail(answer.get("systemMessage", ""), "yellow")
        box.git(file.parent, "reset", "--hard")
        self._all_well &= file.read_text() != work
        self._typed("warden undo")
        box.warden("undo", "--yes")
        self._expect(file.read_text() == work, "cart.py has the work again.")
        self._expect(
            box.denial("git push --force") is not None, "`git push --force` has no way back, so it is denied."
        )

    def _publish_bad_update(self) -> None:
        box, working = self._box, "echo ready\n"
        self._write("bot/serve.sh", working)
        self._write("update/serve.sh", "echo cannot load the new plugin; exit 1\n")
        self._scene("4. A bad publish rolls back")
        self._detail("An update to your chat bot does not start.")
        self._typed("warden publish update --into bot --restart 'sh serve.sh'")
        arguments = ("update", "--into", "bot", "--restart", "sh serve.sh", "--yes", "--json")
        report = json.loads(box.warden("publish", *arguments, may_fail=True))
        if failure := report.get("failure"):
            self._detail(f"The {failure['step']} failed: {failure['output']}", "yellow")
        is_back = (box.paths.home / "bot/serve.sh").read_text() == working
        is_running = report.get("outcome") == "rolled back" and not report["way_back_failure"]
        self._expect(is_back and is_running, "The old version runs again.")

    def _write(self, name: str, text: str) -> None:
        file = self._box.paths.home / name
        file.parent.mkdir()
        file.write_text(text)

    def _scene(self, title: str) -> None:
        self._say()
        self._say(title, bold=True)

    def _typed(self, command: str) -> None:
        self._say(f"  $ {command}", "cyan")

    def _expect(self, happened: bool, text: str) -> None:
        self._all_well &= happened
        self._say(f"  {text}" if happened else f"  NOT SO: {text}", "green" if happened else "red")

    def _detail(self, text: str, colour: str | None = None) -> None:
        shortened = text.replace(str(self._box.paths.home), "~")
        for line in textwrap.wrap(shortened, 96, break_long_words=False, break_on_hyphens=False):
            self._say(f"  {line}", colour)
