"""Does it see what it is asked about? A harness sends JSON on standard input, and nothing else."""

import re
from collections.abc import Iterator

from warden.inventory.hook_check import HookCheck
from warden.inventory.model import Fault
from warden.inventory.reliance import relies_on

_PAYLOAD_VARIABLE = re.compile(
    r"(?:(?:CLAUDE|GEMINI|CODEX)_(?:CODE_)?)?(?:HOOK_)?(?:TOOL_(?:INPUT|NAME|ARG|PARAM|OUTPUT|RES|USE|CALL)\w*"
    r"|(?:EDITED_|CHANGED_)?FILES?(?:_?PATHS?)?|COMMAND|(?:USER_)?PROMPT|INPUT|ARGUMENTS)|CLAUDE_BASH_COMMAND"
)
# What scripts look for at the top of the payload, where no harness has it.
_MISPLACED = "command|file_?[pP]ath|path|content|toolInput|tool_?[aA]rgs|input|args|arguments|param(?:eter)?s"
_MISPLACED += "|tool_?[uU]se|tool_?[cC]all"
_JQ_READS = re.compile(rf"""\bjq\b(?: +-[\w-]+)* +["']\(?\.(?:tool\.)?({_MISPLACED})\b""")
_FROM_ELSEWHERE = r"(?!.*stdin)(?:f\w?\)|.*(?:open\(|read_text|stdout|line\b|readFile\w*\((?!0)|exec))"
_PARSED = re.compile(rf"(\w+)(?:: \w+)? ?= ?(?:json\.loads?|JSON\.parse)\((?!{_FROM_ELSEWHERE})")
_BASH_KEYS = frozenset(
    {"", "command", "description", "timeout", "run_in_background", "dangerouslyDisableSandbox"}
)
_USE_STDIN = "Read the JSON on standard input, as in: jq -r .tool_input.command"


def listening_faults(check: HookCheck, is_guard: bool) -> Iterator[Fault]:
    protocol, reading, event = check.protocol, check.reading, check.hook.event
    if (
        reading.opaque
        or not event
        or event not in (protocol.before_tool, protocol.after_tool, protocol.prompt)
    ):
        return
    outcome = "so it never sees the " + ("prompt" if event == protocol.prompt else "call")
    # A script that stands in the shell's text is a source too, and must not count twice.
    written = [each.code for each in reading.sources if each.file or each.language == "shell"]
    if 0 < "".join(written).count("tool_input") <= "".join(reading.starved).count("tool_input"):
        detail = f"Standard input is used up, by an earlier read or a here-document, {outcome}."
        fix = "Read it once into a variable, and pipe that to each reader. Give Python its script with -c."
        yield Fault("input-spent", detail, fix)
        return
    if any(source.reads_input for source in reading.sources):
        if not protocol.has_claudes_keys:
            yield from _ported_faults(check, outcome, is_guard)
            return
        if event != protocol.prompt:
            yield from _key_faults(check, outcome, is_guard)
        yield from _name_faults(check, is_guard)
        return
    code = reading.code
    for name in sorted({name for source in reading.sources for name in source.variables}):
        is_set = name in check.variables or re.search(
            rf"\b{name}(?:\+?=|'\] =)|\b(?:for|read|local|mapfile|printf -v)\b[^\n;$]* {name}\b", code
        )
        if _PAYLOAD_VARIABLE.fullmatch(name) and not is_set:
            detail = f"It reads ${name}, which {check.title} never sets, {outcome}."
            # A logger may have a default, and a formatter that is given no file may take them all.
            bare = reading.runs_checks and name in reading.unquoted and not re.search(r"\[|jq", code)
            gets_by = bare or re.search(rf"{name}:-[^}}]", code)
            needs = relies_on(code, rf"\b{name}\b", to_decide=is_guard) or _is_passed(check, name)
            yield Fault("unset-variable", detail, _USE_STDIN, dead=needs and (is_guard or not gets_by))
            return
    for source in reading.sources:
        if source.expects_argument and source.file:
            detail = f"{source.name} expects an argument and gets none, {outcome}."
            needs = relies_on(source.code, r"\$\{?1\b|argv\[", to_decide=is_guard)
            yield Fault("no-argument", detail, _USE_STDIN, dead=needs and source.vital)
            return


def _is_passed(check: HookCheck, name: str) -> bool:
    """Whether the command hands the variable to its script."""
    return name in check.hook.command and any(source.file for source in check.reading.sources)


