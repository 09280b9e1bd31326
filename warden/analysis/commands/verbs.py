"""The effect of a tool that is known only by its name, from the verbs in that name."""

import re
from itertools import pairwise

from warden.analysis.commands.model import READS, Effect, Reason
from warden.analysis.quoting import backticked


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Widely used, and with no verb that tells.
_READING_MCP_TOOLS = _names(
    "resolve_library_id ask_question browser_navigate browser_console_messages browser_network_requests"
)
# Whatever follows one of these is its object: `get_commit` commits nothing.
_FETCHING_VERBS = _names("get read fetch show describe retrieve inspect")
# These end the name of a write just as well: `change_status`, `wipe_history`.
_READING_NOUNS = _names(
    "list view query count status log logs diff stat info tree history snapshot screenshot preview poll"
)
# With these before it, such a noun still names a read.
_SUBJECTS = _names("browser directory file git page take")
_READING_VERBS = (
    _FETCHING_VERBS
    | _READING_NOUNS
    | _names(
        """
        search find lookup browse wait compare explain grep glob ls whoami peek analyze summarize think
        sequentialthinking
        """
    )
)
_WRITING_VERBS = _names(
    """
    add append apply approve archive assign book cancel checkout clear clone close comment commit copy create
    delete deploy destroy disable dismiss download drop duplicate edit enable export fork forward grant import
    init insert install invite kill link lock manage mark merge mkdir modify move patch pause pay post publish
    purge push put rebase refund reject remove rename reopen replace reply rerun reset restart restore resume
    revert revoke rm save schedule send set share sign start stop store submit subscribe sync transfer
    transition trash trigger truncate uninstall unlink update upload upsert void vote write
    """
)
_RUNNING_VERBS = _names("call do eval evaluate exec execute invoke perform run")
_NEVER_NOUNS = _names("add append clear create delete destroy insert modify remove rename send upsert write")
_JOINERS = _names("and or then")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")


def name_words(name: str) -> list[str]:
    """The words of a name in snake_case, kebab-case or camelCase."""
    return [word.lower() for word in _NAME_WORD.findall(name)]


def by_verb(name: str, server: str = "") -> Reason:
    """The first verb decides (`get_commit` reads), unless another is joined to it (`get_or_create`)."""
    if name.lower().replace("-", "_") in _READING_MCP_TOOLS:
        return READS
    words = name_words(name)
    verbs = [word for word in words if word in _READING_VERBS or word in _WRITING_VERBS]
    joined = [word for before, word in pairwise(words) if before in _JOINERS]
    for verb in [*verbs[:1], *joined]:
        if verb in _WRITING_VERBS:
            return Reason(Effect.WRITE, f"has the verb {backticked(verb)}")
    # What is joined on is another reading verb or a plural, as in `list_users_and_groups`, or may be a write.
    joins_more = any(word not in _READING_VERBS and not _is_plural(word) for word in joined)
    if not verbs or joins_more or _is_in_doubt(verbs[0], words, server):
        return Reason(Effect.UNKNOWN, "has no verb that says that it only reads")
    return Reason(Effect.READ, f"has the verb {backticked(verbs[0])}")


def _is_in_doubt(verb: str, words: list[str], server: str) -> bool:
    """Whether the reading verb may be a noun, as in `run_query` and `list_delete`."""
    before, is_last = set(words[: words.index(verb)]), verb == words[-1]
    if before & _RUNNING_VERBS or not _NEVER_NOUNS.isdisjoint(words):
        return True
    if verb not in _FETCHING_VERBS and words[-1] in _WRITING_VERBS:
        return True
    if (verb == "query" and words[-1] in ("query", "sql")) or (verb == "log" and not is_last):
        return True  # a query may write, and `log_event` does
    others = before - _SUBJECTS - set(name_words(server))
    return verb in _READING_NOUNS and is_last and not all(map(_is_plural, others))


def _is_plural(word: str) -> bool:
    return word.endswith("s") and not word.endswith("ss")
