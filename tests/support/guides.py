r"""Follows a guide in docs/guides/ as a reader would, and checks all that it shows.

A guide has three kinds of block, and any other fails:

console  `$ command`, then all that it prints on a terminal. `bob$ command` is typed by someone else.
         The exit status is 0, unless the line ends in `# exits with N`. What follows a question is typed.
toml     A file to write. Its first line is `# PATH`, or `# Add to PATH`.
chat     Lines of `you`, `guest` and `agent`, each followed by what warden makes of it: `warden`, `denied` or
         `asks`. `alert` is a message that warden sends by itself. `agent  $ command` is a tool call, which is
         really run if warden lets it through.

In what is shown, `...` stands for any text, and line breaks count as spaces. Ids and times may differ, and a
later command gets the real id in place of the one that was shown.
"""

import contextlib
import json
import os
import pty
import re
import select
import shlex
import subprocess
import sys
import time
from pathlib import Path

from tests.support.waiting import wait_for
from warden import harnesses
from warden.harnesses.installed import wirings
from warden.model.event import Moment
from warden.model.verdict import Decision
from warden.selftest.conversations import Line
from warden.state.installation import Installation

GUIDES = Path(__file__).parents[2] / "docs/guides"
WARDEN = shlex.join([sys.executable, "-I", "-m", "warden"])

_BLOCK = re.compile(r"^```(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
_TYPED = re.compile(r"^(\w*)\$ (.*)\n", re.MULTILINE)
_SPOKEN = re.compile(r"^(you|guest|agent|alert)  +", re.MULTILINE)
_VARYING = {  # how each looks in a guide, and how it may really look
    r"\d{8}-\d{6}-\d+": r"\d{8}-\d{6}-\d+",
    r"\d{4}-\d\d-\d\d": r"\d{4}-\d\d-\d\d",
    r"(?:[A-Z][a-z]{2} )?\d\d:\d\d:\d\d": r"(?:[A-Z][a-z]{2} )?\d\d:\d\d:\d\d",
    r"\b(?=[a-f]*\d)[0-9a-f]{6,40}\b": r"[0-9a-f]{6,40}",
    r"(?<=process )\d+": r"\d+",
    r"\d+ m?s\b": r"\d+ m?s",
}
_LOOSE = re.compile("|".join([r"( ?\.\.\. ?)", *(f"({shown})" for shown in _VARYING)]))
_ONLY_LOOKS = re.compile(r"(sudo )?warden (status|alerts)\b(?! --test)")  # the supervisor may need a moment
_PATIENCE = 60
_ETC = '"${WARDEN_SYSTEM_ROOT:?}"/etc/'  # a guide's /etc is never this machine's
_TERMINAL = {"COLUMNS": "100", "NO_COLOR": "1", "TERM": "dumb", "GIT_PAGER": "cat"}
_STAND_INS = {
    "warden": f'exec {WARDEN} "$@"',
    "loginctl": "echo Linger=yes",
    "notify-send": "true",
    # The supervisor is a plain process of the test's, in place of a service.
    "systemctl": f"""
        cd "$READER"
        case $2 in restart | stop) [ ! -e .pid ] || {{ kill "$(cat .pid)"; flock .pid rm .pid; }} ;; esac
        [ "$2" = restart ] || exit 0
        [ "$1" = --user ] || scope=--managed
        setsid flock --no-fork .pid {WARDEN} run $scope </dev/null >>.log 2>&1 &
        echo $! > .pid""",
}
HERMES = 'for last; do :; done; printf "%s\\n" "$last" >> ~/.sent'  # as `hermes send`


def put_stand_ins(folder, **more):
    for name, script in (_STAND_INS | more).items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)