def _name_faults(check: HookCheck, is_guard: bool) -> Iterator[Fault]:
    """A wrong name for the prompt, or for the name of the tool that a guard compares."""
    code = check.reading.code
    if check.hook.event == check.protocol.prompt:
        right, wrong = "prompt", "user_prompt|userPrompt"
    elif is_guard and re.search(r"""== *["'](?:Bash|Write|Edit)["']|!= *["']Bash["']""", code):
        right, wrong = "tool_name", "tool|toolName"
    else:
        return
    reads = re.search(rf"""(?:\bjq(?: +-\w+)* +["']\.|\.get\(["'])({wrong})(?:["']| *//)""", code)
    if reads and not re.search(rf"""[."']{right}\b|[{{,]\s*{right}\s*[,}}:]""", code):
        detail = f"It looks for `{reads[1]}`, but {check.title} sends `{right}`, so it finds nothing there."
        yield Fault("payload-key", detail, f"Read `{right}`.", dead=is_guard)


def _ported_faults(check: HookCheck, outcome: str, is_guard: bool) -> Iterator[Fault]:
    """Copilot CLI sends Claude Code's keys only under Claude Code's names for the events."""
    code = check.reading.code
    if check.hook.harness == "copilot" and "tool_input" in code and "toolArgs" not in code:
        detail = f"It looks for `tool_input`, but at this event {check.title} sends `toolArgs`, {outcome}."
        fix = "Spell the event as Claude Code does, such as PreToolUse, or read `toolArgs`."
        yield Fault("payload-key", detail, fix, relies_on(code, "tool_input", to_decide=is_guard))


def _key_faults(check: HookCheck, outcome: str, is_guard: bool) -> Iterator[Fault]:
    code, hook = check.reading.code, check.hook
    # What a script only passes on may go to a log, beside much else.
    to_decide = is_guard or any(source.file for source in check.reading.sources)
    if "tool_input" not in code:
        keys = _JQ_READS.findall(code)
        for name in _PARSED.findall(code):
            keys += re.findall(rf"""\b{name}(?:\??\.|\.get\(["']|\[["'])({_MISPLACED})\b""", code)
        if keys and not re.search(r"tool_response|transcript_path", code):
            detail = f"It looks for `{keys[0]}`, but {check.title} sends `tool_input`, {outcome}."
            needs = relies_on(code, rf"""[."'](?:{"|".join(keys)})\b""", to_decide=to_decide)
            yield Fault("payload-key", detail, "Read `tool_input.command` or `tool_input.file_path`.", needs)
    elif is_guard and (key := _key_of_another_tool(check)):
        detail = f"It looks for `{key}`, which a call of Bash never has, {outcome}."
        fix = "Read `tool_input.command`, or give it the matcher of the tools that it is for."
        yield Fault("payload-key", detail, fix, relies_on(code, rf"\.{key}\b", to_decide=True))
    elif hook.harness == "codex" and "file_path" in code and not re.search(r"\bcommand\b(?! -v)|patch", code):
        if re.fullmatch(r"(?:(?:Edit|Write|MultiEdit|apply_patch)\|?)+", str(hook.matcher).strip("^()$")):
            detail = f"It looks for `file_path`, but Codex sends an edit as a patch, {outcome}."
            fix = "Take the paths from the patch in `tool_input.command`."
            yield Fault("payload-key", detail, fix, relies_on(code, "file_path", to_decide=to_decide))
    elif (
        hook.harness == "copilot" and "file_path" in code and not re.search(r"""[."']path\b|filePath""", code)
    ):
        if re.fullmatch(r"(?:(?:Edit|Write|MultiEdit|Read)\|?)+", str(hook.matcher).strip("^()$")):
            detail = f"It looks for `file_path`, but Copilot CLI sends `path`, {outcome}."
            needs = relies_on(code, "file_path", to_decide=to_decide)
            yield Fault("payload-key", detail, "Read `tool_input.path`.", needs)
    elif (
        hook.harness in ("gemini", "qwen")
        and re.search(r"""[!=]= *["']Bash["']""", code)
        and "shell" not in code.lower()
    ):
        detail = f"It looks for the tool `Bash`, which {check.title} never sends, so it sees no command."
        yield Fault("payload-key", detail, "Compare with `run_shell_command`.")


def _key_of_another_tool(check: HookCheck) -> str:
    """Only of a shell script that gives the payload to jq alone, and takes nothing of Bash's from it."""
    code = check.reading.code
    if (check.hook.harness, check.hook.event, check.hook.matcher) != ("claude", "PreToolUse", "Bash"):
        return ""
    keys = re.findall(r"\btool_input\b(?:\.(\w+))?", code)
    stored = re.findall(r"""(\w+)="?\$\(cat\)""", code)
    uses = [line for name in stored for line in re.findall(rf".*\$\{{?{name}\b.*", code)]
    filters = re.findall(r"""\bjq\b(?: +-\w+)* +(['"]?\.tool_input)?""", code)
    is_all_by_jq = all("jq " in line for line in uses) and bool(filters) and all(filters)
    is_plain = is_all_by_jq and "tool_name" not in code and len(stored) == len(re.findall(r"\bcat\b", code))
    return keys[0] if is_plain and _BASH_KEYS.isdisjoint(keys) else ""
