"""The step "present": warden's entries, and the adopted ones, are in each harness's files."""

import contextlib
import dataclasses
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from standing_orders import Finding, Order, ParseError, SettingsFile, ensure
from standing_orders.deadlines import with_deadline
from standing_orders.files import read_bytes
from standing_orders.time_limit import is_behind_link
from warden.harnesses.adopted_hooks import AdoptedHooks, followed, hook_id, record_change
from warden.harnesses.hook_table import entries
from warden.harnesses.installed import wired_files
from warden.state.adoption_notes import scripts_marker
from warden.state.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    for id, wired in wired_files(situation.installation).items():
        adopted = next((rule for rule in wired.rules if isinstance(rule, AdoptedHooks) and rule.hooks), None)
        watched = [*wired.also_watch, *([scripts_marker(situation.paths)] if adopted else [])]
        kept = ensure(id, wired.file, *wired.rules, on_broken=situation.policy.on_broken, also_watch=watched)
        if adopted:
            kept = _following(kept, situation, wired.file, adopted)
        yield careful_of_links(kept)


def _following(kept: Order, situation: Situation, file: SettingsFile, rule: AdoptedHooks) -> Order:
    """An edit is recorded at once, so that a wipe just after it does not bring the old entry back."""

    def heal() -> None:
        assert kept.heal
        before = _settings(file)
        kept.heal()
        with contextlib.suppress(OSError):  # the heal stands, even on a full disk
            if before is not None and (after := _settings(file)) is not None:
                rule.note_heal(before, after)

    def remember() -> Iterator[Finding]:
        with contextlib.suppress(ParseError):  # a writer got in since the check
            settings = file.read().value
            rule.note_edits(settings)
            standing, present = rule.standing(settings), list(entries(settings))
            for hook in rule.hooks:
                if entry := standing.get(hook.id):
                    now = followed(hook, hook_id(hook.site, entry), entry)
                    yield from record_change(situation.paths, hook, now, present)
        yield from (kept.remember and kept.remember()) or ()

    return dataclasses.replace(kept, heal=heal, remember=remember)


def _settings(file: SettingsFile) -> dict[str, Any] | None:
    """None for a save that does not parse: what replaces that is the user's own last version."""
    data = read_bytes(file.path) or b""
    with contextlib.suppress(ParseError):
        return file.format.parse(data).value if data.strip() else {}
    return None


def is_at_home(path: Path, situation: Situation) -> bool:
    """Whether, by its name alone, it lies in one of warden's folders or a harness's."""
    homes = (situation.paths.state_dir, situation.paths.config_dir, *(site.home for site in situation.sites))
    return any(path.is_relative_to(str(home)) for home in homes)


def careful_of_links(kept: Order) -> Order:
    """A deadline costs a thread, so only a check that a link may lead elsewhere gets one."""
    limited = with_deadline(kept, kept.watch[0])

    def check() -> Iterable[Finding | str] | None:
        return (limited if any(map(is_behind_link, kept.watch)) else kept).check()

    return dataclasses.replace(kept, check=check)