class Reader:
    """One person at one terminal. `names` maps real paths to those that the guide shows."""

    def __init__(self, paths, names, *, harness="claude", start=subprocess.Popen, **variables):
        self.paths, self.names, self.harness, self.folder = paths, names, harness, paths.home
        self._start = start
        self._variables = {**os.environ, **_TERMINAL, **dict.fromkeys(("HOME", "READER"), str(paths.home))}
        self._variables |= variables

    def start(self, command, **options):
        return self._start(command, cwd=self.folder, env=self._variables, **options)

    def run(self, command, given=""):
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        process = self.start(command, text=True, **pipes)
        output, errors = process.communicate(given, timeout=_PATIENCE)
        assert process.returncode == 0, f"{command}: {output}{errors}"
        return output

    def sh(self, script, given=""):
        return self.run(["/bin/sh", "-ec", script], given)

    def type(self, command, shown):
        """The exit status, and what the terminal showed."""
        if command.startswith("cd "):
            self.folder = self.sh(f"{command}; pwd").strip()
            return 0, ""
        ours, theirs = pty.openpty()
        process = self.start(["/bin/sh", "-c", command], stdin=theirs, stdout=theirs, stderr=theirs)
        os.close(theirs)
        screen = b""
        with open(ours, "r+b", buffering=0) as terminal, contextlib.suppress(OSError):  # as Linux says EOF
            while select.select([terminal], [], [], _PATIENCE)[0] and (more := terminal.read(65536)):
                screen += more
                if screen.endswith(b"]: "):
                    terminal.write(_answer(screen.decode().rpartition("\n")[2], shown).encode())
        return process.wait(_PATIENCE), self.as_shown(screen.decode().replace("\r\n", "\n"))

    def hook(self, **line):
        """What the harness hears from the command that is wired into it."""
        [step] = Line(**line).steps("guide", str(self.folder), os.urandom(4).hex())
        installation = Installation.load(self.paths.managed) or Installation.load(self.paths)
        wired = next(each for each in wirings(installation) if each.site.harness == self.harness)
        command = [word.replace(Moment.BEFORE_TOOL, step.moment) for word in wired.wired_command()]
        dialect = harnesses.dialect(self.harness)
        payload = dialect.payload(step._replace(speaker="owner")) | self._in_chat(step.speaker)
        return dialect.heard(step.moment, json.loads(self.run(command, json.dumps(payload)) or "{}"))

    def slash_command(self, text, speaker):
        payload = self._in_chat(speaker) | {"prompt": text.removeprefix("/warden")}
        return self.run(["/bin/sh", self.paths.launcher, self.harness, "chat"], json.dumps(payload))

    def _in_chat(self, speaker):
        if self.harness != "hermes":
            return {}
        sender = "123456" if speaker == "owner" else "777"
        chat = {"platform": "telegram", "sender_id": sender, "chat_id": sender}
        return chat | {"session_key": "agent:main:telegram:dm", "wired_home": f"{self.paths.home}/.hermes"}

    def as_shown(self, text):
        for real, shown in self.names.items():
            text = text.replace(str(real), shown)
        return text


def _answer(question, shown):
    answers = [line.removeprefix(question) for line in shown.splitlines() if line.startswith(question)]
    assert answers, f"The guide does not answer: {question}"
    return f"{answers[0]}\n"


