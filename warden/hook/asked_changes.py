"""Follows a change to sealed records that the owner asks for. It works at a prompt and a stop alone."""

import time

from standing_orders.time_limit import within
from warden.gate.authority.reading import Authority, read_authority
from warden.gate.context import Context
from warden.gate.exchange import last_exchange, message_before
from warden.model.event import Event, Moment, Speaker
from warden.model.verdict import ABSTAIN, Verdict
from warden.seal import asked, reading, showing
from warden.seal.store import Store

_PATIENCE_SECONDS = 3.0


def follow(event: Event, context: Context) -> Verdict:
    """Call it before the gates, which replace the last request with this one."""
    if event.agent_id:
        return ABSTAIN
    store, wish = Store(context.paths), ""
    is_over = event.moment is Moment.STOP or event.speaker in (Speaker.GUEST, Speaker.SCHEDULE)
    if event.moment is Moment.PROMPT and event.speaker is Speaker.OWNER:
        before = last_exchange(context.coordination_dir, event.conversation_key).request
        wish = reading.wishes(event.prompt or "", before, message_before(event, context))
        if read_authority(event.prompt or "").authority is Authority.FORBID:
            wish, is_over = "", True
    if not (wish or (is_over and asked.load(store))):
        return ABSTAIN
    # A record may lie on a drive that does not answer.
    return within(_PATIENCE_SECONDS, store.asked, lambda: _update(store, wish, event, context))


def _update(store: Store, wish: str, event: Event, context: Context) -> Verdict:
    with store.locked():
        requests, seal, now = asked.load(store), store.load(), time.time()
        scan = seal.scan()
        changes = seal.changes(scan)
        meant, others = reading.meant(wish, event.harness, list(seal.places), scan) if wish else ([], [])
        if wish and not meant:  # it asks for other work, perhaps in the middle of the turn
            return ABSTAIN
        ended = [key for key, each in requests.items() if now > each.since + asked.TURN_SECONDS]
        ended += {event.conversation_key} & requests.keys() - set(ended)
        done = asked.covered(changes, scan, [requests.pop(key) for key in ended])
        if done:
            store.accept(seal, done)
        if meant:  # a change that was there before must not be sealed along with this one
            requests[event.conversation_key] = asked.Request(
                now, meant, [*others, *changes.keys() - done.keys()]
            )
        asked.save(store, requests)
    if not (done and event.speaker is Speaker.OWNER):
        return ABSTAIN
    return Verdict(
        notice=f"warden: sealed the change that you asked for in {showing.names(context.paths, done)}."
    )
