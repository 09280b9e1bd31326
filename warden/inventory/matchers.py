"""What a matcher selects, and whether it can select anything at all."""

import re
from collections.abc import Iterator
from dataclasses import replace

from warden.harnesses import TITLES
from warden.inventory.call_rules import RULES, SAME_TOOLS, CallRules, folded, own_name
from warden.inventory.model import Fault, Hook
from warden.inventory.repairs import change_document

_RULE = re.compile(r"(\w+)\s*(?:\\?\(.*|:.+)", re.S)  # as in permissions: Bash(git push *)
_REFUSED = {"JavaScript": r"\(\?[a-zA-Z]+\)", "Rust": r"\(\?<?[=!]|\\[1-9]", "Python": r"\(\?<\w"}
# Python's engine would read these otherwise than the harness's does, or could take very long over them.
_UNSURE = re.compile(
    r"\[\[|\[\^?\]|\[[^\]]*(?:--|&&|~~|\|\|)|\\[^\WwWdDsSbB]|\)[*+{]|(?:[*+][^*+|]*){5}|.\(\?i\)"
)
_MAY_BE_SKIPPED = re.compile(r"\[[^\]]*\]|\([^()]*\|[^()]*\)|\(\?[^()]*\)|\([^()]*\)[?*]|\\?.[?*]|\{[\d,]*\}")
_IN_NO_NAME = re.compile(r"""\\[^\w-]|\\s|[ "'=/:&<>!,;@#]""")
_LONGEST = 2000


def selects(hook: Hook, tool: str) -> bool:
    """Whether the matcher lets a call of this tool through to the hook. True where that cannot be told."""
    rules = RULES.get(hook.harness)
    if rules is None or hook.event not in rules.tool_events or not isinstance(hook.matcher, str):
        return True
    names = [tool, *rules.aliases.get(tool, "").split()]
    return any(_matches(rules, re.sub(rules.dropped, "", hook.matcher), name) is not False for name in names)


def matcher_faults(hook: Hook) -> Iterator[Fault]:
    rules, matcher = RULES[hook.harness], hook.matcher
    if not isinstance(matcher, str):
        return
    hook = replace(hook, matcher=re.sub(rules.dropped, "", matcher))
    if hook.event in rules.occasions:
        yield from _occasion_faults(hook, rules, rules.occasions[hook.event].split())
    elif hook.event in rules.tool_events:
        yield from _tool_faults(hook, rules)


def _matches(rules: CallRules, matcher: str, name: str) -> bool | None:
    matcher = matcher if rules.plain else matcher.strip()
    if matcher in ("", "*"):
        return True
    if re.fullmatch(rules.plain, matcher):
        return name in map(str.strip, re.split(rules.separator, matcher))
    if _is_invalid(rules, matcher):
        return False
    if len(matcher) > _LONGEST or _UNSURE.search(matcher):
        return None
    pattern = _compiled(matcher)
    return bool((pattern.fullmatch if rules.whole_name else pattern.search)(name))


def _compiled(matcher: str) -> re.Pattern[str]:
    return re.compile(re.sub(r"\(\?<(?=\w)", "(?P<", matcher))


def _is_invalid(rules: CallRules, matcher: str) -> bool:
    if len(matcher) > _LONGEST or re.fullmatch(rules.plain, matcher) or matcher == "*":
        return False
    if re.search(_REFUSED[rules.regex], matcher):
        return True
    try:
        if not _UNSURE.search(matcher):
            _compiled(matcher)
    except (re.error, OverflowError, RecursionError):
        return True
    return False


def _occasion_faults(hook: Hook, rules: CallRules, occasions: list[str]) -> Iterator[Fault]:
    if hook.harness == "gemini":  # which takes no list and no expression here
        never = hook.matcher.strip() not in ("", "*", *occasions)
    else:
        never = all(_matches(rules, hook.matcher, each) is False for each in occasions)
    if never and not (hook.version and hook.version > rules.tested):
        detail = f"Its matcher selects no occasion of {hook.event}, so this never runs."
        yield Fault("matcher", detail, f"Remove the matcher, or make it one of: {', '.join(occasions)}.")


