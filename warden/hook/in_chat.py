"""What is added to a hook call that comes from a chat."""

import contextlib
from collections.abc import Sequence

from rollback.links import real_path
from warden import harnesses
from warden.base.chat import for_chat, with_chat_commands
from warden.harnesses.base_dialect import Json, optional_text
from warden.harnesses.chat_dialect import ChatDialect
from warden.model.event import Event, Speaker
from warden.model.verdict import Verdict
from warden.state import owner_chats
from warden.state.situation import Situation


def reworded(verdict: Verdict) -> Verdict:
    """The context stays as it is: its commands are for the agent, which has a shell."""
    return verdict._replace(reason=with_chat_commands(verdict.reason), notice=for_chat(verdict.notice))


def vouched(event: Event, payload: Json, owners: Sequence[str]) -> Event:
    """Where anyone may write, a direct message proves too little for `/warden` and for alerts."""
    is_unproven = payload.get("lets_anyone_in") is True and f"{event.service}:{event.sender}" not in owners
    return event._replace(speaker=Speaker.GUEST) if is_unproven and event.speaker is Speaker.OWNER else event


def note_owners_chat(situation: Situation, event: Event, payload: Json) -> None:
    """Alerts go to each direct chat with an owner, and no longer to someone who has become a guest."""
    home, dialect = optional_text(payload, "wired_home"), harnesses.dialect(event.harness)
    if not (home and event.sender and isinstance(dialect, ChatDialect)):
        return
    event = vouched(event, payload, situation.policy.owners)
    for site in situation.sites:
        is_here = site.harness == event.harness and real_path(site.home) == real_path(home)
        if is_here and (sending := dialect.direct_message(event, payload, site.home)):
            chat = owner_chats.OwnerChat(site.id, f"{event.service}:{event.sender}", *sending)
            with contextlib.suppress(OSError):  # a full disk must not change the answer
                if event.speaker is Speaker.OWNER:
                    owner_chats.remember(situation.paths, chat)
                elif event.speaker is Speaker.GUEST:
                    owner_chats.forget(situation.paths, chat)
