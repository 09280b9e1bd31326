"""Prunes the state of an account that has only the managed hook, and so no supervisor to do it."""

from warden.coordination import pruning
from warden.gate.gates import STORED_KINDS
from warden.state.managed import Account
from warden.undo import bundles as kept


def prune(account: Account) -> None:
    policy = account.policy
    kept.prune(account)
    pruning.prune(account.coordination_dir, policy.logs_seconds, policy.logs_bytes, STORED_KINDS)
