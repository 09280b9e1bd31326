"""Changes to the agent's own lasting behaviour, and the requests that concern them."""

import re
from collections.abc import Iterable

from warden.analysis.shell.limits import MAX_LENGTH
from warden.gate.context import Context
from warden.gate.effects import Effect, effect_of
from warden.model.event import Event, ToolCall
from warden.model.harness import folder_pattern

# What is no one harness's own.
_SKILL_FILE, _SHARED_HOME = "skill.md", ".agents"
_FOLDERS = ("skills", "agents", "commands", "rules")
_LONGEST_READ = 100_000

_TOPIC = r"""(?ix) ^/(?:init|memory|agents|learn)\b
    | \b(?: skills? | (?:agent|INSTRUCTIONS)[\w.]{0,10}[.\ ]md | persona(?:lity)?
        | from\ now\ on | system\ prompt | slash\ commands?
        | (?:sub-?)?agent(?:'s)?\ (?:definition|file|instruction|prompt|rule)s?
        | your\ (?:own\ )?(?:instructions|rules|soul|identity|memory|behaviou?r) | remember\ (?:this|that|to)
        | (?:new|create|add|write|make|edit|update|fix)\ (?:[\w-]+\ ){0,3}(?:sub-?)?agents? )\b
    | (?:HOMES)/(?:agents|commands|rules)"""


def is_topic_of(prompt: str, context: Context) -> bool:
    names = _any_of(name.partition(".")[0] for each in context.harnesses for name in each.instructions)
    homes = _any_of([_SHARED_HOME, *(each.home for each in context.harnesses)])
    return bool(
        re.search(_TOPIC.replace("INSTRUCTIONS", names).replace("HOMES", homes), prompt[:_LONGEST_READ])
    )


def changed_by(call: ToolCall, event: Event, context: Context) -> str | None:
    """The file or the tool, if the call changes how the agent behaves in later conversations."""
    if call.name in context.harnesses.tools("self_changing"):
        return call.name
    given = [write.path for write in call.writes]
    others = call.command or (str(call.arguments)[:_LONGEST_READ] if call.mcp_tool else "")
    text = " ".join([*given, others[:MAX_LENGTH], event.folder]).lower()
    files = [_SKILL_FILE, *(name.lower() for each in context.harnesses for name in each.instructions)]
    if not ((given or others) and any(hint in text for hint in (*files, *(f"/{each}" for each in _FOLDERS)))):
        return None
    found = effect_of(event, context)
    paths = (*given, *found.paths) if found.effect is Effect.WRITE else ()
    return next((path for path in paths if re.search(_own_file(files, context), path)), None)


def _own_file(files: list[str], context: Context) -> str:
    """A folder with the name of a harness's home counts wherever it is, since projects have them too."""
    folders = [
        folder_pattern(home, memory)
        for harness in context.harnesses
        for home in filter(None, (harness.home, harness.project_folder, *context.homes_of(harness)))
        for memory in harness.memory
    ]
    homes = "|".join([re.escape(_SHARED_HOME), *folders])
    return rf"(?i)(?:^|/)(?:(?:{_any_of(files)})$|(?:{homes})/(?:{_any_of(_FOLDERS)})(?:/|$))"


def _any_of(words: Iterable[str]) -> str:
    return "|".join(map(re.escape, words)) or "(?!)"