class Guide:
    def __init__(self, text, reader, **others):
        """`others` are by their prompts. `sudo` types each command that starts with that word."""
        self._text, self._readers, self._reader = text, {"": reader, **others}, reader
        self._real_ids, self._done = {}, []

    def follow(self):
        kinds = {"console": self._console, "toml": self._file, "chat": self._chat}
        prose = _BLOCK.sub("", self._text)
        assert not re.search(r"```|~~~|\n\n {4}", prose), "There is a block that is not run."
        try:
            for kind, body in _BLOCK.findall(self._text):
                assert kind in kinds, f"This block is not run:\n{body}"
                kinds[kind](body)
        finally:
            for reader in self._readers.values():
                reader.sh("systemctl --user stop")
        for named in re.findall(r"`((?:sudo |/)?warden\s[^`]+)`", prose):
            words = {word for word in named.split() if not word.isupper()}
            assert any(words <= set(done.split()) for done in self._done), f"`{named}` is never run."

    def _console(self, body):
        before, *parts = _TYPED.split(body)
        assert not before, f"This is not run:\n{before}"
        for who, command, shown in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            self._reader = self._readers[who]
            self._command(command, shown)

    def _command(self, command, shown):
        self._done.append(command)
        wanted = int(found[1]) if (found := re.search(r"# exits with (\d)", command)) else 0
        reader = self._readers["sudo"] if command.startswith("sudo ") else self._reader
        typed = self._with_real_ids(command.removeprefix("sudo ")).replace(" /etc/", f" {_ETC}")
        deadline = time.monotonic() + (_PATIENCE / 2 if _ONLY_LOOKS.match(command) else 0)
        while True:
            status, screen = reader.type(typed, shown)
            if status == wanted and self._fits(shown, screen):
                return
            assert time.monotonic() < deadline, f"$ {command}\nexited with {status}, and showed:\n{screen}"

    def _file(self, body):
        head, _, text = body.partition("\n")
        found = re.fullmatch(r"# (Add to )?(\S+)", head)
        assert found, f"This block names no file:\n{body}"
        reader, path = self._reader, found[2]
        if path.startswith("/etc/"):
            reader, path = self._readers["sudo"], _ETC + path.removeprefix("/etc/")
        reader.sh(
            f'mkdir -p "$(dirname {path})"; cat {">>" if found[1] else ">"} {path}', self._with_real_ids(text)
        )

    def _chat(self, body):
        before, *parts = _SPOKEN.split(body)
        assert not before, f"This is not run:\n{before}"
        for who, turn in zip(parts[::2], parts[1::2], strict=True):
            if who == "alert":
                self._alert(turn)
            else:
                self._turn(who, *turn.split("\n", 1))

    def _alert(self, shown):
        sent = self._reader.paths.home / ".sent"
        with contextlib.suppress(AssertionError):  # the assertion below says more
            wait_for(lambda: sent.exists() and self._fits(f"...{shown}", self._sent(sent)), _PATIENCE)
        assert self._fits(f"...{shown}", self._sent(sent)), f"The alerts were:\n{self._sent(sent)}"

    def _sent(self, file):
        return self._reader.as_shown(file.read_text())

    def _turn(self, who, text, shown):
        self._done.append(text)
        reader, speaker = self._reader, "guest" if who == "guest" else "owner"
        is_call = who == "agent" and text.startswith("$ ")
        if text.startswith("/warden"):
            said = f"warden {reader.slash_command(self._with_real_ids(text), speaker)}"
        else:
            kind = "shell" if is_call else "stop" if who == "agent" else "prompt"
            heard = reader.hook(**{kind: text.removeprefix("$ ")}, speaker=speaker)
            objection = {Decision.DENY: "denied", Decision.ASK: "asks"}.get(heard.decision)
            said = f"{objection} {heard.reason}\n" if objection else ""
            said += f"warden {re.sub('^warden:? ', '', heard.notice)}" if heard.notice else ""
        said = reader.as_shown(said)
        assert self._fits(shown, said), f"{who}: {text}\ngot:\n{said}"
        if is_call and not said.startswith(("denied", "asks")):
            reader.sh(text.removeprefix("$ "))

    def _fits(self, shown, real):
        shown, pattern, ids, end = " ".join(shown.split()), "", [], 0
        for loose in _LOOSE.finditer(shown):
            pattern, end = pattern + re.escape(shown[end : loose.start()]), loose.end()
            if loose.lastindex == 1:
                pattern += ".*?"
            else:
                pattern += f"({[*_VARYING.values()][loose.lastindex - 2]})"
                ids.append(loose[0])
        found = re.fullmatch(pattern + re.escape(shown[end:]), " ".join(real.split()))
        if found:
            self._real_ids |= zip(ids, found.groups(), strict=True)
        return bool(found)

    def _with_real_ids(self, text):
        return _LOOSE.sub(lambda loose: self._real_ids.get(loose[0], loose[0]), text)
