"""Each folder, agent, rule and pattern in the config can match something. For tools, see tool_names."""

import difflib
import os
import re
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from standing_orders import Finding, Order, order
from standing_orders.deadlines import with_deadline
from warden.base.paths import Paths
from warden.config.policy import EVERY_AGENT, MAIN_AGENT
from warden.coordination.workstreams import DEFAULT_WORKSTREAM, places_of
from warden.guards.store import store_of
from warden.state import seen
from warden.state.situation import Situation

_LOOK_SECONDS = 60
_CLOSE = 0.8


def orders(situation: Situation) -> Iterator[Order]:
    def check() -> Iterator[Finding]:
        for look in (_workstreams, _agents, _patterns):
            yield from look(situation)

    policy = situation.policy
    if policy.rules:
        store = store_of(situation.paths)
        links = [store.roster, *(store.release_link(each.name) for each in store.live_releases())]
        holds = "Each line of [rules] names a live rule."
        yield order("relaxed-rules", partial(_relaxed_rules, situation), watch=links, holds=holds)
    has_ledger = os.path.lexists(situation.paths.ledger_file)
    if policy.workstreams or policy.agents or policy.command_effects or policy.orders or has_ledger:
        # Slow, since it looks into the user's own folders.
        holds = "No setting is known to match nothing."
        looking = order("config-matches", check, every=_LOOK_SECONDS, slow=True, holds=holds)
        yield with_deadline(looking, "the folders that the config names")


def _workstreams(situation: Situation) -> Iterator[Finding]:
    owners: dict[str, str] = {}
    for name, workstream in situation.policy.workstreams.items():
        key = f"workstreams.{name}"
        if not (any(map(workstream.get, ("paths", "channels", "cues"))) or name == DEFAULT_WORKSTREAM):
            detail = f"{key} has no paths, channels or cues, so it matches no conversation."
            yield _note(key, detail, f"Add some, or name it {DEFAULT_WORKSTREAM} to cover all the rest.")
        for index, path in enumerate(workstream["paths"]):
            entry, places = f"{key}.paths[{index}]", places_of(path, situation.paths)
            # Under `confine`, a file is a place to write in.
            if not any(map(os.path.exists if workstream["confine"] else os.path.isdir, places)):
                yield _no_folder(entry, path, situation.paths)
            for place in places:
                other = owners.setdefault(place, name)
                if other != name and not workstream["confine"] and not workstream["channels"]:
                    detail = f"{entry} is a folder of workstreams.{other} too. Only one of the two applies."
                    yield _note(entry, detail, "Remove it from one.")


def _no_folder(key: str, path: str, paths: Paths) -> Finding:
    """A misspelling fails. Any other is a note: a config is shared by machines that have other folders."""
    detail = f"{key} matches no folder here, so the workstream's limits do not apply there."
    place = paths.expand(path)
    missing = next((each for each in (*reversed(place.parents), place) if not os.path.lexists(each)), None)
    if missing and not re.search(r"[*?]", missing.name):
        folders = [name for name in _names_in(missing.parent) if os.path.isdir(missing.parent / name)]
        if close := _closest(missing.name, folders):
            remedy = f"Did you mean {missing.parent / close}? If not, make the folder or remove the entry."
            return Finding(f"unmatched:{key}", detail, remedy)
    return _note(
        key, detail, "Name a folder, such as ~/project or ~/clients/*/books. It covers all below it."
    )


def _agents(situation: Situation) -> Iterator[Finding]:
    """Only notes: agents also come from plugins and flags, and are known only once they have made a call."""
    if not situation.policy.agents:
        return
    homes = [Path(site.home) for site in situation.sites]
    wired = {site.harness for site in situation.sites}
    for harness in wired:
        homes += [folder / f".{harness}" for folder in seen.recent_folders(situation.paths, harness)]
    defined = {Path(name).stem.lower() for home in homes for name in _names_in(home / "agents")}
    known = {EVERY_AGENT, MAIN_AGENT, *defined, *map(str.lower, seen.agents(situation.paths))}
    for name, agent in situation.policy.agents.items():
        key = f"agents.{name}"
        if name.lower() not in known:
            detail = (
                f"{key} matches no agent that is defined here or has appeared, so it has limited nothing."
            )
            remedy = (
                f'Use the name that the harness gives the agent, {MAIN_AGENT}, or "{EVERY_AGENT}" for all.'
            )
            yield _note(key, detail, f"Did you mean {close}?" if (close := _closest(name, known)) else remedy)
        # OpenClaw gives a sub-agent its parent's name.
        elif name.lower() == MAIN_AGENT and agent.get("max_calls") is not None and "openclaw" not in wired:
            detail = f"{key}.max_calls limits nothing: it counts only the calls of a sub-agent."
            yield _note(f"{key}.max_calls", detail, f'Move it to [agents."{EVERY_AGENT}"].')


def _relaxed_rules(situation: Situation) -> Iterator[Finding]:
    """Only notes: a config is shared by machines that have other guards."""
    from warden.guards import live  # it loads the rules, and few configs relax one

    store = store_of(situation.paths)
    known = {rule.id for release in store.live_releases() for rule in live.guard_of(store, release).rules}
    for name in sorted(situation.policy.rules.keys() - known):
        close = _closest(name, known) or next((each for each in known if each.endswith(f".{name}")), None)
        remedy = "Write GUARD.ID, as the denial or `warden explain command` gives it, or remove the line."
        detail = f"rules.{name} names no live rule, so it relaxes nothing."
        yield _note(f"rules.{name}", detail, f"Did you mean {close}?" if close else remedy)


def _patterns(situation: Situation) -> Iterator[Finding]:
    """Patterns where only a plain name is understood, and the reverse."""
    policy = situation.policy
    for name in policy.command_effects:
        if re.search(r"[*?|,]", name):
            key = f'effects.commands."{name}"'
            remedy = 'Write one program with any subcommands, such as "make lint". It covers all arguments.'
            yield _note(key, f"{key} matches no command: it is read as a name, not as a pattern.", remedy)
    for name, declared in policy.orders.items():
        for field, paths in (("file", [declared.get("file", "")]), ("watch", declared["watch"])):
            if any(re.search(r"[*?]", path) for path in paths):
                key = f"orders.{name}.{field}"
                yield _note(
                    key, f"{key} matches no file: it is read as a name, not as a pattern.", "Name each."
                )
    for tool in situation.ledger.tools.values():
        for pattern in tool.calls:
            if re.fullmatch(r"mcp__(?:(?!__)[\w-])+", pattern):
                key = f"tools.{tool.id}.calls"
                detail = f"In ledger.toml, {key} has a server's name alone, which matches no tool."
                yield _note(key, detail, "Add __* to it.")


def _note(key: str, detail: str, remedy: str) -> Finding:
    return Finding(f"unmatched:{key}", detail, remedy, warning=True)


def _closest(name: str, known: Iterable[str]) -> str | None:
    by_lower_case = {each.lower(): each for each in known}
    close = difflib.get_close_matches(name.lower().strip(), by_lower_case, n=1, cutoff=_CLOSE)
    return by_lower_case[close[0]] if close else None


def _names_in(folder: Path) -> list[str]:
    try:
        return os.listdir(folder)
    except (FileNotFoundError, NotADirectoryError):
        return []
