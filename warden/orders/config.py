"""warden.toml and ledger.toml are valid, and neither has gone."""

import time
from collections.abc import Iterator

from standing_orders import Finding, Order, order
from standing_orders.files import last_change
from warden.state import own_records
from warden.state.installation import Runtime
from warden.state.situation import Situation

# Editors and git take a file away for a moment as they save it.
_SAVING_SECONDS = 0.3


def orders(situation: Situation) -> Iterator[Order]:
    paths = situation.paths
    removed = own_records.removed_configs(paths)

    # A change to a file makes a new situation, and so a new order.
    def check() -> Iterator[Finding]:
        if not Runtime.current().is_intact():  # the launcher's finding
            yield Finding("skipped", "Not checked, since warden's own files are gone.", warning=True)
            return
        if removed and time.time() - last_change(*removed) < _SAVING_SECONDS:
            time.sleep(_SAVING_SECONDS)
        yield from (Finding(*trouble) for trouble in own_records.config_troubles(situation))

    records = [paths.policy_file, paths.ledger_record] if removed else []
    yield order("config", check, watch=records, slow=bool(removed), holds="The config is valid.")
