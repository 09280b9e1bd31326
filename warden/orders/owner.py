"""Each chat service that reaches an agent has an owner. Without one, nobody's ban or pin counts there."""

from collections.abc import Iterator
from functools import partial

from standing_orders import Finding, Order, order
from standing_orders.deadlines import isolated, with_deadline
from warden.harnesses.base_wiring import Chat, Wiring
from warden.harnesses.installed import wirings
from warden.state import guests
from warden.state.situation import Situation


def orders(situation: Situation) -> Iterator[Order]:
    for wiring in wirings(situation.installation):
        if wiring.harness.sends_messages:
            seen = guests.record_in(situation.coordination_dir, wiring.harness.name).path
            looking = order(
                f"{wiring.site.id}.owner",
                partial(_check, wiring, situation),
                watch=[*wiring.bearing_on_loading([]), seen],
                holds="No chat lacks an owner.",
            )
            yield isolated(with_deadline(looking, f"the chat settings of {wiring.harness.title}"))


def unnamed_chats(wiring: Wiring, situation: Situation) -> list[Chat]:
    """Those for which neither warden.toml nor the harness names an owner."""
    heard = guests.recent_guests(situation.coordination_dir, wiring.harness.name)
    named = {owner.partition(":")[0] for owner in situation.policy.owners}
    return [
        chat._replace(senders=list(dict.fromkeys([*chat.senders, *heard.get(chat.service, ())])))
        for chat in wiring.chats_without_owner(heard)
        if chat.service not in named
    ]


def _check(wiring: Wiring, situation: Situation) -> Iterator[Finding]:
    for chat in unnamed_chats(wiring, situation):
        if chat.trouble:
            detail = f"warden does not know who you are on {chat.service}, so {chat.trouble}."
            remedy = (
                f"Run `warden owner {chat.service}:ID` with your id there, or `warden install`, which asks."
            )
            yield Finding(f"no-owner-{chat.service}", detail, remedy)
