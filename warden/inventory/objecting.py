"""Can it object? Whether a hook means to block, and whether its harness would take any notice."""

import os
import re
from collections.abc import Iterator

from warden.analysis import launch
from warden.harnesses.hook_names import BYSTANDER_NAME, GUARD_NAME
from warden.inventory.hook_check import HookCheck
from warden.inventory.model import Fault
from warden.inventory.protocols import ANSWER_KEYS, NAME, PERMISSION, Shape
from warden.inventory.scripts.answers import COMPUTED, object_at, objects_in
from warden.inventory.scripts.model import Exit

MAY_ONLY_WARN = "That is no fault if it is only meant to warn or to log."

_REFUSAL = re.compile(
    r"(?i)(?<![a-z])(?:block(?:ed|ing|s)?|den(?:y|ied)|forbidden|(?<!connection )refus(?:e|ed|ing)"
    r"|reject(?:ed)?|prohibited|not (?:allowed|permitted)|disallowed|protected|violations?|dangerous)"
    r"(?![a-z])|⛔|🚫|🛑"
)
_LENIENT = re.compile(r"(?i)non-?blocking|(?:not|n't|never|without) block|fail.open|advisory|\bwarn")
_OWN_TROUBLE = re.compile(
    r"(?i)not (?:found|installed|set)|usage|command -v|\bwhich |(?:invalid|parse|parsing|no) (?:json|input)"
    r"|is required|^cd |! -[dfx] |-z "
)
_MATCHING = re.compile(
    r"\bgrep\b|=~|== *\*|^\S*\*\S*\)|\bre\.\w+\(|\.(?:test|includes|match|\w+[wW]ith)\(|^\s*if .* in "
)
_FAILED_CHECK = re.compile(r"(?i)\bfail|\bfix\b|\b(?:test|lint|tsc|pytest|typecheck)\b.*\|\|")
_SAYS_BLOCKED = re.compile(
    r"""(?:echo|print|printf|error|log|write)\W+(?:\[\w+\] )?(?:BLOCKED|Blocked|DENIED)\b"""
)
_VERDICT_KEYS = ("decision", "permissionDecision", "permission", "action", "behavior", "status", "result")
_LOG_KEYS = frozenset({"ts", "time", "timestamp"})  # an object with one is a record, and no answer
_DENYING = ("deny", "denied", "block", "blocked", "reject", "ask")
_DENYING_FLAGS = {"block": "true", "deny": "true", "allow": "false", "approve": "false", "continue": "false"}
_ADVISORY = re.compile(
    r"(?im)^\W.*(?:non-?blocking|(?:never|does not|doesn't|do not|without) block|advisory"
    r"|warn(?:ing|s)?[ -]only)"
)
_FORBIDS = re.compile(r"(?i)\b(?:must|never|do not|don't|cannot|abort\w*|instead|error)\b|❌")
_PRINTS_JSON = re.compile(
    r"""(?:print|write|log)\(\s*(?:json\.|JSON\.|(?:f?["'`])?\{)|dump\(.*stdout"""
    r"""|\b(?:echo|printf)\b.*\{|cat +<<|jq .*-\w*n"""
)
_SHOWS_AN_OBJECT = re.compile(r"""\b(?:print|console\.log)\(\s*(?=\{)|\becho +"(?=\{ *')""")
# Ways to object, or to make a call harmless, that the readers do not follow.
_UNFOLLOWED = re.compile(
    r"""(?m)\breturn +"?\$[\w?]|halt_error|updatedInput|^\s*cat +[^<>|\n]*\.json"?$|\b(?:awk|trap) .*exit 2"""
)
_OTHER_WORK = re.compile(
    r"""(?im)systemMessage|write_?(?:file|text)|append|>>|mkdir|["'][wa]b?["']|unlink|sqlite|Popen|spawn"""
    r"""|^\s*(?:rm|mv|cp|ln|touch|tee|chmod|git (?:add|commit|pull|fetch|stash|config)) |[^2&=-]> *["$]"""
)
_MESSAGE = re.compile(r">&2|stderr|console\.(?:error|warn)|logging")
_TURNS = re.compile(r"\b(?:exit|return|else|elif)\b")
_ANY_TEXT = re.compile(r"\b(?:echo|printf?|cat|console|stdout)\b")


