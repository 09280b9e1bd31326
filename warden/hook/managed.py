"""A call of the managed hook, and how an account's own hook stands back for it.

The managed hook asks no supervisor. Root's must not judge for a user, and the user's could be a fake.
"""

import contextlib
import time
from pathlib import Path

from rollback import durable
from warden.base.records import short_hash
from warden.launcher.script import mentions_launcher
from warden.model.event import Event, Moment
from warden.state.managed import Account, Shared
from warden.state.situation import Situation

_DAY = 86400


def note_call(account: Account, event: Event) -> None:
    """Marks the conversation, so that the account's own hook skips it. Also prunes the account's state."""
    with contextlib.suppress(Exception):
        if account.own.sites:
            durable.make_folder(_folder(account))
            durable.create(_marker(account, event), 0o600)
        if event.moment is Moment.SESSION_START:
            _prune_daily(account)


def is_judged_already(situation: Situation, event: Event) -> bool:
    """Whether the managed hook has this call too. An agent that began before its install lacks it."""
    with contextlib.suppress(Exception):
        if event.borrower is None and (
            event.moment is Moment.SESSION_START or _marker(situation, event).exists()
        ):
            file = Path(Shared.load(situation.paths).hooks_files[event.harness])
            return mentions_launcher(file.read_text(encoding="utf-8"))
    return False


def _folder(situation: Situation) -> Path:
    return situation.paths.state_dir / "managed"


def _marker(situation: Situation, event: Event) -> Path:
    return _folder(situation) / short_hash(event.conversation_key, 32)


def _prune_daily(account: Account) -> None:
    folder, now = _folder(account), time.time()
    durable.make_folder(folder)
    for file in folder.iterdir():
        if now - file.stat().st_mtime > _DAY:
            durable.remove(file)  # a conversation that goes on gets a new marker
    if account.own.sites or (folder / "pruned").exists():
        return
    durable.create(folder / "pruned", 0o600)
    from warden.hook import account_pruning  # slow to load, and needed once a day

    account_pruning.prune(account)