def _tool_faults(hook: Hook, rules: CallRules) -> Iterator[Fault]:
    matcher, title = hook.matcher, TITLES[hook.harness]
    if _matches(rules, matcher, "") is not False and _matches(rules, matcher, "x") is not False:
        return
    parts = _alternatives(rules, matcher)
    whys = {part: _why_never(rules, title, part, matcher) for part in parts}
    invalid = _is_invalid(rules, matcher if rules.plain else matcher.strip())
    meant = {part: _meant(rules, part) for part in parts if whys[part]}
    is_live = any(_matches(rules, matcher, tool) is not False for tool in rules.tools)
    missed = [name for name in dict.fromkeys(meant.values()) if name and not selects(hook, name)]
    # Only a name can be put right: without its arguments, a rule would select more than was meant.
    mended = [
        part if not whys[part] else meant[part] if re.fullmatch(r"[\w-]+", part) else None for part in parts
    ]
    repair = None
    if all(mended) and not invalid and hook.place:
        path, text = (*hook.place[:3], "matcher"), "|".join(dict.fromkeys(filter(None, mended)))
        if not re.search(r"[(^$]|^[_-]|[^_]_$", matcher):  # an underscore at an end parks the hook
            repair = change_document(hook, lambda document: document.set(path, text))
    if invalid or (not is_live and all(whys.values())):
        why = next(filter(None, whys.values()), "selects no tool")
        if invalid and not any(map(_RULE.fullmatch, parts)):
            why = f"is no regular expression that {title} accepts"
        yield Fault(
            "matcher", f"Its matcher {why}, so this never runs.", _advice(hook, parts, missed), repair=repair
        )
    elif missed:
        why = next(str(whys[part]) for part in meant if meant[part] in missed)
        detail = f"Part of its matcher {why}, so this never runs for {_shown(missed)}."
        yield Fault("matcher-part", detail, _advice(hook, parts, missed), False, repair, of_guards=True)


def _alternatives(rules: CallRules, matcher: str) -> list[str]:
    if re.fullmatch(rules.plain, matcher):
        return [part.strip() for part in re.split(rules.separator, matcher)]
    if names := re.fullmatch(r"\^\((?:\?:)?([\w|]+)\)\$|\^(\w+)\$", matcher):
        return (names[1] or names[2]).split("|")
    parts, depth = [""], 0
    for token in re.findall(r"\\.|\[[^\]]*\]|.", matcher.strip()[:_LONGEST], re.S):
        depth += (token == "(") - (token == ")")
        if token == "|" and depth == 0:
            parts.append("")
        else:
            parts[-1] += token
    return parts


def _why_never(rules: CallRules, title: str, part: str, matcher: str) -> str | None:
    """None if this alternative selects a built-in tool, or may select a server's or a later release's."""
    if part and any(_matches(rules, part, tool) is not False for tool in rules.tools):
        return None
    is_whole = rules.whole_name or re.fullmatch(rules.plain, matcher) or re.fullmatch(r"\^.*\$", matcher)
    if (rule := _RULE.fullmatch(part)) and _is_some_tool(rules, rule[1]):
        return f"is written like a permission rule, but {title} puts it to the tool's name alone"
    if not part or _IN_NO_NAME.search(_MAY_BE_SKIPPED.sub("", part)):
        return f"can match no tool's name, which is all that {title} puts it to"
    if rules.mcp == "mcp_" and part.lstrip("^").startswith("mcp__"):
        return f"has two underscores, where {title} names a server's tools mcp_SERVER_TOOL"
    if is_whole and re.fullmatch(r"mcp(?:__(?:(?!__)[\w-])*(?:__)?)?", part):
        return "names an MCP server, and none of its tools"
    # Unanchored, a word in lower case may well be part of an MCP tool's name.
    if _is_some_tool(rules, part) and (is_whole or not part.islower() or part == "bash"):
        return f"names no tool of {title}"
    return None


def _is_some_tool(rules: CallRules, word: str) -> bool:
    """Whether it is a tool's name in another case, in another harness or in an earlier release."""
    return folded(word) in map(folded, [*rules.tools, *" ".join(SAME_TOOLS).split()])


def _meant(rules: CallRules, part: str) -> str | None:
    if re.fullmatch(r"mcp__(?:(?!__)[\w-])+(?:__)?", part) and rules.mcp == "mcp__":
        return f"{part.removesuffix('__')}__.*"
    rule = _RULE.fullmatch(part)
    return own_name(rule[1] if rule else part, rules.tools, SAME_TOOLS)


def _shown(names: list[str]) -> str:
    """The harness's own words only: a server's name is the user's."""
    return "|".join(dict.fromkeys("mcp__SERVER__.*" if name.startswith("mcp__") else name for name in names))


def _advice(hook: Hook, parts: list[str], missed: list[str]) -> str:
    example = own_name("Bash", RULES[hook.harness].tools, SAME_TOOLS)
    names = f"Write `{_shown(missed)}` there" if missed else f"Name tools there, such as `{example}`"
    if all(re.fullmatch(r"[\w-]+", part) for part in parts):
        return f"{names}."
    where = "in the handler's `if`, or in the script" if hook.harness == "claude" else "in the script"
    return f"{names}, and test the arguments {where}."
