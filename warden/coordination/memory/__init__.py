"""Memory is claims with receipts."""
