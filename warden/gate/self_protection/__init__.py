"""The gate that keeps an agent from changing, stopping or switching off its own guards."""

from warden.gate.self_protection.gate import judge

__all__ = ["judge"]
