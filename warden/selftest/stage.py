"""Where a selftest's calls are judged: the real gates in their real modes, with state of their own.

The mark is a field at the top of the payload. A harness builds that level itself, and neither the model
nor the hook's environment can add to it, so no real call is ever judged here. This is on the hook path.
"""

import functools
from pathlib import Path
from typing import TYPE_CHECKING, Any

from warden.config.policy import Policy
from warden.gate.gates import GATES
from warden.harnesses.base_dialect import InvalidPayload
from warden.state.situation import Situation

if TYPE_CHECKING:
    from warden.analysis.ledger import Ledger

MARK = "warden_selftest"
BATCH = "warden_conversations"  # beside the mark: whole conversations to play


class Stage(Situation):
    @property
    def ledger(self) -> "Ledger":
        return _corpus_ledger()


def mark(name: str, policy: dict[str, Any]) -> dict[str, Any]:
    return {MARK: {"stage": name, "policy": policy}}


def staged(situation: Situation, payload: dict[str, Any]) -> Situation:
    """The situation in which this payload is judged."""
    if MARK not in payload:
        return situation
    name, settings = str(payload[MARK]["stage"]), payload[MARK]["policy"]
    folder = situation.paths.selftest_dir / name
    if not (name.isalnum() and folder.is_dir()):
        raise InvalidPayload("belongs to no selftest that is running")
    modes = {gate.name: situation.policy.mode_of(gate.name) for gate in GATES if gate.name in Policy._fields}
    kept = modes | {"coordination_dir": str(folder / "coord")}
    return Stage(situation.paths, situation.installation, Policy(**settings | kept), "", situation.pause)


@functools.cache
def _corpus_ledger() -> "Ledger":
    """The catalogue, which has every undo off, with the corpus's house defaults."""
    import tomllib  # like the ledger, not for a real call to load

    from warden.analysis.ledger import Ledger, catalogue

    own = tomllib.loads(Path(__file__).with_name("ledger.toml").read_text(encoding="utf-8"))["tools"]
    return Ledger({id: tool._replace(**own.get(id, {})) for id, tool in catalogue().tools.items()})
