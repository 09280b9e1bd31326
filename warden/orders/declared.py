"""The orders that a user declares in warden.toml."""

import functools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from rollback import process_runner
from rollback.links import real_path
from standing_orders import CannotHeal, Finding, Order, SettingsFile, ensure_entry, order
from standing_orders.deadlines import PATIENCE_SECONDS, isolated, with_deadline
from standing_orders.time_limit import BRIEF_PATIENCE_SECONDS, Stalled, within
from warden.base import root_only
from warden.base.text import parse_duration
from warden.harnesses.installed import wired_files
from warden.orders.present import careful_of_links, is_at_home
from warden.state.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    files = settings_files(situation)
    for name, declared in situation.policy.orders.items():
        id = f"orders.{name}"
        if fault := _open_to_users(declared, situation):
            yield order(id, functools.partial(_not_carried_out, fault))
            continue
        if "command" in declared:
            yield isolated(_command_order(id, declared, situation))
            continue
        value = {key: declared[key] for key in ("equals", "contains") if key in declared}
        on_broken = situation.policy.on_broken
        kept = ensure_entry(
            id, files[id], declared["path"], auto_heal=declared["auto_heal"], on_broken=on_broken, **value
        )
        if is_at_home(files[id].path, situation):
            yield careful_of_links(kept)
        else:
            yield isolated(with_deadline(kept, files[id].path))


def settings_files(situation: Situation) -> dict[str, SettingsFile]:
    """Every settings file under an order, by the order's id. Orders on one file share its history."""
    files = {id: wired.file for id, wired in wired_files(situation.installation).items()}
    for name, declared in situation.policy.orders.items():
        if "file" in declared and not _open_to_users(declared, situation):
            path = situation.paths.expand(declared["file"])
            kind = SettingsFile if is_at_home(path, situation) else _FileWithDeadline
            known = (file for file in files.values() if _target(file.path) == _target(path))
            files[f"orders.{name}"] = next(known, None) or kind(path, history=situation.paths.history_dir)
    return files


def _open_to_users(declared: dict[str, Any], situation: Situation) -> str | None:
    """Root runs no command that a user could have written, and writes no file where a user can put a link."""
    paths = situation.paths
    if not paths.is_managed:
        return None
    files = [paths.config_file, *([paths.expand(declared["file"])] if "file" in declared else [])]
    return next(filter(None, (root_only.fault(file, paths.system_root) for file in files)), None)


def _not_carried_out(fault: str) -> Iterator[Finding]:
    remedy = "Give it to root alone (chown root, chmod go-w), then run `warden install`."
    yield Finding("exposed", f"{fault}, so root does not carry out this order.", remedy)


class _FileWithDeadline(SettingsFile):
    def lost(self, *, overwritten: bool = False) -> list[str]:
        """The report of a heal asks for this on the loop's thread."""
        ask = functools.partial(super().lost, overwritten=overwritten)
        try:
            return within(PATIENCE_SECONDS, ("lost", self.path), ask)
        except Stalled:
            return []


def _target(path: Path) -> str:
    """The loop waits for this when it makes its orders."""
    try:
        return within(BRIEF_PATIENCE_SECONDS, ("target", path), lambda: real_path(path))
    except Stalled:
        return str(path)


def _command_order(id: str, declared: dict[str, Any], situation: Situation) -> Order:
    # The same whether a terminal or a service runs it, so that both come to the same result.
    environment = situation.paths.environment() | {"PATH": situation.require_installation().search_path}
    environment |= {
        name: os.environ[name] for name in ("LANG", "USER", "XDG_RUNTIME_DIR") if name in os.environ
    }

    def failure(key: str) -> str | None:
        """The command and its output may hold secrets, so only the way it ended is told."""
        seconds = parse_duration(declared["timeout"])
        status = process_runner.run(["/bin/sh", "-c", declared[key]], environment, seconds).status
        if status == 0:
            return None
        ending = (
            f"did not finish in {declared['timeout']}" if status is None else f"exited with status {status}"
        )
        return f"{id}.{key} {ending}."

    def check() -> Iterator[Finding]:
        if detail := failure("command"):
            yield Finding("command", detail, f"It is in {situation.paths.config_file}. Run it to see why.")

    def heal() -> None:
        if detail := failure("heal"):
            raise CannotHeal(detail)

    return order(
        id,
        check,
        heal if "heal" in declared else None,
        watch=map(situation.paths.expand, declared["watch"]),
        auto_heal=declared["auto_heal"],
        every=parse_duration(declared["every"]),
        slow=True,
        holds="Its command succeeds.",
    )