def names_a_guard(command: str) -> bool:
    names = " ".join(os.path.basename(word) for word in command.split())
    return bool(GUARD_NAME.search(names)) and not BYSTANDER_NAME.search(names)


class Objections:
    def __init__(self, check: HookCheck) -> None:
        self._check, self._protocol, self._reading = check, check.protocol, check.reading
        self._event, self._code = check.hook.event, check.reading.code
        self._objects = objects_in(self._code)
        self._denials = [fields for fields in self._objects.found if self._is_denial(fields)]
        self._misdirected = [fields for fields in self._objects.to_stderr if self._is_denial(fields)]
        if self._protocol.answers_on_stderr:
            self._denials += self._misdirected
        exits = [(source, exit) for source, exit in self._reading.exits if exit.status]
        self._blocking = [each for each in exits if self._protocol.blocks(each[1].status or 0)]
        # A failure that the command itself throws away was never meant to object.
        failing = [each for each in exits if each not in self._blocking and not each[1].lost]
        self._ignored = [each for each in failing if self._is_meant(each[1])]
        self._before_tool = self._event in (self._protocol.before_tool, "PermissionRequest")
        # One script may serve several events, and object at only some of them.
        given = any(
            start.later_words and "/" in start.path for start in self._reading.starts if not start.caller.file
        )
        self._shared = given or "hook_event_name" in self._code
        if self._shared and not self._before_tool:
            self._denials = [fields for fields in self._denials if PERMISSION not in fields]

    @property
    def is_guard(self) -> bool:
        return self._is_guard(presume=True)

    @property
    def is_surely_guard(self) -> bool:
        """By its code or its name, and not just because it runs before a call."""
        return self._is_guard(presume=False)

    @property
    def means_to_block(self) -> bool:
        """Whether its own code shows that. Only then is it dead for being unable to."""
        own = [source for source in self._reading.sources if not source.imported]
        code, script = "\n".join(each.code for each in own), next(filter(None, (e.file for e in own)), None)
        named = names_a_guard(self._check.hook.command)
        if self._check.hook.handler.get("type") in ("prompt", "agent"):
            return True
        if not script and self._reading.opaque and named:  # there is only the name to go by
            return True
        says_so = self._before_tool and bool(_SAYS_BLOCKED.search(code))
        if script and not says_so and _ADVISORY.search(os.fsdecode(launch.head_of(script, 1000) or b"")):
            return False
        # Of a sourced file, only the exits that the script reaches are known at all.
        blocking = [exit for source, exit in self._blocking if source in own or source.language == "shell"]
        ignored = [exit for source, exit in self._ignored if source in own]
        objects = objects_in(code)
        answers = [each for each in (*objects.found, *objects.to_stderr) if self._is_denial(each)]
        answers = [each for each in answers if _LOG_KEYS.isdisjoint(each)]
        if named:
            return bool(blocking or ignored or answers or says_so)
        # Its argument may choose one of its uses, and the refusal belong to another.
        if any(re.match(r"-*\w", word) for word in self._arguments()):
            return False
        return (
            says_so
            or bool(answers and _PRINTS_JSON.search(code))
            or any(_says_refusal(e) or not (e.on_error or _OWN_TROUBLE.search(e.context)) for e in blocking)
            or any(map(self._forbids, ignored))
        )

    def _forbids(self, exit: Exit) -> bool:
        """Status 1 is also the way to show a warning, so its message has to say more, or be absent."""
        forbids = _REFUSAL.search(exit.context) or (self._before_tool and _FORBIDS.search(exit.context))
        return bool(forbids) or not _ANY_TEXT.search(exit.context)

    def _arguments(self) -> list[str]:
        starts = (start for start in self._reading.starts if not start.caller.file)
        return [
            word for start in starts if launch.SCRIPT_SUFFIX.search(start.path) for word in start.later_words
        ]

    def _is_guard(self, *, presume: bool) -> bool:
        protocol, event = self._protocol, self._event
        if not protocol.before_tool:
            return event in ("pre_tool_call", "before_tool_call")
        if event in protocol.cannot_block or event == protocol.after_tool:
            return self._is_misplaced()
        if event in protocol.also_blocks:
            return bool(self._blocking or self._denials) and not self._shared
        if not (self._before_tool or event == protocol.prompt or event in protocol.stops):
            return False
        if self._check.hook.handler.get("type") in ("prompt", "agent"):  # all that these can do is to object
            return True
        # With options and its status thrown away, a script of many uses has been put to another one.
        repurposed = self._shared and not self._before_tool and all(exit.lost for _, exit in self._blocking)
        if self._blocking and repurposed and not self._denials:
            return False
        if self._blocking or self._ignored or self._denials or self._misdirected or self._only_says_so():
            return True
        if not self._reading.opaque and not self._computes():
            return False
        if self._objects.piecemeal and re.search(r"""["'](?:deny|block)\b""", self._code):
            return True
        # It could not be read, so its name has to tell.
        names = " ".join(os.path.basename(word) for word in self._check.hook.command.split())
        return bool(GUARD_NAME.search(names)) or (
            presume and event == protocol.before_tool and not BYSTANDER_NAME.search(names)
        )

    def faults(self) -> Iterator[Fault]:
        yield from self._context_faults()
        protocol, event, title = self._protocol, self._event, self._check.title
        if not protocol.before_tool or not self.is_guard:
            return
        move = f"Move it to {protocol.before_tool} or {protocol.prompt}, if it is to prevent something."
        if event in protocol.cannot_block:
            detail = f"Nothing can be blocked at {event}, so this never blocks."
            # Status 2 shows its message there, which may be all that is wanted.
            dead = names_a_guard(self._check.hook.command) and not _OTHER_WORK.search(self._code)
            fault = Fault("cannot-block", detail, move)
            yield fault if dead else fault.doubted(MAY_ONLY_WARN)
        elif event == protocol.after_tool:
            detail = f"At {event} the call has already run, so this never prevents it."
            yield Fault("too-late", detail, move, dead=not self._is_heard() and self.means_to_block)
        elif not self._is_heard():
            for fault in self._why_unheard():
                yield fault if self.means_to_block else fault.doubted(MAY_ONLY_WARN)
        else:
            for source, exit in self._ignored:
                plain = _says_refusal(exit) and not re.search(r"(?i)decision|exit\W+2", exit.context)
                plain &= "$?" not in self._check.hook.command  # which may turn it into a 2
                if plain and self._blocking and source.certain and not exit.lost and not self._fails_closed():
                    detail = (
                        f"One refusal never blocks: {title} ignores status {exit.status} {source.at(exit)}."
                    )
                    yield Fault("exit-status", detail, "Exit with 2 there.", dead=False)
                    break

    def _is_heard(self) -> bool:
        """False only where every way of objecting has been ruled out."""
        if self._reading.opaque or self._objects.piecemeal or self._fails_closed() or self._computes():
            return True
        shell = "\n".join(source.code for source in self._reading.sources if source.language == "shell")
        if _UNFOLLOWED.search(self._code) or re.search(r"\breturn +2\b", shell):
            return True
        by_status = self._event not in self._protocol.deaf_to_status and not self._is_mute()
        if by_status and any(not exit.lost for _, exit in self._blocking):
            return True
        return bool(self._accepted()) and not (self._is_drowned() or self._is_no_json())

    def _why_unheard(self) -> Iterator[Fault]:
        title, never = self._check.title, "so this never blocks."
        lost = [(source, exit) for source, exit in self._blocking if exit.lost]
        if self._accepted() and self._is_no_json():
            detail = f"{title} ignores its answer, which lacks the double quotes of JSON, {never}"
            yield Fault("answer-shape", detail, "Print it with json.dumps, JSON.stringify or jq.")
        elif self._accepted():
            detail = f"It prints plain text before its answer, and {title} then reads neither, {never}"
            yield Fault("stray-output", detail, "Send all other output to stderr.")
        elif lost:
            detail = f"The status 2 from {lost[0][0].name} is lost, as {lost[0][1].lost}, {never}"
            fix = "Let the command end with the guard's own status."
            yield Fault(
                "lost-status", detail, "Write `except Exception:`." if "except" in lost[0][1].lost else fix
            )
        elif self._blocking and self._event in self._protocol.deaf_to_status:
            yield Fault(
                "exit-status", f"{title} ignores the status at {self._event}, {never}", self._print_this()
            )
        elif self._blocking:
            detail = f"It exits with 2 but writes no reason to stderr, which {title} needs, {never}"
            yield Fault("no-reason", detail, "Write the reason to stderr before it exits.")
        elif self._denials and (status := self._status_after(self._denials[0])):
            detail = f"It answers and then exits with {status}, for which {title} ignores the answer, {never}"
            yield Fault("exit-status", detail, "Exit with 0 after the answer.")
        elif self._denials:
            yield Fault("answer-shape", f"{self._flaw(self._denials[0])}, {never}", self._print_this())
        elif self._ignored:
            source, exit = self._ignored[0]
            detail = f"It refuses with status {exit.status} {source.at(exit)}, which {title} ignores, {never}"
            yield Fault("exit-status", detail, "Exit with 2, and write the reason to stderr.")
        elif self._misdirected:
            yield Fault("answer-shape", f"It prints its answer to stderr, {never}", "Print it to stdout.")
        elif self._only_says_so():
            detail = f"It says that it blocks, but ends with no status or answer to that effect, {never}"
            yield Fault("exit-status", detail, "Exit with 2 after the message.")

    def _is_meant(self, exit: Exit) -> bool:
        """Whether a failing status is an objection, and not the script's own trouble."""
        if exit.on_error or (_LENIENT.search(exit.context) and not _SAYS_BLOCKED.search(exit.context)):
            return False
        if _REFUSAL.search(exit.context):
            return True
        if _OWN_TROUBLE.search(exit.context):
            return False
        before_tool = self._event == self._protocol.before_tool
        checks = before_tool or self._event in self._protocol.stops
        return bool(
            (before_tool and _MATCHING.search(exit.context))
            or (checks and _FAILED_CHECK.search(exit.context))
        )

    def _is_denial(self, fields: dict[str, str]) -> bool:
        for name, value in fields.items():
            key = name.rpartition(".")[2]
            computed = (
                value == COMPUTED
                and key in _VERDICT_KEYS[:2]
                and re.search(r"\b(?:deny|block)\b", self._code)
            )
            if (
                (key in _VERDICT_KEYS and value.lower() in _DENYING)
                or _DENYING_FLAGS.get(name) == value
                or computed
            ):
                return True
        return False

    def _accepted(self) -> list[dict[str, str]]:
        shapes = self._protocol.denials.get(self._event)
        printed = self._objects.found + self._denials
        fit = [each for each in printed if shapes is None or any(_fits(each, shape) for shape in shapes)]
        return [each for each in fit if not self._unknown_key(each) and not self._status_after(each)]

    def _unknown_key(self, fields: dict[str, str]) -> str:
        """Words in a message can look like keys, so only a key in quotes or at a line's start counts."""
        for name in fields if self._protocol.strict and self._event == self._protocol.before_tool else ():
            key = name.removeprefix("hookSpecificOutput.").partition(".")[0]
            if key not in ANSWER_KEYS and re.search(
                rf"""(?m)(?:["']{key}\\*["']|^\s*{key})\s*:""", self._code
            ):
                return key
        return ""

    def _status_after(self, fields: dict[str, str]) -> int:
        """The failing status that follows this answer wherever it is printed, if that makes it void."""
        exits = [exit for _, exit in self._reading.exits if self._protocol.strict and exit.status]
        straight = [exit for exit in exits if not exit.lost and len(_TURNS.findall(exit.context, 4)) == 1]
        after = [exit.status or 0 for exit in straight if fields in objects_in(exit.context).found]
        return after[0] if after and len(after) >= self._objects.found.count(fields) else 0

    def _computes(self) -> bool:
        return any(exit.status is None and not exit.lost for _, exit in self._reading.exits)

    def _fails_closed(self) -> bool:
        trapped = re.search(r"\btrap .*\b(?:EXIT|ERR|0)\b", self._code) and self._blocking
        return bool(trapped) or self._check.hook.handler.get("onFailure") == "block"

    def _is_mute(self) -> bool:
        speaks = _MESSAGE.search(self._code) or (self._protocol.blocks_above and _ANY_TEXT.search(self._code))
        return self._protocol.needs_text and not speaks and not self._reading.runs_checks

    def _is_drowned(self) -> bool:
        return any(
            source.chatter and source.certain and "{" in source.code for source in self._reading.sources[:2]
        )

    def _is_no_json(self) -> bool:
        """Each object is printed as its language shows it."""
        is_converted = re.search(r"\.dump|stringify|\b(?:tr|sed|replace|def print)\b|print *=", self._code)
        shown = [object_at(self._code, each.end())[0] for each in _SHOWS_AN_OBJECT.finditer(self._code)]
        is_each = all(shown.count(each) >= self._objects.found.count(each) for each in self._accepted())
        return self._check.hook.harness == "claude" and is_each and not is_converted

    def _only_says_so(self) -> bool:
        return self._before_tool and bool(_SAYS_BLOCKED.search(self._code))

    def _is_misplaced(self) -> bool:
        """After a call, status 2 is the usual way to report on it. Only a claim to prevent it is a fault."""
        if self._shared:
            return False
        if self._event != self._protocol.after_tool:
            own = [each for each in self._blocking if each[0].certain]
            objects = objects_in("\n".join(each.code for each in self._reading.sources if each.certain)).found
            denies = any(
                each.get(key) in ("deny", "block") for each in objects for key in ("decision", PERMISSION)
            )
            return denies or any(_says_refusal(exit) for _, exit in own)
        if any(fields.get(PERMISSION) == "deny" for fields in self._denials):
            return True
        looks_back = self._reading.runs_checks or re.search(
            r"tool_response|open\(|read_text|readFile|-f ", self._code
        )
        return not looks_back and any(_SAYS_BLOCKED.search(exit.context) for _, exit in self._blocking)

    def _flaw(self, fields: dict[str, str]) -> str:
        title = self._check.title
        if any(_fits(fields, shape) for shape in self._protocol.denials.get(self._event, ())):
            return f"{title} ignores an answer with an unknown key, such as its `{self._unknown_key(fields)}`"
        for shape in self._protocol.denials.get(self._event, ()):
            lacking = [key for key in shape if key not in fields]
            if lacking and any(fields.get(key) in values for key, values in shape.items() if key != NAME):
                return f"Its answer lacks `{lacking[0]}`, without which {title} ignores it"
        return f"Its answer is not one that {title} takes for a denial at {self._event}"

    def _print_this(self) -> str:
        shape = self._protocol.denials[self._event][0]
        fields = [f'`{key}` = "{values[0]}"' if values else f"`{key}`" for key, values in shape.items()]
        return f"Print JSON with {'only ' * self._protocol.strict}{' and '.join(fields)}."

    def _context_faults(self) -> Iterator[Fault]:
        key = "hookSpecificOutput.additionalContext"
        given = [fields for fields in self._objects.found if key in fields or "additionalContext" in fields]
        named = self._protocol.needs_event_name
        if not self._protocol.nests_context:
            return
        if not given or not self._protocol.before_tool or self._objects.piecemeal or self._reading.opaque:
            return
        if not any(key in fields and (NAME in fields or not named) for fields in given):
            detail = (
                f"{self._check.title} ignores its `additionalContext`, so the agent never sees that text."
            )
            fix = "Put it inside `hookSpecificOutput`" + (", beside `hookEventName`." if named else ".")
            does_more = self._blocking or self._denials or _OTHER_WORK.search(self._code)
            yield Fault("ignored-context", detail, fix, dead=not (does_more or self._reading.runs_checks))


def _fits(fields: dict[str, str], shape: Shape) -> bool:
    return all(
        key in fields and (not values or fields[key] in (*values, COMPUTED)) for key, values in shape.items()
    )


def _says_refusal(exit: Exit) -> bool:
    """In a message, and not just in a comment or a name."""
    messages = re.findall(r"(?m)\b(?:echo|printf?|error|log|write)\b.*", exit.context)
    return any(map(_REFUSAL.search, messages)) and not exit.on_error
