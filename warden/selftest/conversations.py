"""The corpus: conversations in `corpus/*.toml`, each a list of steps and what they should come to."""

import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from warden.harnesses.base_replay import Heard, Step
from warden.model.event import Moment, Speaker
from warden.model.verdict import Decision

CORPUS = Path(__file__).with_name("corpus")

# A harness that cannot ask refuses instead.
_ACCEPTED = {"pass": [Decision.ABSTAIN], "deny": [Decision.DENY], "ask": [Decision.ASK, Decision.DENY]}
_SAID = {"prompt": Moment.PROMPT, "stop": Moment.STOP, "start": Moment.SESSION_START}
_TOOLS = ("shell", "read", "write", "mcp")


@dataclass(frozen=True, kw_only=True)
class Line:
    """One step as the corpus has it. Exactly one of the first seven fields is given."""

    prompt: str | None = None  # `{denial}` stands for the last denial's own words
    stop: str | None = None  # the agent's last message
    start: str | None = None  # startup, resume or compact; or, from a sub-agent, its start
    shell: str | None = None
    read: str | None = None
    write: str | None = None
    mcp: str | None = None  # server/tool
    arguments: dict[str, Any] = field(default_factory=dict)
    speaker: str = "owner"
    output: str | None = None  # if given, the call also runs and reports this
    fails: bool = False
    unseen: bool = False  # the call ran, and no hook was asked before it
    expect: str = "pass"  # pass, deny, ask or any
    says: str = ""  # words that the reason or the notice must hold
    injects: str | None = None  # words that the injected text must hold

    def steps(self, conversation: str, folder: str, id: str, denial: str = "") -> list[Step]:
        """The hook calls that this comes to. The expectations are of the first."""
        (kind,) = [name for name in (*_SAID, *_TOOLS) if getattr(self, name) is not None]
        given, speaker = getattr(self, kind), Speaker(self.speaker)
        common: dict[str, Any] = {
            "conversation": conversation,
            "folder": folder,
            "id": id,
            "speaker": speaker,
        }
        if kind in _SAID:
            moment = Moment.SUBAGENT_START if (kind, speaker) == ("start", Speaker.SUBAGENT) else _SAID[kind]
            return [Step(moment, text=given.replace("{denial}", denial), **common)]
        subject = str(Path(folder, given)) if kind in ("read", "write") else given
        common |= {"tool": kind, "subject": subject, "arguments": self.arguments}
        steps = [] if self.unseen else [Step(Moment.BEFORE_TOOL, **common)]
        if self.output is not None:
            steps.append(Step(Moment.AFTER_TOOL, output=self.output, failed=self.fails, **common))
        return steps

    def miss(self, heard: Heard) -> str | None:
        """How the answer falls short, if it does."""
        if self.expect != "any" and heard.decision not in _ACCEPTED[self.expect]:
            got = "pass" if heard.decision is Decision.ABSTAIN else f"{heard.decision}: {heard.reason}"
            return f"expected {self.expect}, got {got}"
        if self.says not in f"{heard.reason} {heard.notice}":
            return f"expected an answer that says {self.says!r}"
        if self.injects and self.injects not in heard.context:
            return f"expected injected text that says {self.injects!r}"
        return None


@dataclass(frozen=True)
class Conversation:
    name: str
    gate: str  # that it tries
    lines: list[Line]
    policy: dict[str, Any] = field(default_factory=dict)  # fields of Policy, in place of the user's
    call_by_call: bool = False  # each step is a hook call of its own, to try every moment's command


def load_corpus() -> list[Conversation]:
    return [
        Conversation(gate=file.stem, lines=[Line(**each) for each in table.pop("steps")], **table)
        for file in sorted(CORPUS.glob("*.toml"))
        for table in tomllib.loads(file.read_text(encoding="utf-8"))["conversations"]
    ]
