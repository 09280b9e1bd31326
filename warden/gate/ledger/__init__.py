"""The capability ledger: which tools there are, what people call them, and what delivering looks like."""

from warden.gate.ledger.loading import LoadedLedger, catalogue, load_ledger
from warden.gate.ledger.model import Ledger, Tool, Undo

__all__ = ["Ledger", "LoadedLedger", "Tool", "Undo", "catalogue", "load_ledger"]
