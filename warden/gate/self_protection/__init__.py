"""The gate that keeps an agent from changing, stopping or switching off its own guards."""
