"""The capability ledger: which tools there are, what people call them, and what delivering looks like."""

from warden.analysis.ledger.loading import LoadedLedger, catalogue, load_ledger
from warden.analysis.ledger.model import Ledger, Tool, Undo

__all__ = ["Ledger", "LoadedLedger", "Tool", "Undo", "catalogue", "load_ledger"]
