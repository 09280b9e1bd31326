"""The effect of a harness's own tools, by name, and of MCP tools, by the verbs in their names."""

from fnmatch import fnmatchcase
from itertools import pairwise

from warden.gate.changes.tools import name_words
from warden.gate.effects import tool_names
from warden.gate.effects.model import READS, Effect, Finding
from warden.gate.event import Event, ToolCall
from warden.gate.quoting import backticked
from warden.policy import Policy

_JOINERS = frozenset({"and", "or", "then"})
_REPLYING = ("send", "reply", "react", "thread-reply")
_ADDRESSES = ("target", "targets", "to", "channelId")


def names_of(call: ToolCall) -> set[str]:
    """Each name by which config may speak of this tool, in lower case."""
    mcp_name = call.mcp_tool and f"mcp__{call.mcp_server}__{call.mcp_tool}"
    return {_plain(name) for name in (call.name, call.kind, mcp_name) if name}


def matches(pattern: str, names: set[str]) -> bool:
    return any(fnmatchcase(name, _plain(pattern)) for name in names)


def _plain(name: str) -> str:
    return name.lower().replace("-", "_")  # some harnesses turn a server's hyphens into underscores


def overruled(call: ToolCall, policy: Policy) -> Finding | None:
    """The longest pattern that matches counts."""
    for pattern in sorted(policy.tool_effects, key=len, reverse=True):
        if matches(pattern, names_of(call)):
            effect = Effect(policy.tool_effects[pattern])
            return Finding(effect, f"is listed as {effect} in warden.toml")
    return None


def finding(call: ToolCall, event: Event, policy: Policy) -> Finding:
    if found := overruled(call, policy):
        return found
    if call.writes:
        return Finding(Effect.WRITE, "changes a file")
    action = call.arguments.get("action")
    if call.mcp_tool and _plain(call.mcp_tool) in tool_names.READING_MCP_TOOLS:
        return READS
    if call.mcp_tool:
        return _by_verb(call.mcp_tool, call.mcp_server or "")
    names = names_of(call)
    if names & tool_names.HARMLESS or names & tool_names.DISPATCHING:
        return READS
    if names & tool_names.WRITING:
        return Finding(Effect.WRITE, "makes changes")
    if call.name == "message" and action in _REPLYING:
        return _message(call, event)
    if names & tool_names.BY_ACTION and isinstance(action, str):
        return _by_verb(action)
    return Finding(Effect.UNKNOWN, "is not known to only read")


def _message(call: ToolCall, event: Event) -> Finding:
    here = f"{event.conversation}:{event.channel}:{event.sender}".lower().split(":")
    addresses = [str(call.arguments[key]) for key in _ADDRESSES if call.arguments.get(key)]
    if all(address.rpartition(":")[2].lower() in here for address in addresses):
        return Finding(Effect.READ, "replies in this conversation")
    return Finding(Effect.WRITE, "sends a message outside this conversation")


def _by_verb(name: str, server: str = "") -> Finding:
    """The first verb decides (`get_commit` reads), unless another is joined to it (`get_or_create`)."""
    words = name_words(name)
    verbs = [word for word in words if word in tool_names.READING_VERBS or word in tool_names.WRITING_VERBS]
    joined = [word for before, word in pairwise(words) if before in _JOINERS]
    for verb in [*verbs[:1], *joined]:
        if verb in tool_names.WRITING_VERBS:
            return Finding(Effect.WRITE, f"has the verb {backticked(verb)}")
    # What is joined on is another reading verb or a plural, as in `list_users_and_groups`, or may be a write.
    joins_more = any(word not in tool_names.READING_VERBS and not _is_plural(word) for word in joined)
    if not verbs or joins_more or _is_in_doubt(verbs[0], words, server):
        return Finding(Effect.UNKNOWN, "has no verb that says that it only reads")
    return Finding(Effect.READ, f"has the verb {backticked(verbs[0])}")


def _is_in_doubt(verb: str, words: list[str], server: str) -> bool:
    """Whether the reading verb may be a noun, as in `run_query` and `list_delete`."""
    before, is_last = set(words[: words.index(verb)]), verb == words[-1]
    if before & tool_names.RUNNING_VERBS or not tool_names.NEVER_NOUNS.isdisjoint(words):
        return True
    if verb not in tool_names.FETCHING_VERBS and words[-1] in tool_names.WRITING_VERBS:
        return True
    if (verb == "query" and words[-1] in ("query", "sql")) or (verb == "log" and not is_last):
        return True  # a query may write, and `log_event` does
    others = before - tool_names.SUBJECTS - set(name_words(server))
    return verb in tool_names.READING_NOUNS and is_last and not all(map(_is_plural, others))


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith("ss")
